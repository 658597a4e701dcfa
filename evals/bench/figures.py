"""The paper's figures and ours: which runs each shows, and its frame of title, key and judges."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import matplotlib
from matplotlib.figure import Figure, FigureBase

from igda.evals.bench import charts, summary
from igda.evals.bench.runs import GUESS_BY, HIDDEN, ROWS, UPDATES_BY, Run, by_contender, by_graph

Chart = Callable[[FigureBase, Sequence[Run]], None]
Choice = Callable[[Sequence[Run]], list[Run]]

_ABLATIONS = ("model-selects", "global-update")
_PANEL_INCHES, _SINGLE_INCHES, _LINE_INCHES = (2.6, 2.2), (7.0, 3.4), 0.16
_LETTERS_AN_INCH = 16
_LOOK: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.6,
}


def _main(runs: Sequence[Run]) -> list[Run]:
    return [r for r in runs if not r.contender.condition and r.contender.method not in _ABLATIONS]


def _plain(*methods: str) -> Choice:
    return lambda runs: [run for run in runs if str(run.contender) in methods]


def _under(condition: str) -> Choice:
    """The runs under a condition, beside the same methods without it."""

    def choose(runs: Sequence[Run]) -> list[Run]:
        varied = [run for run in runs if run.contender.condition == condition]
        return _plain(*{run.contender.method for run in varied})(runs) + varied

    return choose


def _by_judge(runs: Sequence[Run]) -> list[Run]:
    varied = [run for run in runs if run.contender.condition == GUESS_BY]
    return varied and _plain("static", "random")(runs) + varied


def _ablations(runs: Sequence[Run]) -> list[Run]:
    varied = _plain(*_ABLATIONS)(runs)
    return varied and _plain("igda", "random")(runs) + varied


def _memorisation(runs: Sequence[Run]) -> list[Run]:
    """The paper's agent and our default, or else whatever ran: all would be too many lines."""
    both = _under(HIDDEN)(runs)
    return [run for run in both if run.contender.method in ("igda", "calibrated")] or both


def _brain(runs: Sequence[Run]) -> list[Run]:
    return [run for run in _main(runs) if run.graph == "brain"]


def _rivals(choose: Choice) -> Choice:
    return lambda runs: chosen if len(by_contender(chosen := choose(runs))) > 1 else []


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    choose: Choice = _main
    needs: str = "other --methods"
    chart: Chart = charts.by_share

    @property
    def has_panels(self) -> bool:
        """One for each graph."""
        return self.chart not in (charts.ranks, charts.reliability)


def _lines(column: str, label: str, **more: Any) -> Chart:
    return partial(charts.by_share, column=column, label=label, **more)


KINDS = (
    Kind("02-f1", "Figure 2. F1 by the share of pairs tested"),
    Kind(
        "03-ranks",
        "Figure 3. Mean rank of the paper's methods",
        _rivals(_plain("igda", "static", "random")),
        chart=charts.ranks,
    ),
    Kind("04-09-git-rows", "Figures 4 and 9. GIT with fewer rows", _under(ROWS), "--git-rows"),
    Kind("05-gains", "Figure 5. Sources of gain for igda", _plain("igda"), chart=charts.gains),
    Kind("06-prompts", "Figure 6. Other ways to select and update", _ablations, "--model"),
    Kind("07-updater", "Figure 7. Another judge for updates", _under(UPDATES_BY), "--update-model"),
    Kind("08-brain", "Figure 8. The brain graph", _brain, "--graphs brain"),
    Kind("10-judges", "Figure 10. Static selection by judge", _by_judge, "--judges"),
    Kind(
        "11-judge-ranks",
        "Figure 11. Mean rank of static selection by judge",
        _rivals(_by_judge),
        "--judges",
        charts.ranks,
    ),
    Kind("ranks", "Mean rank of all methods", _rivals(_main), chart=charts.ranks),
    Kind("gains", "Sources of gain for calibrated", _plain("calibrated"), chart=charts.gains),
    Kind("names-hidden", "With names shown and hidden", _memorisation, "--hide-names"),
    Kind("untested", "F1 on untested pairs", chart=_lines("untested_f1", "F1")),
    Kind(
        "updates",
        "What updates add to F1 on untested pairs",
        _plain("igda", "calibrated", *_ABLATIONS),
        chart=_lines("untested_f1_gain", "Gain over round 0", limits=(-1, 1)),
    ),
    Kind("precision", "Precision", chart=_lines("precision", "Precision")),
    Kind("recall", "Recall", chart=_lines("recall", "Recall")),
    Kind(
        "shd",
        "Structural Hamming distance",
        chart=_lines("shd", "Pairs that differ", limits=(0, None)),
    ),
    Kind(
        "calibration", "Calibration on the untested pairs of all rounds", chart=charts.reliability
    ),
)


def render(kind: Kind, all_runs: Sequence[Run]) -> bytes | None:
    """A PNG, or None if the sweep has no runs for this figure."""
    if not (runs := kind.choose(all_runs)):
        return None
    width, height = _inches(len(by_graph(runs)) if kind.has_panels else 1)
    wrap = partial(textwrap.wrap, width=int(width * _LETTERS_AN_INCH), subsequent_indent="    ")
    notes = [line for note in _notes(kind, runs) for line in wrap(note)]
    content = io.BytesIO()
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((width, height + 0.7 + _LINE_INCHES * len(notes)), layout="constrained")
        figure.suptitle(kind.title, x=0.01, ha="left", weight="bold")
        figure.supxlabel("\n".join(notes), x=0.01, ha="left", size=8, color="#444444")
        body = figure.add_subfigure(figure.add_gridspec(1, 1)[0])
        kind.chart(body, runs)
        entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in body.axes)
        key = {label: handle for handle, label in chain.from_iterable(entries)}
        columns = max(1, int(width * 14 / (max(map(len, key)) + 5)))
        body.legend(key.values(), key, loc="outside upper left", ncols=columns, frameon=False)
        figure.savefig(content, format="png", dpi=110)
    return content.getvalue()


def _inches(panels: int) -> tuple[float, float]:
    rows = math.ceil(panels / charts.COLUMNS)
    if panels <= 2:
        return _SINGLE_INCHES
    return math.ceil(panels / rows) * _PANEL_INCHES[0], rows * _PANEL_INCHES[1]


def _notes(kind: Kind, runs: Sequence[Run]) -> list[str]:
    seeds = len({run.seed for run in runs})
    bands = ", with 95% intervals" if kind.has_panels and kind.chart is not charts.gains else ""
    note = f"Mean of {seeds} seeds{bands}." if seeds > 1 else "One seed."
    if kind.has_panels and any(run.right_from_the_start for run in runs):
        note += " † A first guess scores F1 0.9 or more: its judge may remember the graph."
    unanswered = sorted({str(run.contender) for run in runs if run.last.unanswered})
    warning = [f"Some prompts got no readable answer for: {', '.join(unanswered)}."]
    return [*summary.judges(runs), note, *(warning if unanswered else [])]
