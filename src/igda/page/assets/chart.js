// A chart by round: lines with an optional band, or bars.

import { h, legendKey, svg } from "dom.js";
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
  const along = (field) => points.map((point) => `${x(point.round)},${y(point[field])}`);
  const tip = (point) => svg("title", `${roundName(point.round)}: ${name} ${format(point.value)}`);
  const mark = (point) => {
    const [cx, cy] = [x(point.round), y(point.value)];
    const box = { x: cx - barWidth / 2, width: barWidth, y: cy, height: y(0) - cy };
    const dot = { cx, cy, r: points.length > MOST_DOTS ? 1.5 : 3.2 };
    return bars ? svg("rect", box, tip(point)) : svg("circle", dot, tip(point));
  };
  const band = "low" in points[0] && [...along("low"), ...along("high").reverse()];
  return svg(
    `g.series.${style}`,
    band && svg("polygon", { points: band.join(" ") }),
    !bars && svg("polyline", { points: along("value").join(" ") }),
    points.map(mark),
  );
}

/** Each series is {name, style, bars, points: [{round, value, low, high}]}. Empty ones are left out. */
export function chart(title, offered, { ticks, format, lastRound = 1, width = 560, height = 230 }) {
  const series = offered.filter(({ points }) => points.length);
  if (!series.length) return null;
  const rounds = series.flatMap(({ points }) => points.map(({ round }) => round));
  const last = Math.max(1, lastRound, ...rounds);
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
      svg("text.y", { x: PLOT.left - 6, y: y(tick) }, format(tick)),
    ]),
    ticksTo(last, 10).map(
      (round) => round <= last && svg("text", { x: x(round), y: bottom + 12 }, round),
    ),
    svg("text", { x: (PLOT.left + right) / 2, y: height - 7 }, "round (0 is the first guess)"),
    series.map((one) => drawSeries(one, { x, y, format, barWidth: Math.min(0.7 * slot, 40) })),
  );
  const sample = ({ style, bars }) =>
    svg(
      `svg.series.${style}`,
      { width: 22, height: 10 },
      bars ? svg("rect", { x: 6, width: 14, height: 10 }) : svg("polyline", { points: "0,5 22,5" }),
    );
  const keys = series.length > 1 && series.map((one) => legendKey(sample(one), one.name));
  return h("figure.chart.card", h("figcaption.wrap", h("strong", title), keys), picture);
}
