// The study's name, the tabs and the downloads.

import { button, fill, h } from "dom.js";
import { canChange, source } from "session.js";
import { set, state, watch } from "store.js";
import { downloadMenu } from "transfers.js";
import { capital, count, kindsOf, localTime, number, twoPlaces } from "words.js";

function headline(status) {
  const { variables, edges, perturbations, present, absent, expected, surprising } = status;
  const { hasPerturbations, hasTests } = kindsOf(status);
  const facts = [
    count(variables, "variable"),
    count(edges, "edge"),
    hasPerturbations && count(perturbations, "perturbation"),
    hasTests && `${number(present + absent)} tested`,
  ].filter(Boolean);
  if (expected) facts.push(`expected F1 ${twoPlaces(expected.f1.mean)}`);
  if (surprising.length) facts.push(`${number(surprising.length)} to repeat`);
  return facts.join(" · ");
}

export function header(tabs) {
  const facts = h("p.quiet");
  const mode = h("span.tag");
  const buttons = tabs.map((tab) => {
    const item = button(capital(tab), () => set({ tab }));
    watch(["tab"], () => item.setAttribute("aria-current", tab === state.tab));
    return item;
  });
  watch(["overview", "pulse"], () => {
    const { status, written } = state.overview;
    fill(facts, headline(status));
    fill(mode, source.live ? "Read-only file" : `Read-only report of ${localTime(written)}`);
    mode.hidden = canChange();
  });
  return h(
    "header",
    h("div.title", h("h1", { title: state.overview.domain }, state.overview.title), facts),
    h("nav", { "aria-label": "Sections" }, buttons),
    h("div.row.end", mode, source.live && downloadMenu()),
  );
}
