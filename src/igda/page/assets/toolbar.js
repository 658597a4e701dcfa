// Above the graph: the choice of view, the search and the threshold.

import { button, fill, h, isTyping } from "dom.js";
import { foundNames, isInGraph, shownFrame, variableNames } from "scene.js";
import { selectVariable, set, state, watch } from "store.js";
import { inProbabilities, number, onScale, scaleName } from "words.js";

const VIEWS = { graph: "Diagram", neighbours: "Neighbours", matrix: "Matrix" };

function viewSwitch() {
  const centre = () => {
    const next = state.chosen ?? state.overview.experiments[0];
    return state.centre ?? next?.target ?? next?.variable ?? variableNames()[0];
  };
  const buttons = Object.entries(VIEWS).map(([view, label]) => {
    const item = button(label, () => set({ view, centre: centre() }));
    watch(["view"], () => item.setAttribute("aria-pressed", view === state.view));
    return item;
  });
  return h("div.joined", { role: "group", "aria-label": "View" }, buttons);
}

function searchBox() {
  const input = h("input", {
    type: "search",
    placeholder: "Find a variable  /",
    "aria-label": "Find a variable",
    oninput: () => set({ query: input.value, selection: null }),
    onkeydown: (event) => event.key === "Enter" && next(),
  });
  const tally = h("output.quiet");

  function next() {
    const found = foundNames();
    if (found.length)
      selectVariable(found[(found.indexOf(state.selection?.variable) + 1) % found.length]);
  }

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event) || state.tab !== "graph") return;
    event.preventDefault();
    input.select();
    input.focus();
  });
  watch(["query"], () => fill(tally, state.query.trim() && `${number(foundNames().length)} found`));
  return h("div.row", input, tally);
}

/** The lowest confidence among the edges that the study predicts. */
function studyCut() {
  const { standings, confidences } = shownFrame();
  const cells = Object.keys(standings).filter((cell) => isInGraph(standings[cell]));
  return cells.reduce((lowest, cell) => Math.min(lowest, confidences[cell]), 100);
}

function thresholdSlider() {
  const [min, step] = inProbabilities() ? [0, 2] : [-100, 1];
  const oninput = () => set({ threshold: (slider.valueAsNumber - min) * step - 100 });
  const label = `${scaleName()} threshold`;
  const slider = h("input", { type: "range", min, max: 100, "aria-label": label, oninput });
  const value = h("output");
  const reset = button("Reset", () => set({ threshold: null }), {
    title: "Show the edges that the study predicts",
  });
  watch(["overview", "past", "threshold"], () => {
    const cut = state.threshold ?? studyCut();
    slider.value = (cut + 100) / step + min;
    fill(value, onScale(cut));
    reset.disabled = state.threshold === null;
  });
  const title = "This changes the view, not the study.";
  const name = h("span.quiet", `${scaleName()} ≥`);
  return h("div.row.threshold", { title }, name, value, slider, reset);
}

export const toolbar = () =>
  h("div.toolbar.row.wrap", viewSwitch(), searchBox(), thresholdSlider());
