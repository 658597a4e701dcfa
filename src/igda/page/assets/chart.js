// A chart by round: lines with an optional band, or bars.

import { h, svg } from "dom.js";
import { roundName } from "words.js";

const PLOT = { left: 46, right: 14, top: 10, bottom: 34 };
const MOST_DOTS = 40;

/** Round numbers from 0 to at least `most`, at most `many` steps apart. */
export function ticksTo(most, many = 4) {
  const rough = Math.max(most, 1) / many;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  return Array.from({ length: Math.ceil(Math.max(most, 1) / step) + 1 }, (_, i) => i * step);
}

function drawSeries({ name, style, bars, points }, { x, y, format, barWidth }) {
  const along = (pick) => points.map((point) => `${x(point.round)},${y(pick(point))}`);
  const tip = (point) =>
    svg("title", {}, `${roundName(point.round)}: ${name} ${format(point.value)}`);
  const bar = (point) => {
    const box = {
      x: x(point.round) - barWidth / 2,
      width: barWidth,
      y: y(point.value),
      height: y(0) - y(point.value),
    };
    return svg("rect", box, tip(point));
  };
  const dot = (point) =>
    svg(
      "circle",
      { cx: x(point.round), cy: y(point.value), r: points.length > MOST_DOTS ? 1.5 : 3.2 },
      tip(point),
    );
  const band = points[0].low !== undefined && [
    ...along((p) => p.low),
    ...along((p) => p.high).reverse(),
  ];
  const line = [
    band && svg("polygon", { points: band.join(" ") }),
    svg("polyline", { points: along((p) => p.value).join(" ") }),
  ];
  return svg("g", { class: `series ${style}` }, bars ? points.map(bar) : [line, points.map(dot)]);
}

/** Each series is {name, style, bars, points: [{round, value, low, high}]}. Empty ones are left out. */
export function chart({
  title,
  series: offered,
  ticks,
  format,
  lastRound = 1,
  width = 560,
  height = 230,
}) {
  const series = offered.filter(({ points }) => points.length);
  if (!series.length) return null;
  const last = Math.max(
    1,
    lastRound,
    ...series.flatMap(({ points }) => points.map(({ round }) => round)),
  );
  const [right, bottom] = [width - PLOT.right, height - PLOT.bottom];
  const slot = (right - PLOT.left) / (last + 1);
  const x = (round) => PLOT.left + (round + 0.5) * slot;
  const y = (value) =>
    bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - PLOT.top);
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ticks.map((tick) => [
      svg("line", { x1: PLOT.left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "y", x: PLOT.left - 6, y: y(tick) }, format(tick)),
    ]),
    ticksTo(last, 10).map(
      (round) => round <= last && svg("text", { x: x(round), y: bottom + 12 }, round),
    ),
    svg("text", { x: (PLOT.left + right) / 2, y: height - 7 }, "round (0 is the first guess)"),
    series.map((one) => drawSeries(one, { x, y, format, barWidth: Math.min(0.7 * slot, 40) })),
  );
  const sample = ({ style, bars }) =>
    svg(
      "svg",
      { class: `series ${style}`, width: 22, height: 10 },
      bars ? svg("rect", { x: 6, width: 14, height: 10 }) : svg("polyline", { points: "0,5 22,5" }),
    );
  const keys =
    series.length > 1 && series.map((one) => h("span", { class: "key" }, sample(one), one.name));
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("strong", {}, title), keys),
    picture,
  );
}
