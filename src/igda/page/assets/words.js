// How numbers and the study's terms are written.

import { state } from "store.js";

export const WAYS = { down: "lower", up: "raise" };
/** By sign. A study in which no edge has a sign draws plain arrows. */
export const SIGNS = new Map([
  [1, { name: "activates", head: "→" }],
  [-1, { name: "inhibits", head: "⊣" }],
  [0, { name: "sign unknown", head: "─◇" }],
]);

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const twoPlaces = (value) => value.toFixed(2);
export const arrow = ({ source, target }) => `${source ?? "any"} → ${target ?? "any"}`;
export const signedArrow = ({ source, target, sign }) =>
  `${source} ${SIGNS.get(sign ?? 1).head} ${target}`;
export const pairSummary = (pair) =>
  `${signedArrow(pair)}: ${pair.standing}, ${likelihood(pair.confidence)}`;
export const roundName = (round) => (round === 0 ? "First guess" : `Round ${round}`);
export const stepName = (node) => node.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function experimentName(row) {
  if (!row.direction) return arrow(row);
  const held = new Intl.ListFormat("en-GB").format(row.held);
  return `${capital(WAYS[row.direction])} ${row.variable}${held && `, with ${held} held`}`;
}

export function readingsTally(readings, unread) {
  const still = readings.filter((reading) => reading === "unchanged").length;
  return `${readings.length - still} moved, ${still} unchanged, ${unread} not read`;
}

/** Which of the two kinds of experiment a study has done, or proposes. */
export const kindsOf = ({ experiments, perturbations, present, absent }) => ({
  hasPerturbations: perturbations > 0 || experiments === "perturbation",
  hasTests: present + absent > 0 || experiments === "edge",
});

/** Keeps both ends, since related names often differ only at the last. */
export function shortened(text, most) {
  const tail = Math.floor(most / 3);
  return text.length > most ? `${text.slice(0, most - tail - 1)}…${text.slice(-tail)}` : text;
}

/** Rounding makes nothing 0% or 100%. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** The data holds confidences from -100 to 100. The study's scale says how people read them. */
export const inProbabilities = () => state.overview.status.scale === "probability";
export const scaleName = () => capital(state.overview.status.scale);

export function onScale(confidence) {
  if (confidence == null) return "none";
  return inProbabilities() ? percent((confidence + 100) / 200) : signed(confidence);
}

export const likelihood = (confidence) =>
  inProbabilities() && confidence !== null
    ? `${onScale(confidence)} likely`
    : `at ${state.overview.status.scale} ${onScale(confidence)}`;

export const points = (change) =>
  inProbabilities() ? `${signed(100 * change)} points` : signed(200 * change);

function signed(confidence) {
  const whole = Math.round(confidence);
  return whole > 0 ? `+${whole}` : String(whole).replace("-", "−");
}

export function localTime(stamp) {
  return new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
