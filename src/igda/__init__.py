"""Interactive graph discovery: find what directly affects what in few experiments."""

from importlib import import_module
from typing import TYPE_CHECKING

from igda.graphs.errors import IgdaError

if TYPE_CHECKING:
    from igda.agents.observer import Observer
    from igda.graphs.experiments import Perturbation
    from igda.graphs.variables import Edge, Variable
    from igda.inputs import Interventions
    from igda.study import Study
    from igda.tools import KnownGraph, Person

__all__ = [
    "Edge",
    "IgdaError",
    "Interventions",
    "KnownGraph",
    "Observer",
    "Person",
    "Perturbation",
    "Study",
    "Variable",
]

# Imported on first use, so that `igda --help` starts at once.
_HOMES = {
    "Edge": "igda.graphs.variables",
    "Interventions": "igda.inputs",
    "KnownGraph": "igda.tools",
    "Observer": "igda.agents.observer",
    "Person": "igda.tools",
    "Perturbation": "igda.graphs.experiments",
    "Study": "igda.study",
    "Variable": "igda.graphs.variables",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'igda' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
