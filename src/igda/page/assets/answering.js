// The three answers and a note, for a new result or a correction.

import { button, h, hasModifier, isTyping, link } from "dom.js";
import { change } from "session.js";
import { selectEdge, set, state } from "store.js";
import { clearToasts, toast } from "toast.js";
import { arrow, capital } from "words.js";

const RESULT_OF_KEY = new Map([
  ["p", "present"],
  ["a", "absent"],
  ["i", "inconclusive"],
]);

/** A long one breaks at the arrow. */
export function edgeLink(edge) {
  const ends = [h("span", edge.source), " ", h("span", `→ ${edge.target}`)];
  return button(ends, () => selectEdge(edge), { class: "link edge-name" });
}

export const resultTag = (word) => h(`span.tag.${word}`, word);

/** A list item that lights its edge in the graph while it is pointed at. */
export function edgeCard(edge, attributes, ...content) {
  const [point, leave] = [() => set({ pointed: edge }), () => set({ pointed: null })];
  const byPointer = { onpointerenter: point, onpointerleave: leave };
  const byFocus = { onfocusin: point, onfocusout: leave };
  return h("li", { "aria-label": arrow(edge), ...byPointer, ...byFocus, ...attributes }, content);
}

/** The form can undo only results that the page knew of when it was made. */
export function answerForm(
  { source, target, round, id: corrects },
  { note: oldNote = "", onanswer, canWithdraw } = {},
) {
  const seen = state.overview.results_told;
  const note = h("input", {
    type: "text",
    placeholder: "Note (optional)",
    "aria-label": "Note",
    maxlength: 5000,
    value: oldNote,
  });

  async function send(name, body, done) {
    if (form.disabled) return;
    onanswer?.();
    form.disabled = true;
    clearToasts();
    if (await change(name, { source, target, seen, ...body }))
      toast(`${arrow({ source, target })}: ${done}.`);
    form.disabled = false;
  }

  const which = corrects ? { corrects } : { round };
  const tell = (result) => send("tell", { result, note: note.value, ...which }, result);
  // By the second click of a double click, the next card may have moved under the pointer.
  const answers = [...RESULT_OF_KEY].map(([key, result]) =>
    button(capital(result), (click) => click.detail < 2 && tell(result), {
      class: result,
      "aria-keyshortcuts": key,
    }),
  );
  const withdraw =
    canWithdraw && link("Withdraw this result", () => send("withdraw", {}, "withdrawn"));
  const form = h("fieldset.answer", note, h("div.row", answers), withdraw);

  function onkeydown(event) {
    if (isTyping(event) || event.repeat || hasModifier(event)) return;
    if (RESULT_OF_KEY.has(event.key)) tell(RESULT_OF_KEY.get(event.key));
    else if (event.key === "n") note.focus();
    else return;
    event.preventDefault();
  }

  return { form, onkeydown };
}
