"""What is known about each pair apart from its own results, as named n×n arrays."""

import numpy as np

from igda.graphs.arrays import Floats, off_diagonal
from igda.graphs.belief.results import logit
from igda.graphs.evidence import Evidence


def features(evidence: Evidence) -> dict[str, Floats]:
    size = len(evidence.variables)
    answered = ~np.isnan(evidence.judged) & off_diagonal(size)
    sparse = float(np.log(1.8 / max(size - 2.8, 1.8)))
    said = logit(np.clip((evidence.judged + 100) / 200, 0.01, 0.99))
    judge = np.where(answered, said, sparse)
    pairs = judge[off_diagonal(size)]
    found = ((evidence.present > evidence.absent) | evidence.required).astype(float)
    paths = np.minimum(found @ found, 1)
    standard = (judge - pairs.mean()) / max(pairs.std(), 0.1)
    return {
        "constant": np.ones((size, size)),
        "sparsity": np.full((size, size), sparse),
        "judge": judge,
        "standard": standard,
        "reverse": standard.T,
        "found_reverse": found.T,
        "found_path": paths,
        "found_path_back": paths.T,
    }
