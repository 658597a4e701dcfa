// What the page shows and what the user has chosen. Parts of the page watch the keys they draw.

export const state = {
  overview: null,
  pulse: null,
  offline: null,
  tab: "graph",
  view: "graph",
  past: null, // the frame of an earlier round, while that is replayed
  threshold: null, // null: the edges that the study predicts
  query: "",
  selection: null, // {variable} or {source, target}
  centre: null, // the variable whose neighbours are shown
  pointed: null, // an edge or a perturbation to emphasise, since its card is pointed at
  chosen: null, // a perturbation that stays on show, since its card was clicked
  filter: {},
  call: null,
};

const watchers = [];

export function set(patch) {
  const changed = Object.keys(patch).filter((key) => state[key] !== patch[key]);
  Object.assign(state, patch);
  for (const { keys, update } of watchers) {
    if (keys.some((key) => changed.includes(key))) update();
  }
}

export function watch(keys, update) {
  watchers.push({ keys, update });
  update();
}

export const selectEdge = ({ source, target }) =>
  set({ tab: "graph", selection: { source, target } });
export const selectVariable = (variable) => set({ selection: { variable }, centre: variable });
export const showCalls = (filter) => set({ tab: "traces", filter, call: null });
export const sameEdge = (one, other) =>
  one?.source === other.source && one?.target === other.target;
export const isPerturbation = (row) => Boolean(row?.direction);
export const bareExperiment = ({ source, target, variable, direction, held }) =>
  direction ? { variable, direction, held } : { source, target };
export const sameExperiment = (one, other) =>
  JSON.stringify(bareExperiment(one)) === JSON.stringify(bareExperiment(other));
