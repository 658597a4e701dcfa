// One edge's confidence by round, and each thing that moved it.

import { chart } from "chart.js";
import { folded, h, link } from "dom.js";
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
    h("p", text.trim()),
    call && link(`Prompt and reply (call ${call})`, prompt),
  );
}

const lastKnown = (moments, end) =>
  moments.slice(0, end).findLast(({ confidence }) => confidence !== null)?.confidence;

function momentItem(moment, before) {
  const { kind, detail, confidence, results, reasoning, data } = moment;
  const moved = before !== undefined && signed(before) !== signed(confidence);
  const rest = reasoning.slice(REPLIES_IN_SIGHT);
  const items = results.map((text) => h("li", `after: ${text}`));
  const causes = items.length > 0 && h("ul.quiet", items);
  return h(
    moment.set_aside ? "li.moment.aside" : "li.moment",
    h(
      "div.row",
      { title: localTime(moment.at) },
      h("strong", MOMENT_NAMES[kind] ?? capital(stepName(kind))),
      h("span.quiet", roundName(moment.round)),
      confidence !== null &&
        h("span.confidence", moved && `${signed(before)} → `, signed(confidence)),
    ),
    detail && h("p", detail),
    moment.set_aside &&
      h("p.attention", "Set aside, since a result that it rested on was corrected."),
    items.length > REPLIES_IN_SIGHT
      ? folded(`after ${count(items.length, "result")}`, causes)
      : causes,
    reasoning.slice(0, REPLIES_IN_SIGHT).map(quotation),
    rest.length > 0 && folded(`${rest.length} more`, rest.map(quotation)),
    Object.keys(data ?? {}).length > 0 &&
      folded("Details", h("pre", JSON.stringify(data, null, 2))),
  );
}

export function edgeHistory({ history }) {
  const known = history.filter(({ confidence }) => confidence !== null);
  const points = [...new Map(known.map(({ round, confidence }) => [round, confidence]))]
    .map(([round, value]) => ({ round, value }))
    .sort((one, other) => one.round - other.round);
  const series = { name: "confidence", style: "main", points };
  const look = { ticks: [-100, 0, 100], format: signed, width: 360, height: 130 };
  const isTelling = (moment, i) =>
    moment.kind !== "updated" ||
    moment.detail ||
    signed(moment.confidence) !== signed(lastKnown(history, i) ?? null);
  const moments = history.filter(isTelling);
  const items = moments.map((moment, i) => momentItem(moment, lastKnown(moments, i)));
  return [
    points.length > 1 && chart("Confidence", [series], look),
    h("h2", "History"),
    h("ol.moments", items),
  ];
}
