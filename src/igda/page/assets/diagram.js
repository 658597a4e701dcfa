// The graph as boxes and arrows: all of it, or one variable with its causes and effects.

import { fill, svg } from "dom.js";
import { arrange, curves, LABEL } from "geometry.js";
import { descriptionOf, foundNames, shownEdges, shownNames, variableNames } from "scene.js";
import { sameEdge, selectEdge, selectVariable, set, state, watch } from "store.js";
import { Viewport } from "viewport.js";
import { arrow, count, number, pairSummary } from "words.js";

const MOST_EDGES_DRAWN = 1000;
const DIAGRAM_MARGIN = 16;
const LARGEST_FIT = 1.15;
const DRAWING_ORDER = ["possible", "predicted", "refuted", "confirmed", "proposed"];

export function arrowHeads() {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 12, markerHeight: 10 };
  const head = (kind) =>
    svg(
      `marker.head.${kind}`,
      { id: `head-${kind}`, orient: "auto", refX: 3, refY: 5, ...size },
      svg("path", { d: "M1 1 10 5 1 9Z" }),
    );
  return svg("svg.definitions", { "aria-hidden": "true" }, DRAWING_ORDER.map(head));
}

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
  const line = group.appendChild(svg("path.line", { d }));
  if (edge.kind === "predicted") line.style.strokeWidth = 1.3 + edge.confidence / 170;
  if (edge.badge) {
    const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
    const badge = svg("g.badge", svg("circle", { r: 10 }), svg("text", edge.badge));
    group.append(svg("g", { transform: `translate(${x} ${y})` }, badge));
  }
  return group;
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
  let subject;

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
  const deselect = (event) => event.target === surface && set({ selection: null });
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
    plan = arrange(names, placement, { ...room, largest: LARGEST_FIT });
    const kept = drawable(edges);
    const paths = curves(plan, kept);
    const existing = new Set(shownNames());
    const nodes = [...plan.nodes.values()].filter(({ name }) => existing.has(name));
    drawnEdges = new Map(kept.map((edge, i) => [edge, drawEdge(edge, paths[i])]));
    drawnNodes = new Map(nodes.map((node) => [node.name, drawNode(node)]));
    fill(canvas, [...drawnEdges.values(), ...drawnNodes.values()]);
    const cut = `The ${number(kept.length)} most certain of ${count(edges.length, "edge")}. The matrix shows all.`;
    fill(viewport.remark, kept.length < edges.length && cut);
    if (subject !== (subject = isWhole || state.centre)) viewport.moved = false;
    viewport.settle();
    emphasise();
  }

  function emphasise() {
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
  watch(["selection", "pointed", "query"], emphasise);
  watch(["selection"], reveal);
  return viewport.element;
}
