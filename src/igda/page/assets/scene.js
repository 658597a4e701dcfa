// Which variables and edges are on show, given the round, the threshold and the search.

import { isPerturbation, state } from "store.js";

const KIND_OF_STANDING = { confirmed: "confirmed", required: "confirmed", predicted: "predicted" };

export const shownFrame = () => state.past ?? state.overview.frame;
export const isInGraph = (standing) => standing in KIND_OF_STANDING;
export const isRuledOut = (standing) => ["refuted", "forbidden"].includes(standing);
export const descriptionOf = (name) =>
  state.overview.variables.find((variable) => variable.name === name).description;
export const variableNames = () => state.overview.variables.map(({ name }) => name);
export const shownNames = () => variableNames().slice(0, shownFrame().size);

export const hasSigns = () => Boolean(state.overview.frame.signs);

/** Its `sign` is null in a study that has none. A past round's are not recorded, so are unknown. */
export function pairAt(cell, { size, confidences, standings, signs } = shownFrame()) {
  const { variables } = state.overview;
  return {
    source: variables[Math.floor(cell / size)].name,
    target: variables[cell % size].name,
    confidence: confidences[cell],
    standing: standings[cell] ?? "untested",
    sign: hasSigns() ? (signs?.[cell] ?? 0) : null,
  };
}

export function cellFinder() {
  const index = new Map(shownNames().map((name, i) => [name, i]));
  return ({ source, target }) => index.get(source) * index.size + index.get(target);
}

/** A map of cell to edge. Its `kind` says how to draw it, and `fresh` that the round tested it. */
export function shownEdges() {
  const { confidences, standings, tested } = shownFrame();
  const { threshold } = state;
  const cellOf = cellFinder();
  const edges = new Map();
  const show = (cell, marks) => edges.set(cell, { ...pairAt(cell), ...edges.get(cell), ...marks });
  confidences.forEach((confidence, cell) => {
    const kind = KIND_OF_STANDING[standings[cell]];
    const isOpen = !isRuledOut(standings[cell]);
    const reaches =
      threshold === null ? kind : isOpen && confidence !== null && confidence >= threshold;
    if (reaches) show(cell, { kind: kind ?? "possible" });
  });
  for (const result of tested.filter((row) => !isPerturbation(row))) {
    if (result.result === "absent") show(cellOf(result), { kind: "refuted", badge: "×" });
    else if (edges.has(cellOf(result))) show(cellOf(result), { fresh: true });
  }
  if (!state.past) {
    for (const [i, row] of state.overview.experiments.entries()) {
      if (!isPerturbation(row)) show(cellOf(row), { kind: "proposed", badge: String(i + 1) });
    }
  }
  return edges;
}

/** The variables that the search finds, with the best first. */
export function foundNames() {
  const query = state.query.trim().toLowerCase();
  if (!query) return [];
  const tests = [
    ({ name }) => name.toLowerCase() === query,
    ({ name }) => name.toLowerCase().includes(query),
    ({ description }) => description.toLowerCase().includes(query),
  ];
  const variables = state.overview.variables.slice(0, shownFrame().size);
  return [...new Set(tests.flatMap((test) => variables.filter(test).map(({ name }) => name)))];
}
