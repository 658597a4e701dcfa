// How far the study has come, how good its judge is, and what it has spent.

import { chart, ticksTo } from "chart.js";
import { definitions, h, loader, table } from "dom.js";
import { source } from "session.js";
import { state, watch } from "store.js";
import { count, kindsOf, number, percent, roundName, twoPlaces } from "words.js";

const SHARE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const between = ({ low, high }) => `${twoPlaces(low)} to ${twoPlaces(high)}`;
const share = (part, whole) => (whole ? part / whole : undefined);
const tile = (label, value, remark) =>
  h("div.tile.card", h("h3", label), h("b", value), h("p.quiet", remark));

const fallibleTile = ({ error_rate, f1, missed, false: wrong }) =>
  tile(
    `If ${percent(error_rate)} of tests are wrong`,
    `F1 ${twoPlaces(f1)}`,
    `${wrong.toFixed(1)} false and ${missed.toFixed(1)} missed edges. ` +
      "The other figures take every edge test as right.",
  );

function focusTiles({ variables, causes, expected, expected_direct }) {
  const part = (label, { f1 }, remark) =>
    tile(label, twoPlaces(f1.mean), `90% interval ${between(f1)}; ${remark}`);
  return [
    part("Focus: expected F1", expected_direct, `the causes of ${variables.join(", ")}`),
    part("With their causes", expected, `likely causes: ${causes.join(", ") || "none"}`),
  ];
}

const spendingTile = ({ budget, spent, left, round }) =>
  tile(
    "Spent",
    number(spent),
    (budget === null ? "" : `of ${number(budget)}, with ${number(left)} left; `) +
      `the open experiments cost ${number(round)}`,
  );

function tiles(status, rounds) {
  const { round, score } = rounds.findLast((row) => row.score) ?? {};
  const { expected, judge_record: record, usage, next_round: next } = status;
  const [right, said] = [record.right_yes + record.right_no, record.said_yes + record.said_no];
  const { hasPerturbations, hasTests } = kindsOf(status);
  const cost = status.cost === null ? "" : `; cost ${twoPlaces(status.cost)}`;
  return [
    expected &&
      tile("Expected F1", twoPlaces(expected.f1.mean), `90% interval ${between(expected.f1)}`),
    status.if_fallible && fallibleTile(status.if_fallible),
    status.focus && focusTiles(status.focus),
    status.spending && spendingTile(status.spending),
    score &&
      tile(
        `Real F1, round ${round}`,
        twoPlaces(score.f1),
        `precision ${twoPlaces(score.precision)}, recall ${twoPlaces(score.recall)}`,
      ),
    hasPerturbations &&
      tile(
        "Perturbations",
        number(status.perturbations),
        `${number(status.perturbed)} of ${number(status.variables)} variables perturbed`,
      ),
    status.unresolved.length > 0 &&
      tile(
        "Cannot be known",
        count(status.unresolved.length, "edge"),
        "with the experiments allowed; listed beside the graph",
      ),
    hasTests &&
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

/** `pick` gives a round's number or interval, if it has one. */
function series(name, style, rows, pick) {
  const points = rows.flatMap((row) => {
    const value = pick(row);
    if (value == null) return [];
    return { round: row.round, ...value, value: value.mean ?? value };
  });
  return { name, style, points };
}

function charts(rounds, spent) {
  const line = (name, style, pick) => series(name, style, rounds, pick);
  const ofShares = (title, format, ...all) => chart(title, all, { ticks: SHARE_TICKS, format });
  const ofCounts = (title, ...all) => {
    const highs = all.flatMap(({ points }) => points.map((point) => point.high ?? point.value));
    const [ticks, lastRound] = [ticksTo(Math.max(0, ...highs)), rounds.at(-1)?.round];
    return chart(title, all, { ticks, lastRound, format: (value) => number(Math.round(value)) });
  };
  return [
    ofShares(
      rounds.some((row) => row.expected) ? "F1" : "F1 against the known graph",
      twoPlaces,
      line("expected, with 90% interval", "main", (row) => row.expected?.f1),
      line("real", "other", (row) => row.score?.f1),
    ),
    ofCounts(
      "Mistakes expected to remain",
      line("missed edges", "main", (row) => row.expected?.missed),
      line("false edges", "other", (row) => row.expected?.false),
    ),
    ofShares(
      "How often the judge was right, so far",
      percent,
      line("when it said yes", "main", ({ judge_record: r }) => share(r.right_yes, r.said_yes)),
      line("when it said no", "other", ({ judge_record: r }) => share(r.right_no, r.said_no)),
    ),
    ofCounts("Model calls", { ...series("calls", "main", spent, (row) => row.calls), bars: true }),
  ];
}

function byRound(rounds, spent) {
  const { hasPerturbations, hasTests } = kindsOf(state.overview.status);
  const columns = {
    Round: (row) => roundName(row.round),
    Perturbations: (row) => hasPerturbations && number(row.perturbations),
    Tested: (row) => hasTests && number(row.present + row.absent),
    Edges: (row) => number(row.edges),
    "Expected F1": (row) =>
      row.expected && `${twoPlaces(row.expected.f1.mean)} (${between(row.expected.f1)})`,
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

function aboutStudy({ status, domain, warning, why_under_half }) {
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
    Graph:
      status.edges_under_half > 0 &&
      `${number(status.edges_under_half)} of its edges are under 50% likely. ${why_under_half}`,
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
    h("div.tiles", tiles(state.overview.status, rounds)),
    h("div.charts", charts(rounds, spent)),
    aboutStudy(state.overview),
    isThinned && h("p.quiet", "This study is long, so only evenly spaced rounds are shown."),
    rounds.length > 0 && h("div.card", byRound(rounds, spent)),
  ];
}

export function progressTab() {
  const element = h("div.progress-tab");
  const load = loader(element);
  watch(["tab", "overview"], () => {
    if (state.tab === "progress")
      load(Promise.all([source.get("progress"), source.get("steps")]), drawProgress);
  });
  return element;
}
