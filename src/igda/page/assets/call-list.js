// The calls that pass the filter. They are fetched a page at a time, as the list is scrolled.

import { resultTag } from "answering.js";
import { button, dataCells, fill, h, table } from "dom.js";
import { source } from "session.js";
import { set, state, watch } from "store.js";
import { arrow, count, number, stepName, twoPlaces } from "words.js";

const CALL_COLUMNS = ["Call", "Round", "About", "Status", "Tokens", "Seconds"];

function callRow(call) {
  const cells = [
    call.id,
    call.round,
    [
      h("div", arrow(call), h("span.quiet", ` · ${stepName(call.node)}`)),
      h("div.quiet", call.gist),
    ],
    [resultTag(call.status), call.attempt > 1 && h("div.quiet", `try ${call.attempt}`)],
    `${number(call.input_tokens)} + ${number(call.output_tokens)}`,
    twoPlaces(call.seconds),
  ];
  const attributes = { tabindex: 0, "data-call": call.id, onfocus: () => set({ call: call.id }) };
  return h("tr", attributes, dataCells(cells));
}

function moveThroughCalls(event) {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!next) return;
  event.preventDefault();
  event.target[next]?.focus();
}

export function callList() {
  const grid = table(CALL_COLUMNS, [], { class: "calls", onkeydown: moveThroughCalls });
  const [rows] = grid.tBodies;
  const end = h("p.empty");
  const element = h("div.call-list", grid, end);
  let search = null;

  async function more() {
    const mine = search;
    if (mine.isLoading || state.tab !== "traces") return;
    mine.isLoading = true;
    fill(end, "Searching…");
    const page = await source
      .get("calls", { ...mine.filter, after: mine.after })
      .catch((error) => ({ error }));
    mine.isLoading = false;
    if (mine !== search) return;
    if (page.error) return fill(end, h("span.problem", page.error.message));
    rows.append(...page.calls.map(callRow));
    Object.assign(mine, { after: page.calls.at(-1)?.id ?? mine.after, hasMore: page.more });
    const total = rows.children.length;
    const tally = total ? count(total, "call") : "No model call matches.";
    fill(end, page.more ? button("Show more", more) : tally);
    mark();
  }

  function mark() {
    rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rows.querySelector(`[data-call="${state.call}"]`)?.setAttribute("aria-current", "true");
  }

  watch(["filter"], () => {
    search = { filter: state.filter, after: 0, hasMore: false };
    fill(rows);
    more();
  });
  watch(["tab", "pulse"], () => search.hasMore || more());
  watch(["call"], mark);
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && search.hasMore && more(), {
    root: element,
    rootMargin: "400px",
  }).observe(end);
  return element;
}
