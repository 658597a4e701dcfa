// The model calls: by step on the left, filtered in the middle, and one in full on the right.

import { callList } from "call-list.js";
import { callPanel } from "call-panel.js";
import { button, fill, h, loader } from "dom.js";
import { variableNames } from "scene.js";
import { source } from "session.js";
import { set, state, watch } from "store.js";
import { capital, count, number, roundName, stepName } from "words.js";

const TYPING_MS = 250;

function narrow(patch) {
  const entries = Object.entries({ ...state.filter, ...patch });
  set({ filter: Object.fromEntries(entries.filter(([, value]) => value !== "")) });
}

function totalOf(steps) {
  const total = { calls: 0, input_tokens: 0, output_tokens: 0, seconds: 0, statuses: {} };
  for (const { statuses, ...step } of steps) {
    for (const name of ["calls", "input_tokens", "output_tokens", "seconds"])
      total[name] += step[name];
    for (const [status, calls] of Object.entries(statuses))
      total.statuses[status] = (total.statuses[status] ?? 0) + calls;
  }
  return total;
}

function stepButton({ round = "", node = "", calls, seconds, statuses, ...step }) {
  const faults = Object.entries(statuses)
    .filter(([status]) => status !== "ok")
    .map(([status, many]) => `${number(many)} ${status}`);
  const ofStep = round > 0 ? ` · ${stepName(node)}` : "";
  const content = [
    h("strong", round === "" ? "All rounds" : roundName(round) + ofStep),
    h("span.quiet", `${count(calls, "call")} · ${(seconds / calls).toFixed(1)} s each`),
    h("span.quiet", count(step.input_tokens + step.output_tokens, "token")),
    h("span.fault", faults.join(", ")),
  ];
  const isChosen = (state.filter.round ?? "") === round && (state.filter.node ?? "") === node;
  return button(content, () => narrow({ round, node }), { "aria-current": String(isChosen) });
}

function choice(field, everything) {
  const select = h("select", {
    "aria-label": capital(field),
    onchange: () => narrow({ [field]: select.value }),
  });
  let listed;
  const offer = (offered) => {
    const chosen = state.filter[field] ?? "";
    const values = [...new Set(["", ...offered, chosen])];
    const option = (value) => h("option", { value }, value || everything);
    // Rebuilding an open list would close it.
    if (listed !== (listed = values.join("\n"))) fill(select, values.map(option));
    select.value = chosen;
  };
  return { select, offer };
}

function filterBar() {
  const status = choice("status", "Any status");
  const cause = choice("source", "Any cause");
  const effect = choice("target", "Any effect");
  let typing;
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => narrow({ search: text.value }), TYPING_MS);
  };
  const text = h("input", {
    type: "search",
    placeholder: "Search text",
    "aria-label": "Search the calls",
    oninput,
  });
  const clear = button("Clear", () => set({ filter: {} }));
  const update = (statuses) => {
    status.offer(statuses);
    for (const end of [cause, effect]) end.offer(variableNames());
    if (document.activeElement !== text) text.value = state.filter.search ?? "";
    clear.disabled = !Object.keys(state.filter).length;
  };
  const element = h("div.toolbar.row", text, status.select, cause.select, effect.select, clear);
  return { element, update };
}

export function tracesTab() {
  const steps = h("nav.steps", { "aria-label": "Steps" });
  const remark = h("p.attention");
  const filters = filterBar();
  const load = loader(steps);

  function drawSteps(all) {
    const total = totalOf(all);
    const kept = state.overview.callsKept ?? total.calls;
    const cut = `To stay small, this report holds ${number(kept)} of ${count(total.calls, "call")}: failures first, then the earliest. The study file has them all.`;
    fill(
      remark,
      kept < total.calls && cut,
      !all.length &&
        `This study has called no language model. Its judge is ${state.overview.status.judge}.`,
    );
    filters.update(Object.keys(total.statuses));
    const buttons = all.length ? [total, ...all].map(stepButton) : [];
    if (steps.contains(document.activeElement))
      queueMicrotask(() => steps.querySelector("[aria-current=true]")?.focus());
    return buttons;
  }

  watch(
    ["tab", "pulse", "filter"],
    () => state.tab === "traces" && load(source.get("steps"), drawSteps),
  );
  return h(
    "div.traces-tab",
    steps,
    h("div.stage", filters.element, remark, callList()),
    callPanel(),
  );
}
