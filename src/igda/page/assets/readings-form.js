// A perturbation's readings and note, for a new result or a correction. Only Save sends them.

import { keyHelp, noteBox, sender, withdrawLink } from "answering.js";
import { button, fill, h } from "dom.js";
import { NOT_READ, READING_OF_KEY, readingsTable } from "readings-table.js";
import { state } from "store.js";
import { readingsTally } from "words.js";

/** The variables that the lab can read, and any that it has read all the same. */
export const readableNames = (readings = {}) =>
  state.overview.variables
    .filter(({ name, can_read = true }) => can_read || Object.hasOwn(readings, name))
    .map(({ name }) => name);

/**
 * `subject` gives the perturbation as it now stands, and `occasion` says which run this is.
 * `old` is the result to correct. `onclose` follows both a save and a cancel.
 */
export function readingsForm(names, { subject, occasion, old, onclose }) {
  const before = new Map(Object.entries(old?.readings ?? {}));
  const chosen = new Map(before);
  const table = readingsTable(names, (name, reading) => {
    chosen.set(name, reading);
    touch();
  });
  const rest = h("input", { type: "checkbox" });
  const inconclusive = h("input", { type: "checkbox", checked: old?.result === "inconclusive" });
  const note = noteBox(old?.note);
  const tally = h("output.quiet");
  const save = button("Save", tell, { class: "primary" });
  const entries = h(
    "div.entries",
    table.element,
    keyHelp(READING_OF_KEY),
    h("label.row", rest, "The rest were unchanged"),
  );
  const form = h(
    "fieldset.answer.readings",
    { onchange: touch },
    entries,
    h("label.row", inconclusive, "Inconclusive: the experiment gave no readings"),
    note,
    tally,
    h("div.actions", save, button("Discard", close)),
  );
  const send = sender(form, subject);
  if (old) form.append(withdrawLink(sendAndClose, old));
  note.addEventListener("input", touch);

  /** A variable marked "not read" is no part of the rest. */
  function entered() {
    const { variable, held } = subject();
    const free = names.filter((name) => name !== variable && !held.includes(name));
    const otherwise = rest.checked ? "unchanged" : undefined;
    return new Map(free.map((name) => [name, chosen.get(name) ?? otherwise]));
  }

  const isRead = (reading) => reading && reading !== NOT_READ;

  function update() {
    const readings = entered();
    const read = [...readings.values()].filter(isRead);
    table.show(readings);
    entries.hidden = inconclusive.checked;
    save.disabled = !inconclusive.checked && !read.length;
    fill(tally, !inconclusive.checked && readingsTally(read, readings.size - read.length));
  }

  function touch() {
    form.classList.add("draft");
    update();
  }

  function close() {
    form.classList.remove("draft");
    const outdated = form.closest(".outdated");
    onclose();
    outdated?.remove();
  }

  async function sendAndClose(...request) {
    if (await send(...request)) close();
  }

  function tell() {
    const told = [...entered()]
      .filter(([name, reading]) => isRead(reading) || before.has(name))
      .map(([name, reading]) => [name, isRead(reading) ? reading : null]);
    const readings = inconclusive.checked ? null : Object.fromEntries(told);
    const done = readings ? "saved" : "inconclusive";
    sendAndClose("tell", { readings, note: note.value }, done, occasion());
  }

  update();
  return { form, update };
}
