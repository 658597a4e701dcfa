// The readings of a perturbation: to enter for a proposal or for any variable, to list, to correct.

import { button, fill, folded, h } from "dom.js";
import { readableNames, readingsForm } from "readings-form.js";
import { variableNames } from "scene.js";
import { state } from "store.js";
import { capital, WAYS } from "words.js";

const MOVES_IN_SIGHT = 12;

/** A form that is made when it is first unfolded. Folding it keeps what was entered. */
export function foldedForm(summary, make, attributes) {
  const body = h("div");
  const ontoggle = () => details.open && !body.firstChild && fill(body, make(onclose));
  const details = h("details.entry", { ontoggle, ...attributes }, h("summary", summary), body);

  function onclose() {
    details.firstChild.focus();
    details.open = false;
    fill(body);
  }

  return details;
}

/** If someone else answers it first, or closes the round, the readings are a run of their own. */
export function proposalEntry(proposal) {
  const { round } = state.overview.status;
  const occasion = () => (entry.closest(".outdated") ? { repeat: true } : { round });
  const make = (onclose) => [
    h(
      "p.attention.if-outdated",
      "This is no longer open: it was answered elsewhere, or its round was closed. " +
        "Save your readings only if they are of a run that is not yet recorded.",
    ),
    readingsForm(proposal.read, { subject: () => proposal, occasion, onclose }).form,
  ];
  const entry = foldedForm("Enter the readings", make, { name: "proposal" });
  return entry;
}

export function readingsEditor(result, options) {
  const about = { subject: () => result, occasion: () => ({ corrects: result.id }), old: result };
  return readingsForm(readableNames(result.readings), { ...about, ...options }).form;
}

export function repeatForm(perturbation, onclose) {
  const about = { subject: () => perturbation, occasion: () => ({ repeat: true }), onclose };
  return readingsForm(readableNames(), about).form;
}

export function readingsList({ readings }) {
  const all = Object.entries(readings);
  const still = all.filter(([, reading]) => reading === "unchanged").map(([name]) => name);
  const moves = all
    .filter(([, reading]) => reading !== "unchanged")
    .map(([name, reading]) => h(`li.tag.${reading}`, `${name} ${reading}`));
  const more = moves.slice(MOVES_IN_SIGHT);
  return [
    moves.length > 0 && h("ul.moves.wrap", moves.slice(0, MOVES_IN_SIGHT)),
    more.length > 0 && folded(`${more.length} more moved`, h("ul.moves.wrap", more)),
    still.length > 0 && folded(`${still.length} unchanged`, h("p.quiet", still.join(", "))),
  ];
}

function unproposedForm(variable, onclose) {
  const usual = state.overview.variables.find(({ name }) => name === variable).direction;
  const ways = Object.entries(WAYS).map(([value, verb]) =>
    h("option", { value, selected: value === usual }, capital(verb)),
  );
  const direction = h("select", { "aria-label": "Direction" }, ways);
  const held = new Set();
  const others = variableNames().filter((name) => name !== variable);
  const picker = h(
    "select",
    { "aria-label": "Hold a variable", onchange: () => toggleHeld(picker.value) },
    h("option", { value: "" }, "Hold a variable…"),
    others.map((name) => h("option", { value: name }, name)),
  );
  const heldList = h("div.row.wrap");
  const { form, update } = readingsForm(readableNames(), {
    subject: () => ({ variable, direction: direction.value, held: [...held] }),
    occasion: () => ({ repeat: true }),
    onclose,
  });

  function toggleHeld(name) {
    if (!held.delete(name)) held.add(name);
    picker.value = "";
    const release = (one) => button(`${one} held ×`, () => toggleHeld(one), { class: "link" });
    fill(heldList, [...held].map(release));
    update();
  }

  form.prepend(h("div.row", direction, picker), heldList);
  return form;
}

// Kept, so that what was entered survives a look at another variable.
const unproposedEntries = new Map();

export function unproposedEntry(variable) {
  const make = (onclose) => unproposedForm(variable, onclose);
  if (!unproposedEntries.has(variable))
    unproposedEntries.set(variable, foldedForm("Record a perturbation of it", make));
  return unproposedEntries.get(variable);
}
