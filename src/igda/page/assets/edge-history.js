// One edge round by round, and each thing that moved it.

import { chart } from "chart.js";
import { folded, h, link } from "dom.js";
import { set } from "store.js";
import {
  capital,
  count,
  localTime,
  onScale,
  points,
  roundName,
  scaleName,
  stepName,
} from "words.js";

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

function resultList(results) {
  const items = results.map((text) => h("li", text));
  if (items.length > REPLIES_IN_SIGHT)
    return folded(count(items.length, "result"), h("ul.quiet", items));
  return items.length > 0 && h("ul.quiet", items);
}

const causeItem = ({ change, text, results }) =>
  h("div.cause", h("p", h("b", points(change)), ` from ${text}`), resultList(results));

function momentItem(moment, before) {
  const { kind, detail, confidence, results, causes, reasoning, data } = moment;
  const moved = before !== undefined && onScale(before) !== onScale(confidence);
  const rest = reasoning.slice(REPLIES_IN_SIGHT);
  const cited = results.filter((text) => !causes.some((cause) => cause.results.includes(text)));
  return h(
    moment.set_aside ? "li.moment.aside" : "li.moment",
    h(
      "div.row",
      { title: localTime(moment.at) },
      h("strong", MOMENT_NAMES[kind] ?? capital(stepName(kind))),
      h("span.quiet", roundName(moment.round)),
      confidence !== null &&
        h("span.confidence", moved && `${onScale(before)} → `, onScale(confidence)),
    ),
    detail && h("p", detail),
    moment.set_aside &&
      h("p.attention", "Set aside, since a result that it rested on was corrected."),
    resultList(cited.map((text) => `after: ${text}`)),
    causes.map(causeItem),
    reasoning.slice(0, REPLIES_IN_SIGHT).map(quotation),
    rest.length > 0 && folded(`${rest.length} more`, rest.map(quotation)),
    Object.keys(data ?? {}).length > 0 &&
      folded("Details", h("pre", JSON.stringify(data, null, 2))),
  );
}

export function edgeHistory({ history }) {
  const known = history.filter(({ confidence }) => confidence !== null);
  const ends = [...new Map(known.map(({ round, confidence }) => [round, confidence]))]
    .map(([round, value]) => ({ round, value }))
    .sort((one, other) => one.round - other.round);
  const series = { name: scaleName(), style: "main", points: ends };
  const look = { ticks: [-100, 0, 100], format: onScale, width: 360, height: 130 };
  const isTelling = (moment, i) =>
    moment.kind !== "updated" ||
    moment.detail ||
    moment.causes.length > 0 ||
    onScale(moment.confidence) !== onScale(lastKnown(history, i) ?? null);
  const moments = history.filter(isTelling);
  const items = moments.map((moment, i) => momentItem(moment, lastKnown(moments, i)));
  return [
    ends.length > 1 && chart(scaleName(), [series], look),
    h("h2", "History"),
    h("ol.moments", items),
  ];
}
