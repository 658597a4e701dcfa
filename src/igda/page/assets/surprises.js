// The results that are worth repeating, and the rate at which results are taken to be wrong.

import { edgeLink, experimentItem } from "answering.js";
import { button, fill, folded, h, reconcile } from "dom.js";
import { repeatEntry } from "results.js";
import { canChange, change } from "session.js";
import { isPerturbation, state, watch } from "store.js";
import { toast } from "toast.js";
import { capital, experimentName, kindsOf, number, percent } from "words.js";

function surpriseItem({ experiment, finding }) {
  const name = isPerturbation(experiment)
    ? h("span.perturbation-name", experimentName(experiment))
    : edgeLink(experiment);
  const text = `${isPerturbation(experiment) ? finding : capital(finding)}.`;
  const latest = state.overview.results.findLast(
    (result) => experimentName(result) === experimentName(experiment),
  );
  return experimentItem(
    latest ?? experiment,
    { class: "surprise" },
    h("div.row", name),
    h("p.quiet", text),
    canChange() && repeatEntry(experiment),
  );
}

export function surprises() {
  const heading = h("h2");
  const list = h("ul");
  const advice = h("p.quiet", "These may be wrong. A repeat counts beside the earlier result.");
  const section = h("section.surprises", heading, advice, list);
  watch(["overview"], () => {
    const { surprising } = state.overview.status;
    fill(heading, `Worth repeating (${number(surprising.length)})`);
    reconcile(list, surprising, ({ name, finding }) => [name, finding], surpriseItem);
    section.hidden = !list.firstChild;
  });
  return section;
}

function errorRateForm() {
  const range = { min: 0, max: 49, step: "any", required: true };
  const input = h("input", { type: "number", "aria-label": "Error rate in percent", ...range });

  async function save() {
    if (input.reportValidity() && (await change("error-rate", { rate: input.valueAsNumber / 100 })))
      toast(`The error rate is set to ${input.value}%.`);
  }

  return h("div.row", input, "%", button("Weigh all edge tests by it", save));
}

export function errorRate() {
  const summary = h("span");
  const advice = h("p.quiet", "The chance that the result of an edge test is wrong.");
  const section = h("section.error-rate", folded(summary, [advice, errorRateForm()]));
  watch(["overview", "pulse"], () => {
    const { status } = state.overview;
    const isRaised = status.error_rate > status.stated_error_rate;
    fill(summary, `Error rate: ${percent(status.error_rate)}`, isRaised && ", as repeats disagree");
    section.hidden = !canChange() || !kindsOf(status).hasTests;
  });
  return section;
}
