// How far the study has come, how good its judge is, and what it has spent.

import { chart, ticksTo } from "chart.js";
import { definitions, h, loader, table } from "dom.js";
import { source } from "session.js";
import { state, watch } from "store.js";
import { count, number, percent, roundName } from "words.js";

const SHARE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const twoPlaces = (value) => value.toFixed(2);
const between = ({ low, high }, places) => `${low.toFixed(places)} to ${high.toFixed(places)}`;
const share = (part, whole) => (whole ? part / whole : undefined);
const tile = (label, value, remark) =>
  h(
    "div",
    { class: "tile" },
    h("h3", {}, label),
    h("b", {}, value),
    h("p", { class: "quiet" }, remark),
  );

function tiles(status, { round, score } = {}) {
  const { expected, judge_record: record, usage, next_round: next } = status;
  const [right, said] = [record.right_yes + record.right_no, record.said_yes + record.said_no];
  const cost = status.cost === null ? "" : `; cost ${twoPlaces(status.cost)}`;
  return [
    expected &&
      tile("Expected F1", twoPlaces(expected.f1.mean), `90% interval ${between(expected.f1, 2)}`),
    score &&
      tile(
        `Real F1, round ${round}`,
        twoPlaces(score.f1),
        `precision ${twoPlaces(score.precision)}, recall ${twoPlaces(score.recall)}`,
      ),
    tile(
      "Pairs tested",
      number(status.present + status.absent),
      `of ${number(status.pairs)}: ${number(status.present)} present, ${number(status.absent)} absent`,
    ),
    said > 0 &&
      tile(
        "Judge was right",
        percent(right / said),
        `${record.right_yes} of ${record.said_yes} yeses, ${record.right_no} of ${record.said_no} noes`,
      ),
    next &&
      tile(
        "This round should add",
        `${next.f1_gain.toFixed(3)} F1`,
        `and confirm about ${next.edges_found.toFixed(1)} edges`,
      ),
    tile(
      "Model calls",
      number(usage.calls),
      `${number(usage.failures)} failed; ${count(usage.input_tokens + usage.output_tokens, "token")}${cost}`,
    ),
  ];
}

function charts(rounds, spent) {
  const series = (name, style, pick, rows = rounds) => {
    const points = rows.map((row) => ({ round: row.round, ...pick(row) }));
    return { name, style, points: points.filter((point) => point.value !== undefined) };
  };
  const interval = (of) => ({ ...of, value: of?.mean });
  const counted = (title, ...all) => {
    const most = Math.max(
      0,
      ...all.flatMap(({ points }) => points.map((point) => point.high ?? point.value)),
    );
    return chart({
      title,
      series: all,
      lastRound: rounds.at(-1)?.round,
      ticks: ticksTo(most),
      format: (value) => number(Math.round(value)),
    });
  };
  const f1 = [
    series("expected, with 90% interval", "main", (row) => interval(row.expected?.f1)),
    series("real", "other", (row) => ({ value: row.score?.f1 })),
  ];
  const judge = [
    series("when it said yes", "main", ({ judge_record: r }) => ({
      value: share(r.right_yes, r.said_yes),
    })),
    series("when it said no", "other", ({ judge_record: r }) => ({
      value: share(r.right_no, r.said_no),
    })),
  ];
  return [
    chart({
      title: `F1${f1[0].points.length ? "" : " against the known graph"}`,
      series: f1,
      ticks: SHARE_TICKS,
      format: twoPlaces,
    }),
    counted(
      "Mistakes expected to remain",
      series("missed edges", "main", (row) => interval(row.expected?.missed)),
      series("false edges", "other", (row) => interval(row.expected?.false)),
    ),
    chart({
      title: "How often the judge was right, so far",
      series: judge,
      ticks: SHARE_TICKS,
      format: percent,
    }),
    counted("Model calls", {
      ...series("calls", "main", (row) => ({ value: row.calls }), spent),
      bars: true,
    }),
  ];
}

function byRound(rounds, spent) {
  const columns = {
    Round: (row) => roundName(row.round),
    Tested: (row) => number(row.present + row.absent),
    Edges: (row) => number(row.edges),
    "Expected F1": (row) =>
      row.expected && `${twoPlaces(row.expected.f1.mean)} (${between(row.expected.f1, 2)})`,
    "Real F1": (row) => row.score && twoPlaces(row.score.f1),
    SHD: (row) => row.score && number(row.score.shd),
    Calls: (row) => spent.find(({ round }) => round === row.round)?.calls.toLocaleString("en"),
  };
  const used = Object.entries(columns).filter(([, cell]) => rounds.some(cell));
  return table(
    used.map(([name]) => name),
    rounds.map((row) => used.map(([, cell]) => cell(row))),
    { class: "numbers" },
  );
}

function aboutStudy({ status, domain, warning }) {
  const cycles = status.cycles.map(
    (group) => `among ${group.length > 8 ? count(group.length, "variable") : group.join(", ")}`,
  );
  const facts = {
    Domain: domain,
    Method: status.expected
      ? status.method
      : `${status.method}. Only the method calibrated has an expected F1.`,
    Judge: status.judge,
    Caution: warning,
    Cycles: cycles.join("; "),
    Unjudged: status.unjudged && `The judge gave no answer for ${count(status.unjudged, "pair")}.`,
  };
  return definitions(facts, { class: "card" });
}

function drawProgress([rounds, steps]) {
  const spent = [...Map.groupBy(steps, (step) => step.round)].map(([round, some]) => ({
    round,
    calls: some.reduce((sum, step) => sum + step.calls, 0),
  }));
  const isThinned = rounds.length > 0 && rounds.length <= rounds.at(-1).round;
  return [
    h(
      "div",
      { class: "tiles" },
      tiles(
        state.overview.status,
        rounds.findLast((row) => row.score),
      ),
    ),
    h("div", { class: "charts" }, charts(rounds, spent)),
    aboutStudy(state.overview),
    isThinned &&
      h("p", { class: "quiet" }, "This study is long, so only evenly spaced rounds are shown."),
    rounds.length > 0 && h("div", { class: "card" }, byRound(rounds, spent)),
  ];
}

export function progressTab() {
  const element = h("div", { class: "progress-tab" });
  const load = loader(element);
  watch(["tab", "overview"], () => {
    if (state.tab === "progress")
      load(() => Promise.all([source.get("progress"), source.get("steps")]), drawProgress);
  });
  return element;
}
