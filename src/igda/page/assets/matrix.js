// Every pair at once: a row for each cause, a column for each effect, the likelier the darker.

import { fill, h } from "dom.js";
import { cellPainter } from "matrix-cells.js";
import { shownResponse } from "response.js";
import { foundNames, pairAt, shownNames } from "scene.js";
import { selectEdge, selectVariable, state, watch } from "store.js";
import { Viewport } from "viewport.js";
import { pairSummary, shortened } from "words.js";

const NAME_PITCH = 12;
const LETTER_WIDTH = 6;
const UPWARDS = -Math.PI / 2;

function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ["ink", "quiet", "paper", "accent", "predicted", "proposed"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

export function matrix() {
  const surface = h("canvas.matrix", { role: "img", "aria-label": "How likely every pair is" });
  const pen = surface.getContext("2d");
  let [names, hovered] = [[], null];
  let colours, paintCells, response;
  let margin = { left: 0, top: 0 };

  const viewport = new Viewport(surface, {
    largest: 64,
    draw: paint,
    fitted() {
      const wanted = 16 + LETTER_WIDTH * Math.max(8, ...names.map((name) => name.length));
      margin = {
        left: Math.min(wanted, viewport.width / 3.5),
        top: Math.min(wanted, viewport.height / 4.5),
      };
      const [width, height] = [viewport.width - margin.left - 4, viewport.height - margin.top - 4];
      const scale = Math.min(Math.min(width, height) / names.length, 56);
      return { scale, x: margin.left + (width - scale * names.length) / 2, y: margin.top };
    },
  });

  /** The names lie beside the grid, and stay in sight when its corner has been panned away. */
  const corner = () => [Math.max(viewport.x, margin.left), Math.max(viewport.y, margin.top)];

  function visible(origin, from, to) {
    const first = Math.max(0, Math.round((from - origin) / viewport.scale));
    const end = Math.min(names.length, Math.ceil((to - origin) / viewport.scale));
    return Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
  }

  function paint() {
    const { x, y, scale: side, width, height } = viewport;
    const [left, top] = corner();
    const [rows, columns] = [visible(y, top, height), visible(x, left, width)];
    [surface.width, surface.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    paintCells(pen, viewport);
    response = shownResponse();
    const { variable, source = variable, target = variable } = state.selection ?? {};
    const marked = (...roles) =>
      names.filter((name) => roles.includes(response?.marks.get(name)?.role));
    const found = foundNames();
    const lit = (...chosen) =>
      [...chosen, ...found].map((name) => names.indexOf(name)).filter((i) => i >= 0);
    const litRows = lit(hovered?.source, source, ...marked("perturbed", "held"));
    const litColumns = lit(hovered?.target, target, ...marked("up", "down", "changed"));
    Object.assign(pen, { strokeStyle: colours.accent, globalAlpha: 0.55 });
    for (const row of litRows) pen.strokeRect(x, y + row * side, names.length * side, side);
    for (const column of litColumns)
      pen.strokeRect(x + column * side, y, side, names.length * side);
    pen.globalAlpha = 1;
    pen.clearRect(0, 0, left, height);
    pen.clearRect(0, 0, width, top);
    paintNames(rows, litRows, (row) => [left - 6, y + (row + 0.5) * side, 0]);
    paintNames(columns, litColumns, (column) => [x + (column + 0.5) * side, top - 6, UPWARDS]);
    pen.fillStyle = colours.quiet;
    pen.font = "italic 12px system-ui";
    pen.textAlign = "right";
    pen.fillText("cause ↓", left - 12, top - 16);
    pen.fillText("effect →", left - 12, top - 32);
    const guide = side < NAME_PITCH && "Zoom in for every name.";
    fill(viewport.remark, hovered?.standing ? pairSummary(hovered) : (response?.caption ?? guide));
  }

  /** Where they do not all fit, those in question come first, and then every so many. */
  function paintNames(indices, lit, placeOf) {
    const every = Math.ceil(NAME_PITCH / viewport.scale);
    const written = [];
    const regular = indices.filter((i) => i % every === 0);
    for (const i of [...lit.filter((one) => indices.includes(one)), ...regular]) {
      if (written.some((other) => Math.abs(other - i) < every)) continue;
      written.push(i);
      const [x, y, angle] = placeOf(i);
      const room = (angle ? margin.top : margin.left) - 10;
      pen.save();
      pen.translate(x, y);
      pen.rotate(angle);
      pen.textAlign = angle ? "left" : "right";
      pen.font = `${lit.includes(i) ? 700 : 400} 11.5px system-ui`;
      pen.fillStyle = lit.includes(i) ? colours.accent : colours.ink;
      // An arrow in a column's name would be turned on its side, so the mark is a word.
      const mark = lit.includes(i) && response?.marks.get(names[i]);
      const word = mark ? ` ${angle ? mark.role : mark.text}` : "";
      pen.fillText(shortened(names[i], Math.floor(room / LETTER_WIDTH)) + word, 0, 0, room);
      pen.restore();
    }
  }

  /** A pair, or only one end of it over the names. */
  function under(event) {
    const [[x, y], [left, top]] = [viewport.place(event), corner()];
    const row = Math.floor((y - viewport.y) / viewport.scale);
    const column = Math.floor((x - viewport.x) / viewport.scale);
    const source = y >= top ? names[row] : undefined;
    const target = x >= left ? names[column] : undefined;
    return source && target && source !== target
      ? pairAt(row * names.length + column)
      : { source, target };
  }

  function hover(pair) {
    hovered = pair;
    paint();
  }

  surface.addEventListener("pointermove", (event) => hover(under(event)));
  surface.addEventListener("pointerleave", () => hover(null));
  surface.addEventListener("click", (event) => {
    const pair = under(event);
    if (pair.standing) selectEdge(pair);
    else if (pair.source ?? pair.target) selectVariable(pair.source ?? pair.target);
  });

  function refresh() {
    viewport.element.hidden = state.view !== "matrix";
    if (viewport.element.hidden) return;
    [names, colours] = [shownNames(), palette()];
    paintCells = cellPainter(colours);
    if (viewport.isShown) viewport.settle();
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
  watch(["overview", "past", "threshold", "view"], refresh);
  watch(["selection", "pointed", "chosen", "query"], () => viewport.isShown && paint());
  watch(["selection"], () => {
    const middle = names.indexOf(state.selection?.variable) + 0.5;
    const y = viewport.y + middle * viewport.scale;
    if (viewport.isShown && middle > 0 && (y < margin.top || y > viewport.height))
      viewport.look(middle, middle, 0);
  });
  return viewport.element;
}
