// Every pair at once: a row for each cause, a column for each effect, shaded by confidence.

import { fill, h } from "./dom.js";
import { foundNames, pairAt, shownEdges, shownFrame, shownNames } from "./scene.js";
import { selectEdge, selectVariable, state, watch } from "./store.js";
import { Viewport } from "./viewport.js";
import { arrow, shortened, signed } from "./words.js";

const NAME_PITCH = 12;
const SMALLEST_MARKED_CELL = 9;
export const MATRIX_MARKS = { confirmed: "●", predicted: "○", refuted: "×", proposed: "?", forbidden: "–" };

function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ["ink", "quiet", "line", "paper", "accent", "predicted", "proposed", "ground"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

function paintCell(pen, colours, { x, y, side }, confidence, kind) {
  if (confidence !== null) {
    pen.globalAlpha = 0.03 + 0.72 * ((confidence + 100) / 200) ** 1.3;
    pen.fillStyle = colours.predicted;
    const gap = side > SMALLEST_MARKED_CELL ? 1 : 0;
    pen.fillRect(x, y, side - gap, side - gap);
    pen.globalAlpha = 1;
  }
  if (kind === "proposed") {
    pen.fillStyle = colours.proposed;
    const swell = side < SMALLEST_MARKED_CELL ? 1 : 0;
    pen.fillRect(x - swell, y - swell, side + 3 * swell - 1, side + 3 * swell - 1);
  }
  pen.fillStyle = kind === "proposed" ? colours.paper : colours.ink;
  if (side >= SMALLEST_MARKED_CELL && kind in MATRIX_MARKS) pen.fillText(MATRIX_MARKS[kind], x + side / 2, y + side / 2);
  else if (kind === "confirmed") pen.fillRect(x - 0.5, y - 0.5, side + 1, side + 1);
  else if (kind === "predicted") {
    pen.fillStyle = colours.accent;
    pen.fillRect(x, y, side, side);
  }
}

export function matrix() {
  const surface = h("canvas", { class: "matrix", role: "img", "aria-label": "The confidence of every pair" });
  const tip = h("p", { class: "remark" });
  const pen = surface.getContext("2d");
  let [names, edges, margin, hovered] = [[], new Map(), 0, null];

  const viewport = new Viewport(surface, {
    largest: 64,
    draw: paint,
    fitted() {
      const scale = Math.min((Math.min(viewport.width, viewport.height) - margin - 4) / names.length, 56);
      return { scale, x: margin + Math.max(0, (viewport.width - margin - scale * names.length) / 2), y: margin };
    },
  });
  viewport.element.append(tip);

  /** The names lie beside the grid, and stay in sight when its corner has been panned away. */
  const corner = () => [Math.max(viewport.x, margin), Math.max(viewport.y, margin)];

  function visible(origin, from, to) {
    const first = Math.max(0, Math.floor((from - origin) / viewport.scale));
    const end = Math.min(names.length, Math.ceil((to - origin) / viewport.scale));
    return Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
  }

  function paint() {
    const { x, y, scale: side, width, height } = viewport;
    const { confidences, standings } = shownFrame();
    const colours = palette();
    const [left, top] = corner();
    const [rows, columns] = [visible(y, top, height), visible(x, left, width)];
    [surface.width, surface.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `600 ${Math.min(0.8 * side, 18)}px system-ui`, textAlign: "center", textBaseline: "middle" });
    for (const row of rows) {
      for (const column of columns) {
        const cell = row * names.length + column;
        const kind = edges.get(cell)?.kind ?? (["refuted", "forbidden"].includes(standings[cell]) && standings[cell]);
        const isCut = state.threshold !== null && !edges.has(cell);
        paintCell(pen, colours, { x: x + column * side, y: y + row * side, side }, isCut ? null : confidences[cell], kind);
      }
    }
    const { variable, source = variable, target = variable } = state.selection ?? {};
    const found = foundNames();
    const lit = (...chosen) => [...chosen, ...found].map((name) => names.indexOf(name)).filter((i) => i >= 0);
    const [litRows, litColumns] = [lit(hovered?.source, source), lit(hovered?.target, target)];
    Object.assign(pen, { strokeStyle: colours.accent, globalAlpha: 0.55 });
    for (const row of litRows) pen.strokeRect(x, y + row * side, names.length * side, side);
    for (const column of litColumns) pen.strokeRect(x + column * side, y, side, names.length * side);
    pen.globalAlpha = 1;
    pen.clearRect(0, 0, left, height);
    pen.clearRect(0, 0, width, top);
    paintNames(colours, rows, litRows, (row) => [left - 6, y + (row + 0.5) * side, 0, "right"]);
    paintNames(colours, columns, litColumns, (column) => [x + (column + 0.5) * side, top - 6, -Math.PI / 2, "left"]);
    Object.assign(pen, { fillStyle: colours.quiet, font: "italic 12px system-ui", textAlign: "right" });
    pen.fillText("cause ↓", left - 12, top - 16);
    pen.fillText("effect →", left - 12, top - 32);
    const guide = side < NAME_PITCH && "Zoom in for every name.";
    fill(tip, hovered?.standing ? `${arrow(hovered)}: ${hovered.standing}, confidence ${signed(hovered.confidence)}` : guide);
  }

  /** Where they do not all fit, those in question come first, and then every so many. */
  function paintNames(colours, indices, lit, placeOf) {
    const every = Math.ceil(NAME_PITCH / viewport.scale);
    const written = [];
    for (const i of [...lit.filter((i) => indices.includes(i)), ...indices.filter((i) => i % every === 0)]) {
      if (written.some((other) => Math.abs(other - i) < every)) continue;
      written.push(i);
      const [x, y, angle, textAlign] = placeOf(i);
      const weight = lit.includes(i) ? 700 : 400;
      pen.save();
      pen.translate(x, y);
      pen.rotate(angle);
      Object.assign(pen, { textAlign, font: `${weight} 11.5px system-ui`, fillStyle: lit.includes(i) ? colours.accent : colours.ink });
      pen.fillText(shortened(names[i], 22), 0, 0, margin - 10);
      pen.restore();
    }
  }

  /** A pair, or only one end of it over the names. */
  function under(event) {
    const [[x, y], [left, top]] = [viewport.place(event), corner()];
    const [row, column] = [y - viewport.y, x - viewport.x].map((length) => Math.floor(length / viewport.scale));
    const [source, target] = [y >= top ? names[row] : undefined, x >= left ? names[column] : undefined];
    return source && target && source !== target ? pairAt(row * names.length + column) : { source, target };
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
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  watch(["overview", "past", "threshold", "view", "selection", "query"], () => {
    viewport.element.hidden = state.view !== "matrix";
    if (viewport.element.hidden) return;
    [names, edges] = [shownNames(), shownEdges()];
    margin = 24 + 6 * Math.min(21, Math.max(8, ...names.map((name) => name.length)));
    if (viewport.isShown) viewport.settle();
  });
  watch(["selection"], () => {
    const middle = names.indexOf(state.selection?.variable) + 0.5;
    const y = viewport.y + middle * viewport.scale;
    if (viewport.isShown && middle > 0 && (y < margin || y > viewport.height)) viewport.look(middle, middle, 0);
  });
  return viewport.element;
}
