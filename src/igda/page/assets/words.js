// How numbers and the study's terms are written.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const arrow = ({ source, target }) => `${source ?? "any"} → ${target ?? "any"}`;
export const roundName = (round) => (round === 0 ? "First guess" : `Round ${round}`);
export const stepName = (node) => node.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export function signed(confidence) {
  if (confidence == null) return "none";
  const whole = Math.round(confidence);
  return whole > 0 ? `+${whole}` : String(whole).replace("-", "−");
}

export function localTime(stamp) {
  return new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
