// What the lines and marks on show mean.

import { fill, h, legendKey, svg } from "dom.js";
import { MATRIX_MARKS } from "matrix-cells.js";
import { state, watch } from "store.js";

function lineKey(kind, text) {
  const paths = ["halo", "line"].map((part) => svg(`path.${part}`, { d: "M2 7H30" }));
  return legendKey(svg("svg", { width: 40, height: 14 }, svg(`g.edge.${kind}`, paths)), text);
}

function lineKeys() {
  const ofTheRound = state.past
    ? [lineKey("confirmed.fresh", "just confirmed"), lineKey("refuted", "just refuted")]
    : lineKey("proposed", "proposed experiment");
  return [
    lineKey("confirmed", "confirmed or required"),
    lineKey("predicted", "predicted"),
    ofTheRound,
    state.threshold !== null && lineKey("possible", "only above the threshold"),
  ];
}

function markKeys() {
  const marks = Object.entries(MATRIX_MARKS).map(([kind, mark]) =>
    legendKey(h(`b.mark.${kind}`, mark), kind),
  );
  return [marks, legendKey(["confidence −100", h("span.ramp")], "+100")];
}

export function legend() {
  const element = h("div.legend.wrap");
  watch(["view", "past", "threshold"], () =>
    fill(element, state.view === "matrix" ? markKeys() : lineKeys()),
  );
  return element;
}
