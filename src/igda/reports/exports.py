"""Writes a study's graph, or its open experiments, to a file."""

from collections.abc import Callable
from pathlib import Path

from igda.agents import spending
from igda.agents.record import telling
from igda.agents.record.database import is_sqlite
from igda.agents.record.state import StudyState
from igda.formats import sheets
from igda.formats.files import File, load, save
from igda.formats.graph_formats import read_marked, render_graph
from igda.graphs.cycles import break_cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer, Kind, Perturbation
from igda.graphs.judgements import as_chance
from igda.graphs.scales import readable
from igda.graphs.variables import Edge

_ALSO_INPUTS = (".csv", ".tsv", ".xlsx", ".txt", ".json", ".yaml", ".yml")
_WEIGHT_OF_PROOF = {"confirmed": 1_000, "required": 1_000_000}


def predicted_graph(state: StudyState) -> tuple[DescribedGraph, dict[Edge, dict[str, str | float]]]:
    attributes, variables = state.belief.edges(), list(state.evidence.variables)
    graph = DescribedGraph(
        domain=state.settings.domain, variables=variables, edges=list(attributes)
    )
    return graph, attributes


def for_a_file(state: StudyState) -> tuple[DescribedGraph, dict[Edge, dict[str, str | float]]]:
    """People read these too, so each edge has its probability, if the study speaks in those."""
    graph, attributes = predicted_graph(state)
    if state.method.scale == "probability":
        confidences = readable(state.belief.confidences, state.evidence, "probability")
        for edge, row in attributes.items():
            row["probability"] = round(float(as_chance(confidences[state.evidence.cell(edge)])), 5)
    return graph, attributes


def check(state: StudyState, path: Path) -> None:
    if is_sqlite(path):
        raise IgdaError(f"{path} is a study or another database, so it was not overwritten.")
    if path.suffix.lower() in _ALSO_INPUTS and _must_keep(path, lambda old: not read_marked(old)):
        raise IgdaError(f"{path} holds something other than a graph, so it was not overwritten.")
    check_first_guess(state)


def check_first_guess(state: StudyState) -> None:
    if not state.has_first_guess:
        raise IgdaError(
            "The first guess is not finished, so there is no graph yet. Run `igda ask`."
        )


def _must_keep(path: Path, is_precious: Callable[[File], bool]) -> bool:
    """A file that cannot be read is kept too."""
    try:
        return path.stat().st_size > 0 and is_precious(load(path))
    except OSError:
        return False
    except IgdaError:
        return path.is_file()


def write_graph(state: StudyState, path: Path, format: str | None, *, dag: bool) -> list[Edge]:
    graph, attributes = for_a_file(state)
    removed = []
    if dag:
        weights = {
            edge: 101 + float(row["confidence"]) + _WEIGHT_OF_PROOF.get(str(row["status"]), 0)
            for edge, row in attributes.items()
        }
        removed = break_cycles(weights)
        for edge in removed:
            del attributes[edge]
        graph.edges = list(attributes)
    save(path, render_graph(graph, str(path), format, attributes))
    return removed


def write_sheet(state: StudyState, path: Path) -> None:
    def is_saved(answer: Answer) -> bool:
        return not telling.tell(state, [answer], from_sheet=True)

    if _must_keep(path, lambda old: sheets.holds_results(old, state.evidence.variables, is_saved)):
        raise IgdaError(
            f"{path} holds something that the study does not, so it was not overwritten. Tell its "
            f"results first, or choose another name, such as round{state.round}{path.suffix}."
        )
    save(path, render_sheet(state, str(path)))


def render_sheet(state: StudyState, name: str) -> bytes:
    experiments = state.open_experiments()
    kind: Kind = state.settings.experiments
    if experiments:  # they may have been proposed before the setting was changed
        kind = "perturbation" if isinstance(experiments[0], Perturbation) else "edge"
    priced = zip(experiments, spending.columns(state), strict=True)
    rows = [
        row
        for each, costs in priced
        for row in sheets.rows_for(each, state.round, costs, state.method.scale)
    ]
    return sheets.render_sheet(rows, name, kind)
