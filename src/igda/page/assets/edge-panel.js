// The selected edge: how it stands, its results, and its history.

import { answerForm, resultTag } from "answering.js";
import { button, definitions, fill, h, loader, reconcile } from "dom.js";
import { edgeHistory } from "edge-history.js";
import { resultCard, resultKey } from "results.js";
import { isInGraph, variableNames } from "scene.js";
import { canChange, source } from "session.js";
import { sameEdge, selectEdge, selectVariable, set, state } from "store.js";
import { arrow, signed } from "words.js";

function standingNow(edge) {
  const { size, confidences, standings } = state.overview.frame;
  const cell = variableNames().indexOf(edge.source) * size + variableNames().indexOf(edge.target);
  const standing = standings[cell] ?? "untested";
  const place = `${isInGraph(standing) ? "In" : "Not in"} the graph, at confidence ${signed(confidences[cell])}.`;
  return [resultTag(standing), h("span", {}, place)];
}

function edgeEnd(name) {
  const { description } = state.overview.variables.find((variable) => variable.name === name);
  return [button(name, () => selectVariable(name), { class: "link" }), h("p", {}, description)];
}

function newResult(edge) {
  return h(
    "li",
    {},
    h("h2", {}, "Record a result"),
    answerForm({ ...edge, round: state.overview.status.round }).form,
  );
}

export function edgePanel(edge) {
  const standing = h("p", { class: "row" });
  const told = h("ul", { class: "results" });
  const history = h("div", { class: "history" });
  const load = loader(history);

  function update() {
    fill(standing, standingNow(edge));
    const results = state.overview.results.filter((result) => sameEdge(result, edge));
    const isOpen =
      !results.length || state.overview.experiments.some((open) => sameEdge(open, edge));
    const items = canChange() && isOpen ? [...results, edge] : results;
    reconcile(told, items, resultKey, (item) =>
      item === edge ? newResult(edge) : resultCard(item),
    );
    load(() => source.get("edge", edge), edgeHistory);
  }

  const { calls, failures } = state.overview.status.usage;
  const links = [
    button("The reverse edge", () => selectEdge({ source: edge.target, target: edge.source }), {
      class: "link",
    }),
    calls + failures > 0 &&
      button("All its model calls", () => set({ tab: "traces", filter: edge, call: null }), {
        class: "link",
      }),
  ];
  const element = h(
    "section",
    {},
    h("h2", { class: "subject" }, arrow(edge)),
    standing,
    definitions({ Cause: edgeEnd(edge.source), Effect: edgeEnd(edge.target) }),
    h("p", { class: "row spread" }, links),
    told,
    history,
  );
  return { element, update };
}
