"""What a study keeps of a table: statistics of pairs, counts and names. No cell is part of it."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from igda.graphs.arrays import Floats, positions
from igda.graphs.errors import some
from igda.graphs.variables import Edge

STATISTICS = ("association", "direct", "link", "direction")
"""The layers of `Measurements.features`. Each is near 0 for unrelated variables.

- association: how clearly the two vary together, as the inverse hyperbolic sine of a z-score.
- direct: the same, once their other likely causes are held fixed.
- link: the share of well-fitting graphs that join them, either way.
- direction: the share that has this edge, less the share that has its reverse.
"""
CLEAR = float(np.arcsinh(3))
"""Unrelated variables pass this about once in a thousand pairs."""
MOST_NOTES = 8

_STEP = 0.02
_SILENT = np.iinfo(np.int16).min


class Reading(BaseModel):
    """How a table's columns were taken."""

    model_config = ConfigDict(frozen=True)

    columns: dict[str, str]
    """The heading of each variable that was used, in the order of the statistics."""
    left_out: dict[str, str]
    """Why each other variable was not."""
    unmatched: list[str]
    """The headings that name no variable."""
    notes: list[str]

    def remarks(self) -> list[str]:
        lines = []
        renamed = [f"{to!r} as {name}" for name, to in self.columns.items() if to != name]
        if renamed:
            lines.append(f"Matched {some(renamed)}.")
        for reason in sorted(set(self.left_out.values())):
            names = [name for name, own in self.left_out.items() if own == reason]
            lines.append(f"Left out ({reason}): {some(names)}.")
        if self.unmatched:
            lines.append(f"Columns that match no variable: {some([*map(repr, self.unmatched)])}.")
        lines += self.notes[:MOST_NOTES]
        if len(self.notes) > MOST_NOTES:
            lines.append(f"There are {len(self.notes) - MOST_NOTES} more such notes.")
        return lines


class Measurements(Reading):
    rows: int
    packed: str
    """The statistics, rounded and compressed."""

    @staticmethod
    def pack(statistics: Floats) -> str:
        steps = np.nan_to_num(np.rint(statistics / _STEP), nan=_SILENT).astype("<i2")
        return base64.b64encode(zlib.compress(steps.tobytes())).decode()

    def features(self, names: Sequence[str]) -> Floats:
        """An n×n layer for each of `STATISTICS`; NaN where the data says nothing."""
        size = len(self.columns)
        steps = np.frombuffer(zlib.decompress(base64.b64decode(self.packed)), "<i2")
        layers = steps.reshape(len(STATISTICS), size, size)
        layers = np.pad(layers, ((0, 0), (0, 1), (0, 1)), constant_values=_SILENT)
        index = positions(list(self.columns))
        at = np.array([index.get(name, size) for name in names], int)
        chosen = layers[:, at[:, None], at]
        return np.where(chosen == _SILENT, np.nan, chosen * _STEP)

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
