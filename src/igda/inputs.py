"""Takes each input of a study as a path, a `File`, plain data or its own model."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from igda import tools
from igda.formats.data import MAX_DATA_BYTES, read_cells
from igda.formats.files import MAX_BYTES, File, load
from igda.formats.knowledge import read_costs, read_knowledge, read_prior
from igda.formats.sheets import read_results
from igda.formats.variables import read_variables
from igda.graphs.data.cells import Cells, TableLike, as_cells
from igda.graphs.data.observations import Observations
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import as_model, validating
from igda.graphs.experiments import Answer, as_answers
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.priors import Prior
from igda.graphs.variables import Variable, VariablesLike, as_variables

PathLike = str | os.PathLike[str]
FileLike = PathLike | File
Plain = Mapping[str, Any]
DataLike = FileLike | TableLike
ResultsLike = FileLike | Mapping[Any, object] | list[Answer]

FILES = (str, os.PathLike, File)


def as_path(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  (the method raises on Excel's ~$ files)


def as_file(given: FileLike, limit: int = MAX_BYTES) -> File:
    return given if isinstance(given, File) else load(as_path(given), limit)


def variables_from(given: FileLike | VariablesLike) -> DescribedGraph:
    if isinstance(given, FILES):
        return read_variables(as_file(given))
    return DescribedGraph(variables=as_variables(given), edges=[])


def prior_from(given: FileLike | Plain | Prior | None) -> Prior | None:
    if isinstance(given, FILES):
        return read_prior(as_file(given))
    return as_model(Prior, given, "The prior")


def further_inputs(
    variables: Sequence[Variable], knowledge: Any, costs: Any, data: DataLike | None
) -> tuple[Knowledge | None, Costs | None, Observations | None]:
    names = [variable.name for variable in variables]
    if isinstance(knowledge, FILES):
        knowledge = read_knowledge(as_file(knowledge), names)
    if isinstance(costs, FILES):
        costs = read_costs(as_file(costs), names)
    return (
        as_model(Knowledge, knowledge, "The knowledge"),
        as_model(Costs, costs, "The costs"),
        None if data is None else observations_from(data, variables),
    )


def json_from(given: FileLike) -> dict[str, Any]:
    file = as_file(given, MAX_DATA_BYTES)
    with validating(file.name):
        return TypeAdapter(dict[str, Any]).validate_json(file.text)


def cells_from(given: DataLike) -> Cells:
    if isinstance(given, FILES):
        return read_cells(as_file(given, MAX_DATA_BYTES))
    return as_cells(given)


def observations_from(given: DataLike, variables: Sequence[Variable]) -> Observations:
    return Observations.of(cells_from(given), variables)


def answers_from(
    given: ResultsLike, variables: Sequence[Variable], note: str = "", *, as_repeats: bool = False
) -> list[Answer]:
    if isinstance(given, FILES):
        given = read_results(as_file(given), variables, as_repeats=as_repeats)
    if not isinstance(given, list) or not all(isinstance(answer, Answer) for answer in given):
        given = as_answers(given)
    return [answer._replace(note=answer.note or note) for answer in given]


class Interventions(tools.Interventions):
    """The tool that answers from a screen, whose table may here be a file too."""

    def __init__(self, table: DataLike, variables: VariablesLike, **options: Any) -> None:
        super().__init__(cells_from(table), variables, **options)
