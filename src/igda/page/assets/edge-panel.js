// The selected edge: how it stands, its results, and its history.

import { answerForm, resultTag } from "answering.js";
import { definitions, fill, h, link, loader, reconcile } from "dom.js";
import { edgeHistory } from "edge-history.js";
import { repeatEntry, resultCard, resultKey } from "results.js";
import { descriptionOf, isInGraph, pairAt, variableNames } from "scene.js";
import { canChange, source } from "session.js";
import { sameEdge, selectEdge, selectVariable, showCalls, state } from "store.js";
import { unresolvedText } from "unresolved.js";
import { inProbabilities, likelihood, signedArrow, SIGNS } from "words.js";

function pairNow(edge) {
  const { frame } = state.overview;
  const [row, column] = [edge.source, edge.target].map((name) => variableNames().indexOf(name));
  return pairAt(row * frame.size + column, frame);
}

function standingOf({ standing, confidence, sign }) {
  const effect = sign ? ` If it is an edge, it ${SIGNS.get(sign).name}.` : " Its sign is unknown.";
  const place = `${isInGraph(standing) ? "In" : "Not in"} the graph, ${likelihood(confidence)}.`;
  return [resultTag(standing), h("span", place, sign !== null && effect)];
}

const limitAndHistory = (why) => [
  why.unresolved && h("p.attention", unresolvedText(why.unresolved)),
  edgeHistory(why),
];

const edgeEnd = (name) => [link(name, () => selectVariable(name)), h("p", descriptionOf(name))];

function newResult(edge) {
  const { form } = answerForm({ ...edge, round: state.overview.status.round });
  const question =
    state.overview.experiments.find((open) => sameEdge(open, edge))?.question ??
    `Does ${edge.source} directly affect ${edge.target}, with the other variables held fixed?`;
  return h("li", h("h2", "Record a result"), h("p.question", question), form);
}

export function edgePanel(edge) {
  const subject = h("h2.subject");
  const standing = h("p.row");
  const reason = h("p.quiet");
  const told = h("ul.results");
  const repeat = repeatEntry(edge);
  const history = h("div.history", { "aria-busy": "true" });
  const load = loader(history);

  function update() {
    const pair = pairNow(edge);
    fill(subject, signedArrow(pair));
    fill(standing, standingOf(pair));
    const isUnderHalf = inProbabilities() && isInGraph(pair.standing) && pair.confidence < 0;
    fill(reason, isUnderHalf && state.overview.why_under_half);
    const results = state.overview.results.filter((result) => sameEdge(result, edge));
    const isOpen =
      !results.length || state.overview.experiments.some((open) => sameEdge(open, edge));
    repeat.hidden = !canChange() || isOpen;
    const items = canChange() && isOpen ? [...results, edge] : results;
    reconcile(told, items, resultKey, (item) =>
      item === edge ? newResult(edge) : resultCard(item),
    );
    // Asking for the history now would weigh the same readings a second time.
    if (!state.overview.weighing) load(source.get("edge", edge), limitAndHistory);
  }

  const { calls, failures } = state.overview.status.usage;
  const links = [
    link("The reverse edge", () => selectEdge({ source: edge.target, target: edge.source })),
    calls + failures > 0 && link("All its model calls", () => showCalls(edge)),
  ];
  const element = h(
    "section",
    subject,
    standing,
    reason,
    definitions({ Cause: edgeEnd(edge.source), Effect: edgeEnd(edge.target) }),
    h("p.row.spread", links),
    told,
    repeat,
    history,
  );
  return { element, update };
}
