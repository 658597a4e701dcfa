"""Any table gives statistics and answers, or an IgdaError."""

import itertools
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from igda import Edge, IgdaError, Interventions, Variable
from igda.graphs.data.observations import Observations

NAMES = ["a", "b", "c"]
CELLS = ["", "NA", "0", "1", "2", "-1", "1,5", "1.234", "1e308", "-1e308", "1e999", "inf", "nan"]
CELLS += ["<0.1", ">", "low", "high", "2024-01-02", "²", "1_0", "--1", "5%"]
columns = st.one_of(
    st.lists(st.sampled_from(CELLS), min_size=1, max_size=6),
    st.lists(st.floats().map(str), min_size=1, max_size=30),
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.tuples(columns, columns, columns), st.sampled_from([0, 1, 6, 40]))
def test_any_table(cells, rows):
    def column(values):
        return list(itertools.islice(itertools.cycle(values), rows))

    table = dict(zip(NAMES, map(column, cells), strict=True))
    with suppress(IgdaError):
        features = Observations.of(table, [Variable(name=name) for name in NAMES]).features(NAMES)
        assert features.shape[1:] == (3, 3)
        assert not np.isinf(features).any()
    with suppress(IgdaError):
        tool = Interventions(table | {"perturbed": column(["", "a", "control", "b"])}, NAMES)
        edges = [Edge(*pair) for pair in itertools.permutations(NAMES, 2)]
        assert tool(edges).keys() == set(edges)
