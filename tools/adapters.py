"""What an experiment tool does, and how a function, a LangChain tool or a graph becomes one."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Perturbation, Proposed, as_answer, fields_of
from igda.tools.known_graph import KnownGraph
from igda.tools.person import Person

if TYPE_CHECKING:
    import networkx as nx
    from langchain_core.tools import BaseTool


class ExperimentTool(Protocol):
    def __call__(self, experiments: Sequence[Proposed], /) -> Mapping[Any, object]:
        """For an edge, whether its source directly affects its target. For a perturbation, its
        readings. None if inconclusive.

        A tool may answer only some. Those are saved, and it is asked for the rest. Answering none
        ends the run and leaves the round open.
        """


ToolLike: TypeAlias = "Person | Callable[..., Any] | BaseTool | nx.DiGraph[Any]"


def as_tool(tool: ToolLike) -> ExperimentTool:
    import networkx as nx
    from langchain_core.tools import BaseTool

    if isinstance(tool, nx.DiGraph):
        signs = [tool.edges[edge].get("sign") for edge in tool.edges]
        return KnownGraph(tool.edges, signs=[sign if sign in (1, -1) else 0 for sign in signs])
    if isinstance(tool, BaseTool):
        return _from_langchain(tool)
    if not callable(tool):
        raise IgdaError(
            f"A {type(tool).__name__} cannot answer experiments. Pass an experiment tool, a "
            "function, a LangChain tool or a networkx.DiGraph."
        )
    return _from_function(tool)


def _from_function(function: Callable[..., Any]) -> ExperimentTool:
    parameters = inspect.signature(function).parameters
    needed = [
        name
        for name, each in parameters.items()
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    if needed == ["experiments"]:
        return function

    def perturb(experiment: Perturbation) -> Any:
        if "variable" in parameters:
            return function(**_arguments(experiment, parameters))
        if len(needed) > 1:
            raise _not_for_perturbations()
        try:
            return function(experiment)
        except TypeError as error:
            error.add_note("A tool gets a list only if its argument is named `experiments`.")
            raise

    def answer(experiments: Sequence[Proposed]) -> Any:
        if not isinstance(first := experiments[0], Perturbation):
            return function(experiments) if len(needed) == 1 else _one(first, function(*first))
        return _one(first, perturb(first))

    return answer


def _from_langchain(tool: "BaseTool") -> ExperimentTool:
    call = tool.ainvoke if getattr(tool, "coroutine", None) else tool.invoke
    names = list(tool.args)[:2]
    for usual in (["source", "target"], ["cause", "effect"]):
        if set(usual) <= tool.args.keys():
            names = usual

    def arguments(experiment: Proposed) -> dict[str, Any]:
        if not isinstance(experiment, Perturbation):
            if len(names) < 2:
                raise IgdaError(
                    f"The tool {tool.name} must take two arguments: a source and a target."
                )
            return dict(zip(names, experiment, strict=True))
        if "variable" in tool.args:
            return _arguments(experiment, tool.args)
        if len(names) != 1:
            raise _not_for_perturbations()
        is_text = tool.args[names[0]].get("type") == "string"
        return {names[0]: experiment.question if is_text else fields_of(experiment)}

    def answer(experiments: Sequence[Proposed]) -> Any:
        return _one(experiments[0], call(arguments(experiments[0])))

    return answer


def _arguments(experiment: Perturbation, taken: Collection[str]) -> dict[str, Any]:
    """A tool that was not told what to hold, or which way to go, would do another experiment."""
    if experiment.held and "held" not in taken:
        raise IgdaError("The tool has no argument `held`. Add it, or give the study hold=0.")
    if experiment.direction == "up" and "direction" not in taken:
        raise IgdaError(f"The tool has no argument `direction`, so it cannot {experiment}.")
    return {name: value for name, value in fields_of(experiment).items() if name in taken}


def _not_for_perturbations() -> IgdaError:
    return IgdaError(
        "This study proposes perturbations. Its tool takes one argument, the experiment, or the "
        "arguments variable, direction and held."
    )


def _one(experiment: Proposed, value: Any) -> dict[Proposed, object]:
    """One experiment a call, so that each result is saved before the next one starts."""
    if inspect.isawaitable(value):
        # In a thread of its own, since a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            value = thread.submit(asyncio.run, _awaited(value)).result()
    if isinstance(experiment, Perturbation) and isinstance(value, str):
        with suppress(ValueError):  # a LangChain tool often gives its JSON as text
            value = json.loads(value)
    try:
        return {experiment: as_answer(experiment, value).outcome}
    except IgdaError as error:
        raise IgdaError(f"The tool's answer for {experiment}: {error}") from None


async def _awaited(value: Awaitable[Any]) -> Any:
    return await value
