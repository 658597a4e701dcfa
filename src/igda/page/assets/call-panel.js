// One model call in full.

import { edgeLink, resultTag } from "./answering.js";
import { button, h, loader } from "./dom.js";
import { source } from "./session.js";
import { state, watch } from "./store.js";
import { toast } from "./toast.js";
import { arrow, localTime, number, roundName, stepName } from "./words.js";

function passage(title, text, remark) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."), (error) => toast(error.message));
  const head = h("div", { class: "row spread" }, h("h2", {}, title), button("Copy", copy, { class: "link" }));
  return h("section", {}, head, h("pre", { tabindex: 0 }, text), remark);
}

function replyPassage({ text, value, finish }, i, all) {
  const reading = value === null ? "Unreadable" : `Read as ${JSON.stringify(value, null, 1)}`;
  const remark = h("p", { class: "quiet" }, reading, finish && finish !== "stop" && ` · ended by: ${finish}`);
  return passage(all.length > 1 ? `Reply ${i + 1} of ${all.length}` : "Reply", text, remark);
}

function drawCall(call) {
  const facts = {
    Step: `${roundName(call.round)}, ${stepName(call.node)}, try ${call.attempt}`,
    About: call.source && call.target ? edgeLink(call) : arrow(call),
    Model: `${call.model} ${Object.entries(call.parameters).map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(" ")}`,
    Tokens: `${number(call.input_tokens)} in, ${number(call.output_tokens)} out`,
    Time: `${call.seconds.toFixed(2)} s, on ${localTime(call.at)}`,
  };
  return [
    h("div", { class: "row" }, h("h2", { class: "subject" }, `Call ${call.id}`), resultTag(call.status)),
    h("dl", {}, Object.entries(facts).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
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
    load(() => call && source.get("call", { number: call }), (found) => (found ? drawCall(found) : hint));
  });
  return element;
}
