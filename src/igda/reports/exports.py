"""Writes a study's graph, or its open experiments, to a file."""

from pathlib import Path

from igda.agents.record import telling
from igda.agents.record.database import is_sqlite
from igda.agents.record.state import StudyState
from igda.formats import graph_formats, sheets
from igda.graphs.cycles import break_cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import Answer
from igda.graphs.variables import Edge

_ALSO_INPUTS = (".csv", ".tsv", ".xlsx", ".txt", ".json", ".yaml", ".yml")
_WEIGHT_OF_PROOF = {"confirmed": 1_000, "required": 1_000_000}


def predicted_graph(state: StudyState) -> tuple[DescribedGraph, dict[Edge, dict[str, str | float]]]:
    attributes = {
        Edge(str(row.pop("source")), str(row.pop("target"))): row
        for row in state.graph.prediction()
    }
    graph = DescribedGraph(
        domain=state.settings.domain, variables=state.graph.variables, edges=list(attributes)
    )
    return graph, attributes


def check(state: StudyState, path: Path) -> None:
    if is_sqlite(path):
        raise IgdaError(f"{path} is a study or another database, so it was not overwritten.")
    if path.suffix.lower() in _ALSO_INPUTS and _holds_other_than_a_graph(path):
        raise IgdaError(f"{path} holds something other than a graph, so it was not overwritten.")
    if not state.has_first_guess:
        raise IgdaError(
            "The first guess is not finished, so there is no graph yet. Run `igda ask`."
        )


def _holds_other_than_a_graph(path: Path) -> bool:
    try:
        if path.stat().st_size:
            graph_formats.read_marked(path)
    except OSError:
        return False
    except IgdaError:
        return path.is_file()
    return False


def write_graph(state: StudyState, path: Path, format: str | None, *, dag: bool) -> list[Edge]:
    graph, attributes = predicted_graph(state)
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
    graph_formats.write_graph(graph, path, format, attributes)
    return removed


def write_sheet(state: StudyState, path: Path) -> None:
    def is_saved(answer: Answer) -> bool:
        try:
            return not telling.tell(state, [answer], from_sheet=True)
        except IgdaError:
            return False

    if sheets.holds_results(path, state.graph.index, is_saved):
        raise IgdaError(
            f"{path} holds something that the study does not, so it was not overwritten. Tell its "
            f"results first, or choose another name, such as round{state.round}{path.suffix}."
        )
    rows = [
        {**experiment.as_row(), "result": None, "note": None, "round": state.round}
        for experiment in state.open_experiments()
    ]
    sheets.write_sheet(path, rows, sheets.SHEET_COLUMNS)
