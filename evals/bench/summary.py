"""A sweep in a few tables, for the terminal, the report and JSON alike."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from igda.evals.bench import curves
from igda.evals.bench.curves import Mean
from igda.evals.bench.guesses import FirstGuess
from igda.evals.bench.runs import Run, by_contender, by_graph, grouped

Cells = dict[str, str]
"""One row of a table, by its headings."""
_SHARE = "Share to hold F1 0.9"


class SeedMeans(BaseModel):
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


def seed_means(runs: Sequence[Run]) -> list[SeedMeans]:
    return [
        _seed_means(seeds) for seeds in grouped(runs, lambda r: (r.graph, r.contender)).values()
    ]


def overall(runs: Sequence[Run]) -> list[Cells]:
    """Means over graphs. A margin is over the seeds' means, so it leaves out how graphs differ."""
    plain = [run for run in runs if not run.contender.condition]
    ranks = curves.ranks(plain)[1] if plain else {}
    rows = []
    for contender, own in by_contender(runs).items():
        seeds = grouped(own, lambda run: run.seed).values()
        held = [[curves.share_to_hold(run) for run in seed] for seed in seeds]
        missed = sum(shares.count(None) for shares in held)
        share = curves.mean([fmean(share or 0 for share in shares) for shares in held])
        area = curves.mean([fmean(map(curves.area, seed)) for seed in seeds])
        error = curves.calibration_error(own)
        rows.append(
            {
                "Method": str(contender),
                "Graphs": str(len(by_graph(own))),
                "Area": f"{area:.3f}",
                _SHARE: f"not in {missed} of {len(own)} runs" if missed else f"{share:.2f}",
                "Mean rank": f"{ranks[contender].mean():.2f}" if contender in ranks else "",
                "Calibration error": "" if error is None else f"{error:.2f}",
                "Calls": f"{sum(run.last.calls for run in own):,}",
                "Unanswered": f"{sum(run.last.unanswered for run in own):,}",
            }
        )
    return rows


def by_graph_and_method(runs: Sequence[Run]) -> list[Cells]:
    return [
        {
            "Graph": row.graph,
            "Method": row.method,
            "First F1": f"{row.first_f1:.2f}",
            "Last F1": f"{row.last_f1:.2f}",
            "Area": f"{Mean(row.area, row.area_margin):.3f}",
            _SHARE: "not reached"
            if row.share_to_hold is None
            else f"{Mean(row.share_to_hold, row.share_to_hold_margin):.2f}",
            "F1 from experiments": f"{row.f1_gain_from_experiments:+.2f}",
            "F1 from updates": f"{row.f1_gain_from_updates:+.2f}",
            "Calls": f"{row.calls:,.0f}",
            "Unanswered": f"{row.unanswered:,.0f}",
            "Tokens": f"{row.tokens:,.0f}",
        }
        for row in seed_means(runs)
    ]


def first_guesses(guesses: Sequence[FirstGuess]) -> list[Cells]:
    return [
        {
            "Graph": guess.graph,
            "Judge": "; ".join(filter(None, (guess.judge, guess.form))),
            "F1": f"{guess.f1:.2f}" + " †" * guess.right_from_the_start,
            "Calls": f"{guess.spent.calls:,}",
            "Unanswered": f"{guess.spent.unanswered:,}",
            "Tokens": f"{guess.spent.input_tokens + guess.spent.output_tokens:,}",
        }
        for guess in guesses
    ]


def judges(runs: Sequence[Run]) -> list[str]:
    """One line for each judge, with the methods that it is behind unless that is all of them."""
    groups = grouped(runs, lambda run: run.judge)
    if len(groups) == 1:
        return [f"Judge: {runs[0].judge}"]
    return [
        f"Judge of {', '.join(map(str, by_contender(group)))}: {judge}"
        for judge, group in groups.items()
    ]


def _seed_means(seeds: Sequence[Run]) -> SeedMeans:
    area = curves.mean([curves.area(run) for run in seeds])
    held = [share for share in map(curves.share_to_hold, seeds) if share is not None]
    share = curves.mean(held) if len(held) == len(seeds) else None
    rounds = [round_ for run in seeds for round_ in run.rounds]
    ends = [run.last for run in seeds]
    return SeedMeans(
        graph=seeds[0].graph,
        method=str(seeds[0].contender),
        judge=seeds[0].judge,
        seeds=len(seeds),
        first_f1=fmean(run.rounds[0].f1 for run in seeds),
        last_f1=fmean(end.f1 for end in ends),
        area=area.value,
        area_margin=area.margin,
        share_to_hold=share.value if share else None,
        share_to_hold_margin=share.margin if share else None,
        f1_gain_from_experiments=sum(r.f1_gain_from_experiments for r in rounds) / len(seeds),
        f1_gain_from_updates=sum(r.f1_gain_from_updates for r in rounds) / len(seeds),
        calibration_error=curves.calibration_error(seeds),
        calls=fmean(end.calls for end in ends),
        unanswered=fmean(end.unanswered for end in ends),
        tokens=fmean(end.input_tokens + end.output_tokens for end in ends),
    )
