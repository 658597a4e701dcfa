"""Published tables, read from a BIF file and laid over a graph's variables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from igda.evals.sampling.categorical import CategoricalNetwork, FullTable
from igda.evals.sampling.network import Structure
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, missing_extra, some
from igda.graphs.variables import Edge


def from_bif(path: str | Path, graph: DescribedGraph) -> CategoricalNetwork:
    """The file's tables, which must have the graph's edges and its variables by name or alias.

    A value is the position of its state in the file.
    """
    structure = Structure.of(graph)
    model = _read(Path(path))
    names = _names_in_file(graph, set(model.nodes), path)
    parents = [[names[parent] for parent in of_node] for of_node in structure.parents]
    _check_same(
        "edges",
        {Edge(*edge) for edge in model.edges},
        {Edge(parent, name) for node, name in enumerate(names) for parent in parents[node]},
        path,
    )
    tables = [_table(model.get_cpds(name), parents[node]) for node, name in enumerate(names)]
    return CategoricalNetwork(structure, tables)


def _read(path: Path) -> Any:
    try:
        from pgmpy.readwrite import BIFReader  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("Reading a BIF file", "git") from None
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise IgdaError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        # pgmpy skips a block whose closing brace does not end its line.
        model = BIFReader(string="".join(f"{line.rstrip()}\n" for line in text.split("\n")))
        model = model.get_model()
        model.check_model()
    except Exception as error:  # pgmpy has no error of its own: a bad file can raise anything
        raise IgdaError(f"{path} is not a valid BIF file: {error}") from error
    if not model.nodes:
        raise IgdaError(f"{path} is not a valid BIF file: it declares no variables.")
    return model


def _names_in_file(graph: DescribedGraph, in_file: set[str], path: str | Path) -> list[str]:
    names = [
        v.alias if v.name not in in_file and v.alias and v.alias in in_file else v.name
        for v in graph.variables
    ]
    _check_same("variables", in_file, set(names), path)
    if len(names) > len(in_file):
        shared = some(sorted({name for name in names if names.count(name) > 1}), most=5)
        raise IgdaError(f"Several variables match {shared} in {path}. Give each its own alias.")
    return names


def _check_same(kind: str, in_file: set[Any], in_graph: set[Any], path: str | Path) -> None:
    sides = {"file": in_file - in_graph, "graph": in_graph - in_file}
    found = [
        f"Only in the {side}: {some(sorted(map(str, extra)), most=5)}."
        for side, extra in sides.items()
        if extra
    ]
    if found:
        raise IgdaError(f"{path} and the graph have different {kind}. {' '.join(found)}")


def _table(cpd: Any, parents: Sequence[str]) -> FullTable:
    values = cpd.values.transpose([cpd.variables.index(name) for name in [*parents, cpd.variable]])
    # Files round their probabilities.
    return FullTable(values.shape[-1], values / np.sum(values, axis=-1, keepdims=True))
