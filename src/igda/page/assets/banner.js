// The strip under the header: model calls in progress, and work that was left unfinished.

import { button, fill, h } from "dom.js";
import { canChange, change } from "session.js";
import { showCalls, state, watch } from "store.js";
import { capital, number } from "words.js";

const strip = (kind, ...content) => h(`div.strip.${kind}`, content);

function working({ step, done, total }) {
  const text = step
    ? `${capital(step)}: ${number(done)} of ${number(total ?? done)} prompts`
    : "Updating…";
  const bar = h("progress", { max: total, value: total && done, "aria-label": "Model calls" });
  return strip("working", h("span", text), bar);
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
    const { due } = state.overview.status;
    if (state.offline) return fill(element, strip("problem", state.offline));
    fill(
      element,
      activity?.busy ? working(activity) : due && unfinished(due, activity),
      activity?.notices.map((notice) => strip("attention", notice)),
    );
  });
  return element;
}
