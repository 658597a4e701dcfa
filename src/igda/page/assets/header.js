// The study's name, the tabs and the downloads.

import { button, fill, h } from "dom.js";
import { canChange, source } from "session.js";
import { set, state, watch } from "store.js";
import { downloadMenu } from "transfers.js";
import { capital, count, localTime, number } from "words.js";

function headline({ variables, edges, present, absent, expected }) {
  const facts = [
    count(variables, "variable"),
    count(edges, "edge"),
    `${number(present + absent)} tested`,
  ];
  return [...facts, ...(expected ? [`expected F1 ${expected.f1.mean.toFixed(2)}`] : [])].join(
    " · ",
  );
}

export function header(tabs) {
  const facts = h("p", { class: "quiet" });
  const mode = h("span", { class: "pill" });
  const buttons = tabs.map((tab) => button(capital(tab), () => set({ tab })));
  watch(["tab"], () =>
    buttons.forEach((item, i) => item.setAttribute("aria-current", tabs[i] === state.tab)),
  );
  watch(["overview", "pulse"], () => {
    fill(facts, headline(state.overview.status));
    fill(
      mode,
      source.live ? "Read-only file" : `Read-only report of ${localTime(state.overview.written)}`,
    );
    mode.hidden = canChange();
  });
  return h(
    "header",
    {},
    h(
      "div",
      { class: "title" },
      h("h1", { title: state.overview.domain }, state.overview.title),
      facts,
    ),
    h("nav", { "aria-label": "Sections" }, buttons),
    h("div", { class: "row end" }, mode, source.live && downloadMenu()),
  );
}
