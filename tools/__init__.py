"""Who answers an experiment: a known graph, a person, measurements or a function."""

from igda.tools.adapters import ExperimentTool, ToolLike, as_tool
from igda.tools.interventions import Interventions
from igda.tools.known_graph import KnownGraph
from igda.tools.person import Person

__all__ = ["ExperimentTool", "Interventions", "KnownGraph", "Person", "ToolLike", "as_tool"]
