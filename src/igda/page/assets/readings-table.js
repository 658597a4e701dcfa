// A row of choices for each variable that can be read. No row starts with a choice of its own.

import { h, hasModifier } from "dom.js";

export const NOT_READ = "not read";
export const READING_OF_KEY = new Map([
  ["u", "up"],
  ["d", "down"],
  ["c", "changed"],
  ["s", "unchanged"],
  ["x", NOT_READ],
]);
const CHOICES = [...READING_OF_KEY.values()];
const ROWS_WITHOUT_SEARCH = 8;
let groupsMade = 0;

function readingRow(name, choose) {
  const group = `reading-${groupsMade++}`;
  const radio = (reading) =>
    h("input", { type: "radio", name: group, value: reading, onclick: () => choose(reading) });
  const cell = (reading) => h("label", { "aria-label": reading, title: reading }, radio(reading));
  return h(
    "div.reading-row",
    { role: "radiogroup", "aria-label": name },
    h("span", name),
    CHOICES.map(cell),
  );
}

/** `onchoose` gets a name and its reading. `show` gets a map of them, and hides the other rows. */
export function readingsTable(names, onchoose) {
  const rows = new Map(names.map((name) => [name, readingRow(name, (as) => onchoose(name, as))]));
  const search = h("input", {
    type: "search",
    placeholder: "Go to a variable",
    "aria-label": "Go to a variable",
    hidden: names.length <= ROWS_WITHOUT_SEARCH,
    oninput: () => show(shown),
    onkeydown: (event) => event.key === "Enter" && focusOn(bestMatch()),
  });
  let shown = new Map();

  const query = () => search.value.trim().toLowerCase();
  const inSight = () => names.filter((name) => !rows.get(name).hidden);
  const bestMatch = () => inSight().find((name) => name.toLowerCase() === query()) ?? inSight()[0];

  function focusOn(name) {
    const row = rows.get(name);
    (row?.querySelector(":checked") ?? row?.querySelector("input"))?.focus();
  }

  function show(readings) {
    shown = readings;
    for (const [name, row] of rows) {
      row.hidden = !readings.has(name) || !name.toLowerCase().includes(query());
      row.dataset.reading = readings.get(name) ?? "";
      for (const radio of row.querySelectorAll("input"))
        radio.checked = radio.value === readings.get(name);
    }
  }

  function onkey(name, event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const reading = READING_OF_KEY.get(event.key);
    if (hasModifier(event) || !(step || reading)) return;
    event.preventDefault();
    if (reading && event.repeat) return;
    if (reading) onchoose(name, reading);
    if (reading && query()) {
      search.value = "";
      show(shown);
      search.focus();
    } else focusOn(inSight()[inSight().indexOf(name) + (step ?? 1)]);
  }

  for (const [name, row] of rows) row.addEventListener("keydown", (event) => onkey(name, event));
  const headings = CHOICES.map((reading) => h("span", reading));
  const head = h("div.reading-row.headings", { "aria-hidden": "true" }, h("span"), headings);
  return { element: [search, h("div.reading-rows", head, [...rows.values()])], show };
}
