// The graph, and beside it the experiments or whatever is selected.

import { arrowHeads, diagram } from "diagram.js";
import { button, fill, h, isTyping } from "dom.js";
import { edgePanel } from "edge-panel.js";
import { experiments } from "experiments.js";
import { legend } from "legend.js";
import { matrix } from "matrix.js";
import { replay } from "replay.js";
import { replayedPerturbations, results } from "results.js";
import { source } from "session.js";
import { sameExperiment, set, state, watch } from "store.js";
import { errorRate, surprises } from "surprises.js";
import { toolbar } from "toolbar.js";
import { sheetControls } from "transfers.js";
import { unresolved } from "unresolved.js";
import { variablePanel } from "variable-panel.js";

function judgeNote() {
  const note = h("p.judge.quiet");
  watch(["overview"], () =>
    fill(note, `The study rests on this judge: ${state.overview.status.judge}.`),
  );
  return note;
}

/** A chosen proposal leaves the graph when it is answered, and a result when it is changed. */
function stillListed(row) {
  const { experiments: open, results: told } = state.overview;
  const isIt = (other) => other.id === row.id && sameExperiment(other, row);
  return row && [...open, ...told].some(isIt) ? row : null;
}

function sidebar() {
  const work = h(
    "aside",
    { "aria-label": "Experiments" },
    replayedPerturbations(),
    experiments(),
    surprises(),
    unresolved(),
    source.live && sheetControls(),
    errorRate(),
    judgeNote(),
    results(),
  );
  const inspector = h("aside", { "aria-label": "Selection", tabindex: -1 });
  const back = () => set({ selection: null, chosen: null });
  let panel = null;
  watch(["selection"], () => {
    const { selection } = state;
    const hadFocus = [work, inspector].some((side) => side.contains(document.activeElement));
    panel =
      selection && (selection.variable ? variablePanel(selection.variable) : edgePanel(selection));
    fill(inspector, button("← Experiments", back, { class: "link back" }), panel?.element);
    [work.hidden, inspector.hidden] = [Boolean(panel), !panel];
    inspector.scrollTop = 0;
    panel?.update();
    set({ pointed: null });
    if (hadFocus) (panel ? inspector : work.querySelector(".experiment"))?.focus();
  });
  watch(["overview", "past"], () => panel?.update());
  watch(["overview", "past"], () => set({ pointed: null, chosen: stillListed(state.chosen) }));
  addEventListener("keydown", (event) => event.key === "Escape" && !isTyping(event) && back());
  return [work, inspector];
}

export function graphTab() {
  const stage = h("div.stage", toolbar(), diagram(), matrix(), legend(), replay());
  return h("div.graph-tab", arrowHeads(), stage, sidebar());
}
