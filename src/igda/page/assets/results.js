// The results that stand, newest first, each of which can be corrected or repeated.

import { answerForm, edgeLink, experimentItem, resultTag } from "answering.js";
import { fill, h, link, reconcile } from "dom.js";
import { foldedForm, readingsEditor, readingsList, repeatForm } from "perturbations.js";
import { canChange } from "session.js";
import { bareExperiment, isPerturbation, state, watch } from "store.js";
import { count, experimentName, number } from "words.js";

const RESULTS_AT_FIRST = 20;

export const resultKey = ({ id, note }) => [id, note];

function summary(result) {
  if (!isPerturbation(result)) return h("div.row", edgeLink(result), resultTag(result.result));
  const name = h("span.perturbation-name", experimentName(result));
  const isInconclusive = !Object.keys(result.readings).length;
  return [h("div.row", name, isInconclusive && resultTag("inconclusive")), readingsList(result)];
}

/** Another run of the experiment, which leaves its earlier results as they are. */
export function repeatEntry(experiment) {
  const bare = bareExperiment(experiment);
  return foldedForm("Record a repeat", (onclose) =>
    isPerturbation(bare)
      ? repeatForm(bare, onclose)
      : answerForm({ ...bare, repeat: true }, { onanswer: onclose }).form,
  );
}

export function resultCard(result) {
  const editor = h("div");

  // A second step, so that no click can change a result that has only just appeared.
  function toggle() {
    const isOpening = !editor.firstChild;
    const form = () =>
      isPerturbation(result)
        ? readingsEditor(result, { onclose: toggle })
        : answerForm(result, { onanswer: () => correct.focus() }).form;
    fill(editor, isOpening && [form(), repeatEntry(result)]);
    fill(correct, isOpening ? "Cancel" : "Change");
    (editor.querySelector("input:not([hidden])") ?? correct).focus();
  }

  const correct = link("Change", toggle);
  return experimentItem(
    result,
    { class: "result" },
    summary(result),
    h(
      "div.row",
      h("p.quiet", `Round ${result.round}`, result.note && ` · ${result.note}`),
      canChange() && correct,
    ),
    editor,
  );
}

/** The perturbations of the round that is replayed, as they stood at its end. */
export function replayedPerturbations() {
  const section = h("section.replayed");
  watch(["past"], () => {
    const told = state.past?.tested.filter(isPerturbation) ?? [];
    const items = told.map((result) =>
      experimentItem(result, { class: "result" }, summary(result)),
    );
    const heading = `Round ${state.past?.round}: ${count(told.length, "perturbation")}`;
    fill(section, h("h2", heading), h("ul", items));
    section.hidden = !told.length;
  });
  return section;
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
    section.hidden = !list.firstChild;
  }

  watch(["overview"], update);
  return section;
}
