"""From a table of observations to what a study keeps of it."""

from collections.abc import Sequence

from igda.graphs.data.cells import TableLike, read_cells
from igda.graphs.data.columns import read_columns
from igda.graphs.data.measurements import Measurements
from igda.graphs.variables import Variable

MOST_ROWS = 10_000


def measure(table: TableLike, variables: Sequence[Variable]) -> Measurements:
    from igda.graphs.data.statistics import pair_statistics  # scipy is slow to load

    cells = read_cells(table).thinned(MOST_ROWS)
    read = read_columns(cells, variables)
    packed = Measurements.pack(pair_statistics(list(read.columns.values())))
    return Measurements(**read.reading().model_dump(), rows=len(cells.lines), packed=packed)
