"""What an experiment tool does, and how a function, a LangChain tool or a graph becomes one."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

from igda.graphs.errors import IgdaError
from igda.graphs.experiments import EdgeTest, Outcome, as_outcome
from igda.graphs.variables import Edge
from igda.tools.known_graph import KnownGraph
from igda.tools.person import Person

if TYPE_CHECKING:
    import networkx as nx
    from langchain_core.tools import BaseTool


class ExperimentTool(Protocol):
    def __call__(self, edges: Sequence[EdgeTest], /) -> Mapping[Edge, Outcome]:
        """Whether each source directly affects its target; None if inconclusive.

        A tool may answer only some. Those are saved, and it is asked for the rest. Answering none
        ends the run and leaves the round open.
        """


ToolLike: TypeAlias = (
    "ExperimentTool | Person | Callable[[str, str], Any] | BaseTool | nx.DiGraph[Any]"
)


class EdgeFunction:
    """Answers one edge a call, so each result is saved before the next experiment starts."""

    def __init__(self, function: Callable[[str, str], Any]) -> None:
        self._function = function

    def __call__(self, edges: Sequence[Edge]) -> dict[Edge, Outcome]:
        edge = edges[0]
        value = self._function(edge.source, edge.target)
        if inspect.isawaitable(value):
            # In a thread of its own, since a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                value = thread.submit(asyncio.run, _awaited(value)).result()
        try:
            return {edge: as_outcome(value)}
        except IgdaError as error:
            raise IgdaError(f"The tool's answer for {edge}: {error}") from None


def as_tool(tool: ToolLike) -> ExperimentTool:
    import networkx as nx
    from langchain_core.tools import BaseTool

    if isinstance(tool, nx.DiGraph):
        return KnownGraph(tool.edges())
    if isinstance(tool, BaseTool):
        return EdgeFunction(_from_langchain(tool))
    if not callable(tool):
        raise IgdaError(
            f"A {type(tool).__name__} cannot answer experiments. Pass an experiment tool, a "
            "function (source, target) -> bool, a LangChain tool or a networkx.DiGraph."
        )
    parameters = inspect.signature(tool).parameters.values()
    needed = [p for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    if len(needed) == 1:
        return cast(ExperimentTool, tool)
    return EdgeFunction(cast(Callable[[str, str], Any], tool))


def _from_langchain(tool: "BaseTool") -> Callable[[str, str], Any]:
    names = list(tool.args)[:2]
    for usual in (["source", "target"], ["cause", "effect"]):
        if set(usual) <= tool.args.keys():
            names = usual
    if len(names) < 2:
        raise IgdaError(f"The tool {tool.name} must take two arguments: a source and a target.")
    call = tool.ainvoke if getattr(tool, "coroutine", None) else tool.invoke
    return lambda *edge: call(dict(zip(names, edge, strict=True)))


async def _awaited(value: Awaitable[Any]) -> Any:
    return await value
