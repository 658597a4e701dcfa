// The results that stand, newest first, each of which can be corrected.

import { answerForm, edgeCard, edgeLink, resultTag } from "answering.js";
import { fill, h, link, reconcile } from "dom.js";
import { canChange } from "session.js";
import { sameEdge, state, watch } from "store.js";
import { number } from "words.js";

const RESULTS_AT_FIRST = 20;

export const resultKey = ({ id, note }) => [id, note];

export function resultCard(result) {
  const editor = h("div");

  // A second step, so that no click can change a result that has only just appeared.
  function toggle() {
    const isOpening = !editor.firstChild;
    const canWithdraw =
      state.overview.results.findLast((other) => sameEdge(other, result)).id === result.id;
    const onanswer = () => correct.focus();
    const { form } = answerForm(result, { note: result.note, canWithdraw, onanswer });
    fill(editor, isOpening && form);
    fill(correct, isOpening ? "Cancel" : "Change");
    editor.querySelector("input")?.focus();
  }

  const correct = link("Change", toggle);
  return edgeCard(
    result,
    { class: "result" },
    h("div.row", edgeLink(result), resultTag(result.result)),
    h(
      "div.row",
      h("p.quiet", `Round ${result.round}`, result.note && ` · ${result.note}`),
      canChange() && correct,
    ),
    editor,
  );
}

export function results() {
  const heading = h("h2");
  const list = h("ul.results");
  const more = link("Show more", () => update((shown *= 4)));
  const section = h("section", heading, list, more);
  let shown = RESULTS_AT_FIRST;

  function update() {
    const all = state.overview.results;
    fill(heading, `Results (${number(all.length)})`);
    reconcile(list, all.slice(-shown).reverse(), resultKey, resultCard);
    more.hidden = all.length <= shown;
    section.hidden = !all.length;
  }

  watch(["overview"], update);
  return section;
}
