// The selected edge: how it stands, its results, and its history.

import { answerForm, resultTag } from "answering.js";
import { definitions, fill, h, link, loader, reconcile } from "dom.js";
import { edgeHistory } from "edge-history.js";
import { resultCard, resultKey } from "results.js";
import { descriptionOf, isInGraph, pairAt, variableNames } from "scene.js";
import { canChange, source } from "session.js";
import { sameEdge, selectEdge, selectVariable, showCalls, state } from "store.js";
import { arrow, signed } from "words.js";

function standingNow(edge) {
  const { frame } = state.overview;
  const [row, column] = [edge.source, edge.target].map((name) => variableNames().indexOf(name));
  const { standing, confidence } = pairAt(row * frame.size + column, frame);
  const place = `${isInGraph(standing) ? "In" : "Not in"} the graph, at confidence ${signed(confidence)}.`;
  return [resultTag(standing), h("span", place)];
}

const edgeEnd = (name) => [link(name, () => selectVariable(name)), h("p", descriptionOf(name))];

function newResult(edge) {
  const { form } = answerForm({ ...edge, round: state.overview.status.round });
  return h("li", h("h2", "Record a result"), form);
}

export function edgePanel(edge) {
  const standing = h("p.row");
  const told = h("ul.results");
  const history = h("div.history");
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
    load(source.get("edge", edge), edgeHistory);
  }

  const { calls, failures } = state.overview.status.usage;
  const links = [
    link("The reverse edge", () => selectEdge({ source: edge.target, target: edge.source })),
    calls + failures > 0 && link("All its model calls", () => showCalls(edge)),
  ];
  const element = h(
    "section",
    h("h2.subject", arrow(edge)),
    standing,
    definitions({ Cause: edgeEnd(edge.source), Effect: edgeEnd(edge.target) }),
    h("p.row.spread", links),
    told,
    history,
  );
  return { element, update };
}
