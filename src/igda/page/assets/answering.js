// What the cards and forms of both kinds of experiment share, and the form for an edge.

import { button, h, hasModifier, isTyping, link } from "dom.js";
import { change } from "session.js";
import { bareExperiment, isPerturbation, selectEdge, set, state } from "store.js";
import { clearToasts, toast } from "toast.js";
import { capital, experimentName } from "words.js";

export const RESULT_OF_KEY = new Map([
  ["p", "present"],
  ["a", "absent"],
  ["i", "inconclusive"],
]);
export const PRESENT = ["present", "activates", "inhibits"];

/** A long one breaks at the arrow. */
export function edgeLink(edge) {
  const head = edge.result === "inhibits" ? "⊣" : "→";
  const ends = [h("span", edge.source), " ", h("span", `${head} ${edge.target}`)];
  return button(ends, () => selectEdge(edge), { class: "link edge-name" });
}

export const resultTag = (word) => h(`span.tag.${word}`, word);

export function keyHelp(meanings) {
  const key = ([name, text]) => h("span", h("kbd", name.toUpperCase()), text);
  return h("p.keys.quiet.wrap", [...meanings].map(key));
}

/** A list item that the graph shows while it is pointed at. A click keeps a perturbation there. */
export function experimentItem(row, attributes, ...content) {
  const [point, leave] = [() => set({ pointed: row }), () => set({ pointed: null })];
  const byPointer = { onpointerenter: point, onpointerleave: leave };
  const byFocus = { onfocusin: point, onfocusout: leave };
  const onclick = () => set({ chosen: isPerturbation(row) ? row : null });
  const events = { ...byPointer, ...byFocus, onclick };
  return h("li", { "aria-label": experimentName(row), ...events, ...attributes }, content);
}

export const noteBox = (value) =>
  h("input", {
    type: "text",
    placeholder: "Note (optional)",
    "aria-label": "Note",
    maxlength: 5000,
    value,
  });

/** Sends a form's changes. They can undo only results that the page knew of when it was made. */
export function sender(form, subject, onsend) {
  const seen = state.overview.results_told;
  return async (action, fields, done, occasion) => {
    if (form.disabled) return false;
    onsend?.();
    form.disabled = true;
    clearToasts();
    const row = { ...bareExperiment(subject()), ...fields };
    const answer = await change(action, { row, seen, ...occasion });
    if (answer) toast(`${experimentName(row)}: ${done}.`);
    form.disabled = false;
    return Boolean(answer);
  };
}

export const withdrawLink = (send, { id }) =>
  link("Withdraw this result", () => send("withdraw", {}, "withdrawn", { id }));

/** `edge` is a result to correct, or else has the `round` that asks, or is a `repeat`. */
export function answerForm(edge, { onanswer } = {}) {
  const note = noteBox(edge.note);
  const occasion = edge.id ? { corrects: edge.id } : { round: edge.round, repeat: edge.repeat };
  const tell = (result) => send("tell", { result, note: note.value }, result, occasion);
  // By the second click of a double click, the next card may have moved under the pointer.
  const answer = (result) =>
    button(capital(result), (click) => click.detail < 2 && tell(result), {
      class: result,
      "aria-keyshortcuts": [...RESULT_OF_KEY].find(([, word]) => word === result)?.[0],
    });
  const rows = [PRESENT, ["absent", "inconclusive"]].map((some) => h("div.row", some.map(answer)));
  const form = h("fieldset.answer", note, rows);
  const send = sender(form, () => edge, onanswer);
  if (edge.id) form.append(withdrawLink(send, edge));

  function onkeydown(event) {
    if (isTyping(event) || event.repeat || hasModifier(event)) return;
    if (RESULT_OF_KEY.has(event.key)) tell(RESULT_OF_KEY.get(event.key));
    else if (event.key === "n") note.focus();
    else return;
    event.preventDefault();
  }

  return { form, onkeydown };
}
