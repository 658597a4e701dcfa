// What a perturbation does to each variable, as the graph marks it: expected, or as it was read.

import { isPerturbation, state } from "store.js";
import { experimentName } from "words.js";

const MARK_OF_READING = { up: "↑", down: "↓", changed: "±", unchanged: "=" };

/** Of the perturbation that is pointed at or chosen, if any: a caption, and marks by name. */
export function shownResponse() {
  const shown = state.pointed ?? state.selection ?? state.chosen;
  if (!isPerturbation(shown)) return null;
  const { variable, direction, held, expected, readings } = shown;
  const marks = new Map([
    ...Object.entries(expected ?? readings).map(([name, reading]) => [
      name,
      { role: reading, text: MARK_OF_READING[reading] },
    ]),
    ...held.map((name) => [name, { role: "held", text: "held" }]),
    [variable, { role: "perturbed", text: direction === "up" ? "raised" : "lowered" }],
  ]);
  const used = Object.entries(MARK_OF_READING)
    .filter(([reading]) => [...marks.values()].some(({ role }) => role === reading))
    .map(([reading, mark]) => `${mark} ${reading}`);
  const none = expected ? "No change is expected." : "Inconclusive.";
  const key = used.length ? `${expected ? "Expected" : "Read"}: ${used.join(", ")}.` : none;
  return { marks, caption: `${experimentName(shown)}. ${key}` };
}
