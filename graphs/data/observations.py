"""What a study keeps of observed rows: statistics of pairs, counts and names, but no cell."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from igda.graphs.arrays import Floats, pack, positions, unpack
from igda.graphs.data.cells import TableLike, as_cells
from igda.graphs.data.columns import ColumnReport, read_columns
from igda.graphs.variables import Edge, Variable

STATISTICS = ("association", "direct", "link", "direction")
"""The layers of `Observations.features`. Each is near 0 for unrelated variables.

- association: how clearly the two vary together, as the inverse hyperbolic sine of a z-score.
- direct: the same, once their other likely causes are held fixed.
- link: the share of well-fitting graphs that join them, either way.
- direction: the share that has this edge, less the share that has its reverse.
"""
CLEAR = float(np.arcsinh(3))
"""Unrelated variables pass this about once in a thousand pairs."""
MOST_ROWS = 10_000

_STEP = 0.02


class Observations(ColumnReport, frozen=True):
    rows: int
    packed: str
    """The statistics, rounded and compressed."""

    @classmethod
    def of(cls, table: TableLike, variables: Sequence[Variable]) -> Self:
        from igda.graphs.data.structure import pair_statistics  # scipy is slow to load

        cells = as_cells(table).thinned(MOST_ROWS)
        columns, report = read_columns(cells, variables)
        packed = pack(pair_statistics(list(columns.values())), _STEP)
        return cls(**dict(report), rows=len(cells.lines), packed=packed)

    def features(self, names: Sequence[str]) -> Floats:
        """An n×n layer for each of `STATISTICS`; NaN where the data says nothing."""
        size = len(self.columns)
        layers = unpack(self.packed, (len(STATISTICS), size, size), _STEP)
        layers = np.pad(layers, ((0, 0), (0, 1), (0, 1)), constant_values=np.nan)
        index = positions(list(self.columns))
        at = np.array([index.get(name, size) for name in names], int)
        return layers[:, at[:, None], at]

    def about(self, edge: Edge) -> str:
        for name in edge:
            if name not in self.columns:
                reason = self.left_out.get(name, "added after the table was read")
                return f"The data says nothing of this edge: {name} was left out ({reason})."
        association, direct, link, direction = self.features(edge)[:, 0, 1]
        if np.isnan(link):
            return "The data says nothing of this edge: too few rows have both values."
        if direct >= CLEAR:
            finding = "the two are related even with their other likely causes held fixed"
        elif association >= CLEAR:
            finding = "the two are related, but other variables can account for it"
        else:
            finding = "the two show no clear relation"
        forward, back = np.clip([link + direction, link - direction], 0, 2) / 2
        return (
            f"In the data ({self.rows:,} rows) {finding}; {forward:.0%} of the graphs that fit "
            f"it have this edge and {back:.0%} its reverse."
        )

    def summary(self) -> str:
        total = len(self.columns) + len(self.left_out)
        used = f"{self.rows:,} rows, with columns for {len(self.columns)} of {total} variables."
        return "\n".join([used, *self.remarks()])
