// The graph as boxes and arrows: all of it, or one variable with its causes and effects.

import { fill, svg } from "dom.js";
import { arrange, curves, LABEL } from "geometry.js";
import { shownResponse } from "response.js";
import {
  descriptionOf,
  foundNames,
  hasSigns,
  shownEdges,
  shownNames,
  variableNames,
} from "scene.js";
import { sameEdge, selectEdge, selectVariable, set, state, watch } from "store.js";
import { Viewport } from "viewport.js";
import { arrow, count, number, pairSummary } from "words.js";

const MOST_EDGES_DRAWN = 1000;
const DIAGRAM_MARGIN = 16;
const LARGEST_FIT = 1.15;
const DRAWING_ORDER = ["possible", "predicted", "refuted", "confirmed", "proposed"];
const HEADS = {
  arrow: "M-2-4 7 0-2 4Z",
  bar: "M-0.5-4.6H1.5V4.6H-0.5Z",
  diamond: "M-5 0 1-4 7 0 1 4Z",
};
const HEAD_OF_SIGN = { 1: "arrow", [-1]: "bar", 0: "diamond" };

export function arrowHeads() {
  const size = { markerUnits: "userSpaceOnUse", overflow: "visible" };
  const head = (kind, [shape, d]) =>
    svg(
      `marker.head.${kind}.${shape}`,
      { id: `${shape}-${kind}`, orient: "auto", ...size },
      svg("path", { d }),
    );
  const heads = DRAWING_ORDER.map((kind) => Object.entries(HEADS).map((one) => head(kind, one)));
  return svg("svg.definitions", { "aria-hidden": "true" }, heads);
}

export const edgeLine = ({ kind, sign }, d) =>
  svg("path.line", { d, "marker-end": `url(#${HEAD_OF_SIGN[sign ?? 1]}-${kind})` });

function wholeGraph() {
  const edges = [...shownEdges().values()];
  return { names: variableNames(), placement: state.overview.placement, edges };
}

function neighbourhood() {
  const { centre } = state;
  const edges = [...shownEdges().values()]
    .filter(({ source, target }) => source === centre || target === centre)
    .sort((one, other) => other.confidence - one.confidence);
  const causes = edges.filter((edge) => edge.target === centre).map((edge) => edge.source);
  const effects = edges
    .map((edge) => edge.target)
    .filter((name) => name !== centre && !causes.includes(name));
  const layers = [causes, [centre], effects].filter((layer) => layer.length);
  const longest = Math.max(...layers.map((layer) => layer.length));
  const positions = layers.flatMap((layer, x) =>
    layer.map((_, y) => [x, y + (longest - layer.length) / 2]),
  );
  return { names: layers.flat(), placement: { positions, routes: [], rightwards: true }, edges };
}

function drawNode({ name, lines, width, height, x, y }) {
  const text = lines.map((line, i) =>
    svg("text", { y: (i - (lines.length - 1) / 2) * LABEL.line }, line.trim()),
  );
  return svg(
    "g.node",
    { transform: `translate(${x} ${y})`, onclick: () => selectVariable(name) },
    svg("title", [name, descriptionOf(name)].filter(Boolean).join(": ")),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 5 }),
    text,
  );
}

function drawEdge(edge, d) {
  const group = svg(
    `g.edge.${edge.kind}${edge.fresh ? ".fresh" : ""}`,
    { "data-edge": arrow(edge), onclick: () => selectEdge(edge) },
    svg("title", pairSummary(edge)),
    svg("path.halo", { d }),
  );
  const line = group.appendChild(edgeLine(edge, d));
  if (edge.kind === "predicted") line.style.strokeWidth = 1.3 + edge.confidence / 170;
  if (edge.badge) {
    const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
    const badge = svg("g.badge", svg("circle", { r: 10 }), svg("text", edge.badge));
    group.append(svg("g", { transform: `translate(${x} ${y})` }, badge));
  }
  return group;
}

/** A label on the corner of a variable's box. */
function drawMark({ text }, node) {
  const width = 10 + 8 * text.length;
  return svg(
    "g.corner",
    { transform: `translate(${node.width / 2} ${-node.height / 2 + 3})` },
    svg(
      "g.response",
      svg("rect", { x: -width / 2, y: -18, width, height: 18, rx: 9 }),
      svg("text", { y: -9 }, text),
    ),
  );
}

/** The most telling edges, in the order to draw them. */
function drawable(edges) {
  const rank = (edge) => 1000 * DRAWING_ORDER.indexOf(edge.kind) + edge.confidence;
  return edges.toSorted((one, other) => rank(one) - rank(other)).slice(-MOST_EDGES_DRAWN);
}

export function diagram() {
  const canvas = svg("g");
  const surface = svg("svg.diagram", { role: "img", "aria-label": "The graph" }, canvas);
  let plan = { width: 1, height: 1, scale: 1 };
  let [drawnNodes, drawnEdges] = [new Map(), new Map()];
  let subject, cutRemark;

  const viewport = new Viewport(surface, {
    largest: 3,
    resized: redraw,
    fitted: () => ({
      scale: plan.scale,
      x: (viewport.width - plan.width * plan.scale) / 2,
      y: (viewport.height - plan.height * plan.scale) / 2,
    }),
    draw() {
      const { x, y, scale } = viewport;
      canvas.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
      canvas.style.setProperty("--badge-growth", Math.min(Math.max(0.8 / scale, 1), 4));
    },
  });
  const deselect = (event) => event.target === surface && set({ selection: null, chosen: null });
  surface.addEventListener("click", deselect);

  function redraw() {
    viewport.element.hidden = state.view === "matrix";
    if (!viewport.isShown) return;
    const isWhole = state.view === "graph";
    const { names, placement, edges } = isWhole ? wholeGraph() : neighbourhood();
    const room = {
      width: viewport.width - 2 * DIAGRAM_MARGIN,
      height: viewport.height - 2 * DIAGRAM_MARGIN,
    };
    const signed = hasSigns() ? (isWhole ? placement.routes : edges) : [];
    plan = arrange(names, placement, signed, { ...room, largest: LARGEST_FIT });
    const kept = drawable(edges);
    const paths = curves(plan, kept);
    const existing = new Set(shownNames());
    const nodes = [...plan.nodes.values()].filter(({ name }) => existing.has(name));
    drawnEdges = new Map(kept.map((edge, i) => [edge, drawEdge(edge, paths[i])]));
    drawnNodes = new Map(nodes.map((node) => [node.name, drawNode(node)]));
    fill(canvas, [...drawnEdges.values(), ...drawnNodes.values()]);
    const cut = `The ${number(kept.length)} most certain of ${count(edges.length, "edge")}. The matrix shows all.`;
    cutRemark = kept.length < edges.length && cut;
    if (subject !== (subject = isWhole || state.centre)) viewport.moved = false;
    viewport.settle();
    emphasise();
  }

  function emphasise() {
    const response = shownResponse();
    for (const [name, element] of drawnNodes) {
      const mark = response?.marks.get(name);
      element.setAttribute("class", `node ${mark?.role ?? ""}`);
      element.querySelector(".corner")?.remove();
      if (mark) element.append(drawMark(mark, plan.nodes.get(name)));
    }
    fill(viewport.remark, response?.caption ?? cutRemark);
    if (response) lightResponse(response.marks);
    else lightSelection();
  }

  /** The edges that could carry it: those among the variables that move. */
  function lightResponse(marks) {
    const moves = (name) =>
      marks.has(name) && !["held", "unchanged"].includes(marks.get(name).role);
    for (const [{ source, target }, element] of drawnEdges) {
      element.classList.remove("chosen");
      element.classList.toggle("lit", moves(source) && moves(target));
    }
    for (const [name, element] of drawnNodes) element.classList.toggle("lit", marks.has(name));
    surface.classList.add("dimmed");
  }

  function lightSelection() {
    const chosen = state.pointed ?? state.selection;
    const found = new Set(chosen?.variable ? [chosen.variable] : chosen ? [] : foundNames());
    const isLit = (edge) =>
      sameEdge(chosen, edge) || found.has(edge.source) || found.has(edge.target);
    const named = new Set([...found, chosen?.source, chosen?.target]);
    const near = new Set(named);
    for (const [edge, element] of drawnEdges) {
      element.classList.toggle("chosen", sameEdge(chosen, edge));
      if (element.classList.toggle("lit", isLit(edge))) near.add(edge.source).add(edge.target);
    }
    for (const [name, element] of drawnNodes) {
      element.classList.toggle("lit", near.has(name));
      element.classList.toggle("chosen", named.has(name));
    }
    surface.classList.toggle("dimmed", !state.pointed && Boolean(chosen || state.query.trim()));
  }

  function reveal() {
    const node = state.view === "graph" && plan.nodes?.get(state.selection?.variable);
    if (!node) return;
    const [x, y] = [node.x * viewport.scale + viewport.x, node.y * viewport.scale + viewport.y];
    const isInSight = x > 0 && x < viewport.width && y > 0 && y < viewport.height;
    if (!isInSight || viewport.scale < 0.45) viewport.look(node.x, node.y, 0.8);
  }

  watch(["overview", "past", "threshold", "view", "centre"], redraw);
  watch(["selection", "pointed", "chosen", "query"], emphasise);
  watch(["selection"], reveal);
  return viewport.element;
}
