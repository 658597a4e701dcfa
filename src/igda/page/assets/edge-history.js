// One edge's confidence by round, and each thing that moved it.

import { chart } from "chart.js";
import { button, folded, h } from "dom.js";
import { set } from "store.js";
import { capital, count, localTime, roundName, signed, stepName } from "words.js";

const REPLIES_IN_SIGHT = 3;
const MOMENT_NAMES = {
  guessed: "Judged",
  knowledge: "Settled by prior knowledge",
  data: "Measurements",
  told: "Result",
  noted: "Note added",
  withdrawn: "Result withdrawn",
};

function quotation({ call, text }) {
  const prompt = () => set({ tab: "traces", call });
  return h(
    "blockquote",
    {},
    h("p", {}, text.trim()),
    call && button(`Prompt and reply (call ${call})`, prompt, { class: "link" }),
  );
}

const lastKnown = (moments, end) =>
  moments.slice(0, end).findLast(({ confidence }) => confidence !== null)?.confidence;

function momentItem(moment, before) {
  const { kind, detail, confidence, results, reasoning, data } = moment;
  const moved = before !== undefined && signed(before) !== signed(confidence);
  const rest = reasoning.slice(REPLIES_IN_SIGHT);
  const causes = h(
    "ul",
    { class: "quiet" },
    results.map((text) => h("li", {}, `after: ${text}`)),
  );
  return h(
    "li",
    { class: moment.set_aside ? "moment aside" : "moment" },
    h(
      "div",
      { class: "row", title: localTime(moment.at) },
      h("strong", {}, MOMENT_NAMES[kind] ?? capital(stepName(kind))),
      h("span", { class: "quiet" }, roundName(moment.round)),
      confidence !== null &&
        h("span", { class: "confidence" }, moved && `${signed(before)} → `, signed(confidence)),
    ),
    detail && h("p", {}, detail),
    moment.set_aside &&
      h("p", { class: "attention" }, "Set aside, since a result that it rested on was corrected."),
    results.length > 0 &&
      (results.length > REPLIES_IN_SIGHT
        ? folded(`after ${count(results.length, "result")}`, causes)
        : causes),
    reasoning.slice(0, REPLIES_IN_SIGHT).map(quotation),
    rest.length > 0 && folded(`${rest.length} more`, rest.map(quotation)),
    data &&
      Object.keys(data).length > 0 &&
      folded("Details", h("pre", {}, JSON.stringify(data, null, 2))),
  );
}

export function edgeHistory({ history }) {
  const known = history.filter(({ confidence }) => confidence !== null);
  const byRound = new Map(known.map(({ round, confidence }) => [round, confidence]));
  const points = [...byRound].map(([round, value]) => ({ round, value }));
  const series = [
    {
      name: "confidence",
      style: "main",
      points: points.sort((one, other) => one.round - other.round),
    },
  ];
  const isTelling = (moment, i) =>
    moment.kind !== "updated" ||
    moment.detail ||
    signed(moment.confidence) !== signed(lastKnown(history, i) ?? null);
  const moments = history.filter(isTelling);
  return [
    points.length > 1 &&
      chart({
        title: "Confidence",
        series,
        ticks: [-100, 0, 100],
        format: signed,
        width: 360,
        height: 130,
      }),
    h("h2", {}, "History"),
    h(
      "ol",
      { class: "moments" },
      moments.map((moment, i) => momentItem(moment, lastKnown(moments, i))),
    ),
  ];
}
