// The graph as boxes and arrows: all of it, or one variable with its causes and effects.

import { fill, h, svg } from "dom.js";
import { arrange, curves, LABEL } from "geometry.js";
import { foundNames, shownEdges, shownNames, variableNames } from "scene.js";
import { sameEdge, selectEdge, selectVariable, set, state, watch } from "store.js";
import { Viewport } from "viewport.js";
import { arrow, count, number, signed } from "words.js";

const MOST_EDGES_DRAWN = 1000;
const DIAGRAM_MARGIN = 16;
const LARGEST_FIT = 1.15;
const DRAWING_ORDER = ["possible", "predicted", "refuted", "confirmed", "proposed"];

export function arrowHeads() {
  const head = (kind) =>
    svg(
      "marker",
      {
        id: `head-${kind}`,
        class: `head ${kind}`,
        markerUnits: "userSpaceOnUse",
        orient: "auto",
        refX: 3,
        refY: 5,
        markerWidth: 12,
        markerHeight: 10,
      },
      svg("path", { d: "M1 1 10 5 1 9Z" }),
    );
  return svg("svg", { class: "definitions", "aria-hidden": "true" }, DRAWING_ORDER.map(head));
}

function wholeGraph(edges) {
  return { names: variableNames(), placement: state.overview.placement, edges };
}

function neighbourhood(allEdges) {
  const { centre } = state;
  const edges = allEdges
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

function drawNode(node) {
  const { name, lines, width, height, x, y } = node;
  const { description } = state.overview.variables.find((variable) => variable.name === name);
  const text = lines.map((line, i) =>
    svg("text", { y: (i - (lines.length - 1) / 2) * LABEL.line }, line.trim()),
  );
  return svg(
    "g",
    {
      class: "node",
      transform: `translate(${x} ${y})`,
      "data-name": name,
      onclick: () => selectVariable(name),
    },
    svg("title", {}, [name, description].filter(Boolean).join(": ")),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 5 }),
    text,
  );
}

function drawEdge(edge, d) {
  const group = svg(
    "g",
    {
      class: `edge ${edge.kind}${edge.fresh ? " fresh" : ""}`,
      "data-edge": arrow(edge),
      onclick: () => selectEdge(edge),
    },
    svg("title", {}, `${arrow(edge)}: ${edge.standing}, confidence ${signed(edge.confidence)}`),
    svg("path", { class: "halo", d }),
  );
  const line = group.appendChild(svg("path", { class: "line", d }));
  if (edge.kind === "predicted") line.style.strokeWidth = 1.3 + edge.confidence / 170;
  if (edge.badge) {
    const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
    const badge = svg(
      "g",
      { class: "badge" },
      svg("circle", { r: 10 }),
      svg("text", {}, edge.badge),
    );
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
  const surface = svg("svg", { class: "diagram", role: "img", "aria-label": "The graph" }, canvas);
  const remark = h("p", { class: "remark" });
  let plan = { width: 1, height: 1, scale: 1 };
  let drawn = { nodes: [], edges: [] };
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
      canvas.setAttribute(
        "transform",
        `translate(${viewport.x} ${viewport.y}) scale(${viewport.scale})`,
      );
      canvas.style.setProperty("--badge-growth", Math.min(Math.max(0.8 / viewport.scale, 1), 4));
    },
  });
  viewport.element.append(remark);
  surface.addEventListener(
    "click",
    (event) => event.target === surface && set({ selection: null }),
  );

  function redraw() {
    viewport.element.hidden = state.view === "matrix";
    if (!viewport.isShown) return;
    const isWhole = state.view === "graph";
    const { names, placement, edges } = (isWhole ? wholeGraph : neighbourhood)([
      ...shownEdges().values(),
    ]);
    const room = {
      width: viewport.width - 2 * DIAGRAM_MARGIN,
      height: viewport.height - 2 * DIAGRAM_MARGIN,
    };
    plan = arrange(names, placement, { ...room, largest: LARGEST_FIT });
    const kept = drawable(edges);
    const paths = curves(plan, kept);
    const existing = new Set(shownNames());
    drawn = {
      edges: kept.map((edge, i) => [edge, drawEdge(edge, paths[i])]),
      nodes: names
        .filter((name) => existing.has(name))
        .map((name) => [name, drawNode(plan.nodes.get(name))]),
    };
    fill(
      canvas,
      [...drawn.edges, ...drawn.nodes].map(([, element]) => element),
    );
    const cut = `The ${number(kept.length)} most certain of ${count(edges.length, "edge")}. The matrix shows all.`;
    fill(remark, kept.length < edges.length && cut);
    if (subject !== (subject = isWhole || state.centre)) viewport.moved = false;
    viewport.settle();
    emphasise();
  }

  function emphasise() {
    const chosen = state.pointed ?? state.selection;
    const found = new Set(chosen?.variable ? [chosen.variable] : chosen ? [] : foundNames());
    const isLit = (edge) =>
      sameEdge(chosen, edge) || found.has(edge.source) || found.has(edge.target);
    const near = new Set([...found, chosen?.source, chosen?.target]);
    for (const [edge, element] of drawn.edges) {
      element.classList.toggle("chosen", sameEdge(chosen, edge));
      if (element.classList.toggle("lit", isLit(edge))) near.add(edge.source).add(edge.target);
    }
    for (const [name, element] of drawn.nodes) {
      element.classList.toggle("lit", near.has(name));
      element.classList.toggle(
        "chosen",
        found.has(name) || name === chosen?.source || name === chosen?.target,
      );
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
