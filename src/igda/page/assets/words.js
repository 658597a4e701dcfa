// How numbers and the study's terms are written.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const twoPlaces = (value) => value.toFixed(2);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const arrow = ({ source, target }) => `${source ?? "any"} → ${target ?? "any"}`;
export const pairSummary = (pair) =>
  `${arrow(pair)}: ${pair.standing}, confidence ${signed(pair.confidence)}`;
export const roundName = (round) => (round === 0 ? "First guess" : `Round ${round}`);
export const stepName = (node) => node.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Keeps both ends, since related names often differ only at the last. */
export function shortened(text, most) {
  const tail = Math.floor(most / 3);
  return text.length > most ? `${text.slice(0, most - tail - 1)}…${text.slice(-tail)}` : text;
}

export function signed(confidence) {
  if (confidence == null) return "none";
  const whole = Math.round(confidence);
  return whole > 0 ? `+${whole}` : String(whole).replace("-", "−");
}

export function localTime(stamp) {
  return new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
