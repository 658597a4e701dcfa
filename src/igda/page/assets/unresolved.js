// The edges that no allowed experiment can settle, each with the one that would.

import { edgeLink, experimentItem } from "answering.js";
import { fill, h, reconcile } from "dom.js";
import { state, watch } from "store.js";
import { number, percent } from "words.js";

export const unresolvedText = ({ target, path, obstacle, experiment }) =>
  `It cannot be told from the path ${path.join(" → ")}, since ${obstacle}. ` +
  `To settle it, ${experiment}, and read ${target}.`;

const unresolvedItem = (edge) =>
  experimentItem(
    edge,
    {},
    h("div.row", edgeLink(edge), h("span.confidence", `${percent(edge.probability)} likely`)),
    h("p.quiet", unresolvedText(edge)),
  );

export function unresolved() {
  const heading = h("h2");
  const list = h("ul");
  const section = h("section.unresolved", h("details", h("summary", heading), list));
  watch(["overview"], () => {
    const edges = state.overview.status.unresolved;
    fill(heading, `Cannot be known (${number(edges.length)})`);
    reconcile(list, edges, (edge) => edge, unresolvedItem);
    section.hidden = !edges.length;
  });
  return section;
}
