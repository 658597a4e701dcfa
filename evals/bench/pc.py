"""The PC algorithm of causal-learn, on the rows that igda is given."""

from collections.abc import Mapping, Sequence

import numpy as np

from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.errors import IgdaError, missing_extra
from igda.graphs.priors import Prior

CHI_SQUARE, FISHER_Z = "chisq", "fisherz"
LEVEL = 0.05
MOST_CATEGORIES = 8
BINS = 3
DIRECTED, UNDIRECTED, ABSENT = 80.0, 0.0, -90.0
"""PC's answers as the confidences of a judge."""


def pc_edges(columns: Mapping[str, Floats], names: Sequence[str], test: str) -> Mask:
    """An edge that PC leaves undirected is there both ways: one hit and one miss, if it is real."""
    try:
        from causallearn.search.ConstraintBased.PC import pc  # type: ignore[import-untyped]
    except ModuleNotFoundError:
        raise missing_extra("PC", "pc") from None
    rows = np.column_stack(list(columns.values()))
    rows = rows[~np.isnan(rows).any(axis=1)]
    if test == CHI_SQUARE:
        rows = np.column_stack([_levels(column) for column in rows.T])
    try:
        marks = pc(rows, LEVEL, test, show_progress=False).G.graph
    except (ValueError, AssertionError) as error:
        raise IgdaError(f"PC cannot take these rows: {error}") from None
    # marks[i, j] is the end at i: -1 for a tail, 1 for an arrowhead.
    points_back = (marks == 1) & (marks.T == -1)
    at = [names.index(name) for name in columns]
    edges = np.zeros((len(names), len(names)), bool)
    edges[np.ix_(at, at)] = (marks != 0) & ~points_back
    return edges


def as_prior(edges: Mask, names: Sequence[str]) -> Prior:
    signed = np.select([edges & edges.T, edges], [UNDIRECTED, DIRECTED], ABSENT)
    pairs = np.argwhere(off_diagonal(len(names))).tolist()
    return Prior(source="PC", confidences=[(names[s], names[t], signed[s, t]) for s, t in pairs])


def _levels(column: Floats) -> Floats:
    if len(np.unique(column)) <= MOST_CATEGORIES:
        return column
    return np.digitize(column, np.quantile(column, np.arange(1, BINS) / BINS)).astype(float)
