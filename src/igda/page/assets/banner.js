// The strip under the header: work in progress or left unfinished, and warnings.

import { button, fill, h } from "dom.js";
import { canChange, change } from "session.js";
import { showCalls, state, watch } from "store.js";
import { capital, number } from "words.js";

const strip = (kind, ...content) => h(`div.strip.${kind}`, content);

function working({ busy, step, done, total, counts_prompts }) {
  const isCounting = busy && step;
  const name = isCounting ? step : state.overview.weighing ? "weighing the readings" : "updating";
  const tally = `: ${number(done)} of ${number(total ?? done)} prompts`;
  const text = capital(name) + (isCounting && counts_prompts ? tally : "…");
  const extent = isCounting && total && { max: total, value: done };
  return strip("working", h("span", text), h("progress", { ...extent, "aria-label": name }));
}

function unfinished(due, { failure, estimate } = {}) {
  const step = { first_guess: "first guess", select: "choice of experiments" }[due] ?? "update";
  const label = estimate ? "Approve and go on" : failure ? "Try again" : "Finish it";
  return strip(
    failure && !estimate ? "problem" : "attention",
    h("span", h("strong", `The ${step} is not finished. `), "All results are saved. ", failure),
    state.overview.status.usage.failures > 0 &&
      button("See failed calls", () => showCalls({ status: "failed" })),
    canChange() &&
      button(label, () => change("advance", { approved: estimate }), { class: "primary" }),
  );
}

export function banner() {
  const element = h("div.banner", { role: "status" });
  watch(["overview", "pulse", "offline"], () => {
    const { activity } = state.pulse ?? {};
    const { due, warning } = state.overview.status;
    const isWorking = activity?.busy || state.overview.weighing;
    const notices = new Set([warning, ...(activity?.notices ?? [])]);
    if (state.offline) return fill(element, strip("problem", state.offline));
    fill(
      element,
      isWorking ? working(activity) : due && unfinished(due, activity),
      [...notices].map((notice) => notice && strip("attention", notice)),
    );
  });
  return element;
}
