"""From a table of observations to what a study keeps of it."""

from collections.abc import Sequence

from igda.graphs.data.cells import TableLike, read_cells
from igda.graphs.data.columns import read_columns
from igda.graphs.data.measurements import Measurements
from igda.graphs.variables import Variable

MOST_ROWS = 10_000


def measure(table: TableLike, variables: Sequence[Variable]) -> Measurements:
    from igda.graphs.data.statistics import pair_statistics  # scipy is slow to load

    whole = read_cells(table)
    cells = whole.thinned(MOST_ROWS)
    read = read_columns(cells, variables)
    if cells is not whole:
        read.notes.insert(0, f"The rows are a random sample of the table's {len(whole.lines):,}.")
    return Measurements(
        rows=len(cells.lines),
        columns={name: column.heading for name, column in read.columns.items()},
        left_out=read.left_out,
        unmatched=read.unmatched,
        notes=read.notes,
        packed=Measurements.pack(pair_statistics(list(read.columns.values()))),
    )
