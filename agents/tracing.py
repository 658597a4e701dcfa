"""What LangSmith gets, if tracing is on: rounds, their nodes, and under those the model calls.

The state, the input and the output of a run hold notes and data, so none of them is sent.
"""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from langchain_core.callbacks import CallbackManager, CallbackManagerForChainRun
from langchain_core.runnables import RunnableConfig, RunnableLambda, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import LangChainTracer
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import TracePolicy, omit_payload
from langsmith import tracing_context
from langsmith.utils import tracing_is_enabled

from igda.agents.calls.prompt import Prompt
from igda.agents.step import Step

T = TypeVar("T")

RUNS_PER_TRACE = 20_000
"""LangSmith takes 25,000. A longer step goes on in a new trace."""
NO_PAYLOADS = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)


class RoundTraces:
    """A trace for each round of a run, in place of LangGraph's one for the whole of it."""

    def __init__(self) -> None:
        self._round: int | None = None
        self._root: CallbackManagerForChainRun | None = None

    def under(self, step: Step, work: Callable[[], T]) -> T:
        round_, outcome = step.round if step.study.guessed_by else 0, []
        with tracing_context(enabled=True):
            if not self._root or round_ != self._round:
                self.close()
                self._round, self._root = round_, _new_trace(f"round {round_}", round=round_)
            node = RunnableLambda[None, None](lambda _: outcome.append(work()), name=step.node)
            node.invoke(None, {"callbacks": self._root.get_child()})
        return outcome[0]

    def close(self) -> None:
        if self._root:
            self._root.on_chain_end({})


@contextmanager
def on_its_own() -> Iterator[RoundTraces | None]:
    """For a run that takes no checkpointer and no trace from a graph that it is called in."""
    traces = RoundTraces() if tracing_is_enabled() else None
    callers = var_child_runnable_config.set(None)
    try:
        with tracing_context(enabled=False):
            yield traces
    finally:
        var_child_runnable_config.reset(callers)
        if traces:
            traces.close()


class StepTrace:
    """Nests a step's calls under its node."""

    def __init__(self, round_: int, node: str) -> None:
        self._callbacks = ensure_config().get("callbacks")
        self._place = {"round": round_, "node": node}
        self._runs = 0
        self._sequels: list[CallbackManagerForChainRun] = []

    def config_for(self, prompt: Prompt, attempt: int) -> RunnableConfig:
        if self._runs and self._runs % RUNS_PER_TRACE == 0 and tracing_is_enabled():
            name = "round {round}, {node} continued".format_map(self._place)
            self._sequels.append(_new_trace(name, **self._place))
            self._callbacks = self._sequels[-1].get_child()
        self._runs += 1
        edge = {"edge": prompt.subject, "source": prompt.source, "target": prompt.target}
        return {
            "callbacks": self._callbacks,
            "run_name": prompt.subject,
            "metadata": {**self._place, **edge, "attempt": attempt},
        }

    def close(self) -> None:
        for sequel in self._sequels:
            sequel.on_chain_end({})


def _new_trace(name: str, **metadata: Any) -> CallbackManagerForChainRun:
    with tracing_context(parent=False):
        manager = CallbackManager.configure(inheritable_metadata=metadata)
        return manager.on_chain_start(None, {}, name=name)


class DiscreetGraph(StateGraph[Any, Any, Any, Any]):
    """LangGraph's trace policy covers a node, but not the input and output of the run itself."""

    def compile(self, *args: Any, **options: Any) -> CompiledStateGraph[Any, Any, Any, Any]:
        compiled = super().compile(*args, **options)
        compiled.__class__ = _DiscreetMachine
        return compiled


class _DiscreetMachine(CompiledStateGraph[Any, Any, Any, Any]):
    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, _without_payloads(config or {}), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, _without_payloads(config or {}), **options)


class _DiscreetTracer(LangChainTracer):
    def on_chain_start(self, serialized: Any, inputs: Any, **options: Any) -> Any:
        return super().on_chain_start(serialized, {}, **options)

    def on_chain_end(self, outputs: Any, *, inputs: Any = None, **options: Any) -> Any:
        return super().on_chain_end({}, **options)


def _without_payloads(config: RunnableConfig) -> RunnableConfig:
    if ensure_config().get("callbacks"):
        return config  # a subgraph, whose input and output are its parent's to trace
    handlers = CallbackManager.configure(config.get("callbacks")).inheritable_handlers
    return {**config, "callbacks": [_discreet(handler) for handler in handlers]}


def _discreet(handler: Any) -> Any:
    if isinstance(handler, LangChainTracer):
        handler = copy.copy(handler)
        handler.__class__ = _DiscreetTracer
    return handler
