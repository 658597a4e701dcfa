"""The belief over whole signed graphs from perturbations, and the choice of the next ones.

`inference.infer` and `selection.propose` load numba, so they are imported from their own modules,
and only when needed. What is exported here needs numpy alone.
"""

from igda.graphs.perturbations.posterior import Posterior, Scores
from igda.graphs.perturbations.shortcuts import Shortcut, unresolved
from igda.graphs.perturbations.trials import Lab, Reading, Trial

__all__ = ["Lab", "Posterior", "Reading", "Scores", "Shortcut", "Trial", "unresolved"]
