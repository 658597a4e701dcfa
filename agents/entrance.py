"""What must happen before LangGraph starts a run, for which it has no hook."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from igda.agents.state import Input
from igda.agents.tracing import without_payloads
from igda.graphs.errors import IgdaError, suggestion


class GuardedGraph(StateGraph[Any, Any, Any, Any]):
    def compile(self, *args: Any, **options: Any) -> CompiledStateGraph[Any, Any, Any, Any]:
        compiled = super().compile(*args, **options)
        compiled.__class__ = _GuardedMachine
        return compiled


class _GuardedMachine(CompiledStateGraph[Any, Any, Any, Any]):
    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, _admitted(input, config or {}), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, _admitted(input, config or {}), **options)


def _admitted(given: object, config: RunnableConfig) -> RunnableConfig:
    """LangGraph would drop what the machine does not read, without a word."""
    # A subgraph is handed all of its parent's state.
    is_a_node = "langgraph_node" in config.get("metadata", {})
    inputs = Input.__annotations__
    for name in (
        given.keys() - inputs.keys() if isinstance(given, Mapping) and not is_a_node else ()
    ):
        raise IgdaError(
            f"There is no input called {name!r}.{suggestion(str(name), inputs)} The inputs are "
            f"{', '.join(inputs)}."
        )
    if isinstance(given, Command) and (given.update or given.goto):
        raise IgdaError("A command can only resume. Give any other change as a new run's input.")
    return without_payloads(config)
