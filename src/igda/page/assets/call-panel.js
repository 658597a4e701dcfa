// One model call in full.

import { edgeLink, resultTag } from "answering.js";
import { definitions, folded, h, link, loader } from "dom.js";
import { source } from "session.js";
import { state, watch } from "store.js";
import { toast } from "toast.js";
import { arrow, localTime, number, stepName, twoPlaces } from "words.js";

function passage(title, text, remark) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied."),
      (error) => toast(error.message),
    );
  const head = h("div.row.spread", h("h2", title), link("Copy", copy));
  return h("section", head, h("pre", { tabindex: 0 }, text), remark);
}

function reading(value) {
  if (value === null) return h("p.fault", "Unreadable");
  if (typeof value !== "object") return h("p.quiet", `Read as ${value}`);
  return folded("What it was read as", h("pre", JSON.stringify(value, null, 2)));
}

function replyPassage({ text, value, finish }, i, all) {
  const ending = finish && finish !== "stop" && h("p.fault", `Ended by: ${finish}`);
  const remark = [reading(value), ending];
  return passage(all.length > 1 ? `Reply ${i + 1} of ${all.length}` : "Reply", text, remark);
}

function drawCall(call) {
  const parameters = Object.entries(call.parameters).map(
    ([name, value]) => `${name}=${JSON.stringify(value)}`,
  );
  const facts = {
    Step: `Round ${call.round}, ${stepName(call.node)}, try ${call.attempt}`,
    About: call.source && call.target ? edgeLink(call) : arrow(call),
    Model: `${call.model} ${parameters.join(" ")}`,
    Tokens: `${number(call.input_tokens)} in, ${number(call.output_tokens)} out`,
    Time: `${twoPlaces(call.seconds)} s, on ${localTime(call.at)}`,
  };
  return [
    h("div.row", h("h2.subject", `Call ${call.id}`), resultTag(call.status)),
    definitions(facts),
    call.error && h("p.problem", call.error),
    passage("Prompt", call.prompt),
    call.replies.map(replyPassage),
  ];
}

export function callPanel() {
  const element = h("aside.call", { "aria-label": "Call" });
  const load = loader(element);
  const hint = h("p.empty", "Choose a call to read its prompt and replies.");
  const draw = (call) => (call ? drawCall(call) : hint);
  watch(["call"], () => load(state.call && source.get("call", { number: state.call }), draw));
  return element;
}
