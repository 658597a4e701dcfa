// The selected variable, with every other ranked as its cause and as its effect.

import { edgeCard, resultTag } from "answering.js";
import { button, fill, folded, h } from "dom.js";
import { cellFinder, isInGraph, pairAt, shownNames } from "scene.js";
import { selectEdge, set, state } from "store.js";
import { arrow, count, signed } from "words.js";

function pairList(title, pairs, end) {
  const row = (pair) =>
    edgeCard(
      pair,
      { class: "row" },
      button(pair[end], () => selectEdge(pair), { class: "link edge-name", title: arrow(pair) }),
      resultTag(pair.standing),
      h("span", { class: "confidence" }, signed(pair.confidence)),
    );
  const ranked = pairs.sort((one, other) => (other.confidence ?? -101) - (one.confidence ?? -101));
  const [inside, outside] = [true, false].map((wanted) =>
    ranked.filter((pair) => isInGraph(pair.standing) === wanted),
  );
  const list = (some) => h("ul", { class: "pair-list" }, some.map(row));
  return [
    h("h2", {}, `${title} (${inside.length})`),
    list(inside),
    outside.length > 0 &&
      folded(`${count(outside.length, "other")}, not in the graph`, list(outside)),
  ];
}

export function variablePanel(name) {
  const element = h("section");

  function update() {
    const { description } = state.overview.variables.find((variable) => variable.name === name);
    const others = shownNames().includes(name)
      ? shownNames().filter((other) => other !== name)
      : [];
    const cellOf = cellFinder();
    fill(
      element,
      h("h2", { class: "subject" }, name),
      h("p", {}, description),
      h(
        "p",
        {},
        button("Draw only its neighbours", () => set({ view: "neighbours" }), { class: "link" }),
      ),
      pairList(
        "Direct causes",
        others.map((source) => pairAt(cellOf({ source, target: name }))),
        "source",
      ),
      pairList(
        "Direct effects",
        others.map((target) => pairAt(cellOf({ source: name, target }))),
        "target",
      ),
    );
  }

  return { element, update };
}
