"""The kinds of chart. Each draws some runs on an empty figure."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from igda.evals.bench import curves
from igda.evals.bench.runs import GOOD_F1, HIDDEN, Contender, Run, by_contender, by_graph

COLUMNS = 4

# Okabe and Ito's palette, with a dash for each, so that neither colour nor overlap hides a line.
_STYLES = {
    "calibrated": ("#d55e00", "solid"),
    "igda": ("#0072b2", "solid"),
    "static": ("#009e73", (0, (4, 1.5))),
    "random": ("#777777", (0, (1, 1.2))),
    "git": ("#000000", (0, (5, 1.5, 1, 1.5))),
    "git-random": ("#cc79a7", (0, (2, 1))),
}
_SPARE_COLOURS = ("#7b3294", "#e69f00", "#56b4e9", "#8c510a", "#b2182b", "#4d9221")
_SPARE_DASHES = ("solid", (0, (3, 1)), (0, (6, 2)))
_SHARE_TESTED = "Pairs tested"
_FEWEST_IN_A_BIN = 10
_GAINS = ("mended_by_experiments", "mended_by_updates", "broken_by_updates", "net_gain", "changed")


def by_share(
    figure: FigureBase,
    runs: Sequence[Run],
    column: str = "f1",
    label: str = "F1",
    limits: tuple[float, float | None] = (-0.02, 1.03),
) -> None:
    styles = _styles(runs)
    for axes, group in _panels(figure, runs, label):
        for contender, seeds in by_contender(group).items():
            shares, means, margins = curves.curve(seeds, column)
            style, marker = styles[contender], "." if np.isfinite(means).sum() < 2 else ""
            axes.plot(shares, means, marker=marker, **style)
            band = (means - margins, means + margins)
            axes.fill_between(shares, *band, color=style["color"], alpha=0.15, linewidth=0)
        axes.set_ylim(*limits)
        if column == "f1":
            axes.axhline(GOOD_F1, color="#bbbbbb", linewidth=0.6, zorder=0)


def gains(figure: FigureBase, runs: Sequence[Run]) -> None:
    """For the runs of one contender."""
    for axes, seeds in _panels(figure, runs, "Pairs in the round"):
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        edges = curves.curve(seeds).shares
        middles = (edges[1:] + edges[:-1]) / 2
        by_experiments, by_updates, broken, net, changed = (
            curves.curve(seeds, column).means[1:] for column in _GAINS
        )
        bars = partial(axes.bar, middles, width=np.diff(edges) * 0.85)
        bars(by_experiments, color="#8fd3bf", label="mended by experiments")
        bars(by_updates, bottom=by_experiments, color="#0072b2", label="mended by updates")
        bars(-broken, color="#d55e00", label="broken by updates")
        axes.plot(middles, net, ".-", color="black", linewidth=0.8, markersize=4, label="net gain")
        axes.plot(middles, changed, "_", color="#555555", label="all changed")
        axes.use_sticky_edges = False


def ranks(figure: FigureBase, runs: Sequence[Run]) -> None:
    axes, styles = figure.subplots(), _styles(runs)
    shares, mean_ranks = curves.ranks(runs)
    for contender, own in mean_ranks.items():
        axes.plot(shares, own, **styles[contender])
    graphs = list(by_graph(curves.on_shared_graphs(runs)))
    axes.set_title(f"Mean over {len(graphs)} graphs" if len(graphs) > 1 else graphs[0])
    axes.set(xlabel=_SHARE_TESTED, ylabel="Rank (0 is best)", ylim=(len(styles) - 0.9, -0.1))
    axes.xaxis.set_major_formatter(_percent)


def reliability(figure: FigureBase, runs: Sequence[Run]) -> None:
    axes, styles = figure.subplots(), _styles(runs)
    axes.axline((0, 0), (1, 1), color="#bbbbbb", linewidth=0.8)
    for contender, own in by_contender(runs).items():
        bins = curves.pooled_reliability(own)
        pairs, expected, found = bins[:, bins[0] >= _FEWEST_IN_A_BIN]
        axes.plot(expected / pairs, found / pairs, marker=".", **styles[contender])
    axes.set(xlabel="Chance given", ylabel="Share that are edges", xlim=(0, 1), ylim=(0, 1.03))


def _panels(
    figure: FigureBase, runs: Sequence[Run], label: str
) -> Iterator[tuple[Axes, list[Run]]]:
    groups = by_graph(runs)
    rows = math.ceil(len(groups) / COLUMNS)
    columns = math.ceil(len(groups) / rows)
    for place, (graph, group) in enumerate(groups.items()):
        axes = figure.add_subplot(rows, columns, place + 1)
        known = any(run.right_from_the_start for run in group)
        axes.set_title(graph + " †" * known)
        axes.set_xlim(0, max(run.last.share_tested for run in group))
        axes.xaxis.set_major_formatter(_percent)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        axes.set_xlabel(_SHARE_TESTED if place + columns >= len(groups) else "")
        axes.set_ylabel("" if place % columns else label)
        yield axes, group


def _percent(share: float, position: float) -> str:
    return f"{100 * share:g}%"


def _styles(runs: Sequence[Run]) -> dict[Contender, dict[str, Any]]:
    spare = zip(cycle(_SPARE_COLOURS), cycle(_SPARE_DASHES))
    styles = {}
    for contender in by_contender(runs):
        colour, dashes = _STYLES.get(str(contender)) or next(spare)
        if contender.condition == HIDDEN and contender.method in _STYLES:
            colour, dashes = _STYLES[contender.method][0], (0, (2, 2))
        styles[contender] = {"color": colour, "linestyle": dashes, "label": str(contender)}
    return styles
