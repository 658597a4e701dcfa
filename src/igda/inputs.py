"""Takes each input of a study as a file, as plain data or as its own model."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from igda.formats.knowledge import read_costs, read_knowledge
from igda.formats.sheets import read_results
from igda.formats.variables import read_variables
from igda.graphs.data.measurements import Measurements
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import validating
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.outcomes import Answer, Outcome, as_answers
from igda.graphs.priors import Prior, read_prior
from igda.graphs.variables import Variable, VariablesLike, as_variables

PathLike = str | os.PathLike[str]
Plain = Mapping[str, Any]
ResultsLike = PathLike | Mapping[Any, Outcome] | list[Answer]


def as_path(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  (the method raises on Excel's ~$ files)


def variables_from(given: PathLike | VariablesLike) -> DescribedGraph:
    if isinstance(given, str | os.PathLike):
        return read_variables(as_path(given))
    return DescribedGraph(variables=as_variables(given), edges=[])


def prior_from(given: PathLike | Plain | Prior) -> Prior:
    if isinstance(given, str | os.PathLike):
        return read_prior(as_path(given))
    with validating("The prior"):
        return Prior.model_validate(given)


def knowledge_from(given: PathLike | Plain | Knowledge, names: Collection[str]) -> Knowledge:
    if isinstance(given, str | os.PathLike):
        return read_knowledge(as_path(given), names)
    with validating("The knowledge"):
        return Knowledge.model_validate(given)


def costs_from(given: PathLike | Plain | Costs, names: Collection[str]) -> Costs:
    if isinstance(given, str | os.PathLike):
        return read_costs(as_path(given), names)
    with validating("The costs"):
        return Costs.model_validate(given)


def measurements_from(given: Any, variables: Sequence[Variable]) -> Measurements:
    """From a file, a mapping of columns or a pandas DataFrame."""
    from igda.graphs.data.measuring import measure

    return measure(as_path(given) if isinstance(given, str | os.PathLike) else given, variables)


def answers_from(given: ResultsLike, names: Collection[str], note: str = "") -> list[Answer]:
    if isinstance(given, str | os.PathLike):
        given = read_results(as_path(given), names)
    if not isinstance(given, list) or not all(isinstance(answer, Answer) for answer in given):
        given = as_answers(given)
    return [answer._replace(note=answer.note or note) for answer in given]
