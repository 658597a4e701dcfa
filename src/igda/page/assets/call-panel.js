// One model call in full.

import { edgeLink, resultTag } from "answering.js";
import { button, definitions, folded, h, loader } from "dom.js";
import { source } from "session.js";
import { state, watch } from "store.js";
import { toast } from "toast.js";
import { arrow, localTime, number, stepName } from "words.js";

function passage(title, text, remark) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied."),
      (error) => toast(error.message),
    );
  const head = h(
    "div",
    { class: "row spread" },
    h("h2", {}, title),
    button("Copy", copy, { class: "link" }),
  );
  return h("section", {}, head, h("pre", { tabindex: 0 }, text), remark);
}

function reading(value) {
  if (value === null) return h("p", { class: "fault" }, "Unreadable");
  if (typeof value !== "object") return h("p", { class: "quiet" }, `Read as ${value}`);
  return folded("What it was read as", h("pre", {}, JSON.stringify(value, null, 2)));
}

function replyPassage({ text, value, finish }, i, all) {
  const ending = finish && finish !== "stop" && h("p", { class: "fault" }, `Ended by: ${finish}`);
  const remark = [reading(value), ending];
  return passage(all.length > 1 ? `Reply ${i + 1} of ${all.length}` : "Reply", text, remark);
}

function drawCall(call) {
  const facts = {
    Step: `Round ${call.round}, ${stepName(call.node)}, try ${call.attempt}`,
    About: call.source && call.target ? edgeLink(call) : arrow(call),
    Model: `${call.model} ${Object.entries(call.parameters)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(" ")}`,
    Tokens: `${number(call.input_tokens)} in, ${number(call.output_tokens)} out`,
    Time: `${call.seconds.toFixed(2)} s, on ${localTime(call.at)}`,
  };
  return [
    h(
      "div",
      { class: "row" },
      h("h2", { class: "subject" }, `Call ${call.id}`),
      resultTag(call.status),
    ),
    definitions(facts),
    call.error && h("p", { class: "problem" }, call.error),
    passage("Prompt", call.prompt),
    call.replies.map(replyPassage),
  ];
}

export function callPanel() {
  const element = h("aside", { class: "call", "aria-label": "Call" });
  const load = loader(element);
  watch(["call"], () => {
    const { call } = state;
    const hint = h("p", { class: "empty" }, "Choose a call to read its prompt and replies.");
    load(
      () => call && source.get("call", { number: call }),
      (found) => (found ? drawCall(found) : hint),
    );
  });
  return element;
}
