// The selected variable, with every other ranked as its cause and as its effect.

import { experimentItem, resultTag } from "answering.js";
import { button, fill, folded, h, link } from "dom.js";
import { unproposedEntry } from "perturbations.js";
import { cellFinder, descriptionOf, isInGraph, pairAt, shownNames } from "scene.js";
import { canChange } from "session.js";
import { selectEdge, set, state } from "store.js";
import { arrow, count, onScale, SIGNS } from "words.js";

/** The pairs with `name` at one end and each other variable at `end`. */
function pairList(title, name, end) {
  const [names, cellOf] = [shownNames(), cellFinder()];
  const others = names.includes(name) ? names.filter((other) => other !== name) : [];
  const pairs = others.map((other) => pairAt(cellOf({ source: name, target: name, [end]: other })));
  const row = (pair) =>
    experimentItem(
      pair,
      { class: "row" },
      button(pair[end], () => selectEdge(pair), { class: "link edge-name", title: arrow(pair) }),
      pair.sign ? h("span.quiet", SIGNS.get(pair.sign).name) : null,
      resultTag(pair.standing),
      h("span.confidence", onScale(pair.confidence)),
    );
  const ranked = pairs.sort((one, other) => (other.confidence ?? -101) - (one.confidence ?? -101));
  const [inside, outside] = [true, false].map((wanted) =>
    ranked.filter((pair) => isInGraph(pair.standing) === wanted),
  );
  const list = (some) => h("ul.pair-list", some.map(row));
  return [
    h("h2", `${title} (${inside.length})`),
    list(inside),
    outside.length > 0 &&
      folded(`${count(outside.length, "other")}, not in the graph`, list(outside)),
  ];
}

export function variablePanel(name) {
  const [about, pairs] = [h("section"), h("section")];
  const canRecord = canChange() && state.overview.takes_perturbations;
  const element = h("div", about, canRecord && h("section", unproposedEntry(name)), pairs);
  const neighbours = link("Draw only its neighbours", () => set({ view: "neighbours" }));

  function update() {
    fill(about, h("h2.subject", name), h("p", descriptionOf(name)), h("p", neighbours));
    fill(
      pairs,
      pairList("Direct causes", name, "source"),
      pairList("Direct effects", name, "target"),
    );
  }

  return { element, update };
}
