"""Synthetic measurements from a known acyclic graph, observed or under an intervention."""

from igda.evals.sampling.bif import from_bif
from igda.evals.sampling.categorical import CategoricalNetwork, random_tables
from igda.evals.sampling.continuous import ContinuousNetwork, random_mechanisms
from igda.evals.sampling.network import Network

__all__ = [
    "CategoricalNetwork",
    "ContinuousNetwork",
    "Network",
    "from_bif",
    "random_mechanisms",
    "random_tables",
]
