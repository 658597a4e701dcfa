// What the lines and marks on show mean.

import { edgeLine } from "diagram.js";
import { fill, h, legendKey, svg } from "dom.js";
import { MATRIX_MARKS } from "matrix-cells.js";
import { hasSigns } from "scene.js";
import { state, watch } from "store.js";
import { kindsOf, onScale, SIGNS } from "words.js";

/** Where heads tell the sign, only the keys to the signs have one. */
function lineKey(kind, text, sign) {
  const d = "M2 7H30";
  const isBare = hasSigns() && sign === undefined;
  const line = isBare ? svg("path.line", { d }) : edgeLine({ kind: kind.split(".")[0], sign }, d);
  const paths = [svg("path.halo", { d }), line];
  return legendKey(svg("svg", { width: 40, height: 14 }, svg(`g.edge.${kind}`, paths)), text);
}

function signKeys() {
  if (state.past) return lineKey("confirmed", "signs are not recorded for past rounds", 0);
  return [...SIGNS].map(([sign, { name }]) => lineKey("confirmed", name, sign));
}

function lineKeys() {
  const { status } = state.overview;
  const ofTheRound = state.past
    ? kindsOf(status).hasTests && [
        lineKey("confirmed.fresh", "just confirmed"),
        lineKey("refuted", "just refuted"),
      ]
    : status.experiments === "edge" && lineKey("proposed", "proposed experiment");
  return [
    lineKey("confirmed", "confirmed or required"),
    lineKey("predicted", "predicted"),
    ofTheRound,
    state.threshold !== null && lineKey("possible", "only above the threshold"),
    hasSigns() && signKeys(),
  ];
}

function markKeys() {
  const marks = Object.entries(MATRIX_MARKS).map(([kind, mark]) =>
    legendKey(h(`b.mark.${kind}`, mark), kind),
  );
  const lowest = `${state.overview.status.scale} ${onScale(-100)}`;
  return [marks, legendKey([lowest, h("span.ramp")], onScale(100))];
}

export function legend() {
  const element = h("div.legend.wrap");
  watch(["overview", "view", "past", "threshold"], () =>
    fill(element, state.view === "matrix" ? markKeys() : lineKeys()),
  );
  return element;
}
