"""A sweep in a few tables, for the terminal, the report and JSON alike."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

from igda.evals.bench import curves
from igda.evals.bench.curves import Mean
from igda.evals.bench.guesses import FirstGuess
from igda.evals.bench.runs import Run, by_contender, by_graph, grouped


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Standing(BaseModel):
    """One method on one graph, as means over seeds. These are the columns of summary.csv."""

    graph: str
    method: str
    judge: str
    seeds: int
    first_f1: float
    last_f1: float
    area: float
    area_margin: float | None
    share_to_hold: float | None
    """None unless every seed ends at F1 0.9 or above."""
    share_to_hold_margin: float | None
    f1_gain_from_experiments: float
    f1_gain_from_updates: float
    calibration_error: float | None
    calls: float
    unanswered: float
    tokens: float


def standings(runs: Sequence[Run]) -> list[Standing]:
    return [_standing(seeds) for seeds in grouped(runs, lambda r: (r.graph, r.contender)).values()]


def overall(runs: Sequence[Run]) -> Table:
    """Means over graphs. A margin is over the seeds' means, so it leaves out how graphs differ."""
    plain = [run for run in runs if not run.contender.condition]
    ranks = curves.ranks(plain) if plain else {}
    rows = []
    for contender, own in by_contender(runs).items():
        seeds = grouped(own, lambda run: run.seed).values()
        held = [[curves.share_to_hold(run) for run in seed] for seed in seeds]
        missed = sum(shares.count(None) for shares in held)
        share = curves.mean([fmean(share or 0 for share in shares) for shares in held])
        rows.append(
            [
                str(contender),
                str(len(by_graph(own))),
                f"{curves.mean([fmean(map(curves.area, seed)) for seed in seeds]):.3f}",
                f"not in {missed} of {len(own)} runs" if missed else f"{share:.2f}",
                f"{ranks[contender].means.mean():.2f}" if contender in ranks else "",
                _number(curves.calibration_error(own), ".2f"),
                f"{sum(run.points[-1].calls for run in own):,}",
                f"{sum(run.points[-1].unanswered for run in own):,}",
            ]
        )
    header = ["Method", "Graphs", "Area", "Share to hold F1 0.9", "Mean rank", "Calibration error"]
    return Table([*header, "Calls", "Unanswered"], rows)


def by_graph_and_method(runs: Sequence[Run]) -> Table:
    header = ["Graph", "Method", "First F1", "Last F1", "Area", "Share to hold F1 0.9"]
    header += ["F1 from experiments", "F1 from updates", "Calls", "Unanswered", "Tokens"]
    rows = [
        [
            row.graph,
            row.method,
            f"{row.first_f1:.2f}",
            f"{row.last_f1:.2f}",
            f"{Mean(row.area, row.area_margin):.3f}",
            "not reached"
            if row.share_to_hold is None
            else f"{Mean(row.share_to_hold, row.share_to_hold_margin):.2f}",
            f"{row.f1_gain_from_experiments:+.2f}",
            f"{row.f1_gain_from_updates:+.2f}",
            *(f"{count:,.0f}" for count in (row.calls, row.unanswered, row.tokens)),
        ]
        for row in standings(runs)
    ]
    return Table(header, rows)


def first_guesses(guesses: Sequence[FirstGuess]) -> Table:
    rows = [
        [
            guess.graph,
            "; ".join(filter(None, (guess.judge, guess.form))),
            f"{guess.f1:.2f}" + " †" * guess.right_from_the_start,
            f"{guess.spent.calls:,}",
            f"{guess.spent.unanswered:,}",
            f"{guess.spent.input_tokens + guess.spent.output_tokens:,}",
        ]
        for guess in guesses
    ]
    return Table(["Graph", "Judge", "F1", "Calls", "Unanswered", "Tokens"], rows)


def judges(runs: Sequence[Run]) -> list[str]:
    """One line for each judge, with the methods that it is behind unless that is all of them."""
    groups = grouped(runs, lambda run: run.judge)
    if len(groups) == 1:
        return [f"Judge: {runs[0].judge}"]
    return [
        f"Judge of {', '.join(map(str, by_contender(group)))}: {judge}"
        for judge, group in groups.items()
    ]


def _standing(seeds: Sequence[Run]) -> Standing:
    area = curves.mean([curves.area(run) for run in seeds])
    held = [share for share in map(curves.share_to_hold, seeds) if share is not None]
    share = curves.mean(held) if len(held) == len(seeds) else None
    points = [point for run in seeds for point in run.points]
    ends = [run.points[-1] for run in seeds]
    return Standing(
        graph=seeds[0].graph,
        method=str(seeds[0].contender),
        judge=seeds[0].judge,
        seeds=len(seeds),
        first_f1=fmean(run.points[0].f1 for run in seeds),
        last_f1=fmean(end.f1 for end in ends),
        area=area.value,
        area_margin=area.margin,
        share_to_hold=share.value if share else None,
        share_to_hold_margin=share.margin if share else None,
        f1_gain_from_experiments=sum(p.f1_gain_from_experiments for p in points) / len(seeds),
        f1_gain_from_updates=sum(p.f1_gain_from_updates for p in points) / len(seeds),
        calibration_error=curves.calibration_error(seeds),
        calls=fmean(end.calls for end in ends),
        unanswered=fmean(end.unanswered for end in ends),
        tokens=fmean(end.input_tokens + end.output_tokens for end in ends),
    )


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
