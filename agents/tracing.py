"""What LangSmith gets, if tracing is on: rounds, their nodes, and under those the model calls.

The state, the input and the output of a run hold notes and data, so none of them is sent.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from langchain_core.callbacks import (
    BaseCallbackManager,
    CallbackManager,
    CallbackManagerForChainRun,
)
from langchain_core.runnables import RunnableConfig, RunnableLambda, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import LangChainTracer
from langgraph.types import TracePolicy, omit_payload
from langsmith import tracing_context
from langsmith.utils import tracing_is_enabled

from igda.agents.calls.prompt import Prompt
from igda.agents.step import Step

T = TypeVar("T")

RUNS_PER_TRACE = 20_000
"""LangSmith takes 25,000. A longer step goes on in a new trace."""
_OURS = "igda"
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


class _DiscreetTracer(LangChainTracer):
    """Drops the input and output of igda's runs, and traces all others as usual."""

    def on_chain_start(self, serialized: Any, inputs: Any, **options: Any) -> Any:
        is_ours = _OURS in (options.get("metadata") or {})
        return super().on_chain_start(serialized, {} if is_ours else inputs, **options)

    def on_chain_end(self, outputs: Any, **options: Any) -> Any:
        run = self.run_map.get(str(options["run_id"]))
        return super().on_chain_end({} if run and _OURS in run.metadata else outputs, **options)


def without_payloads(config: RunnableConfig) -> RunnableConfig:
    """LangGraph's trace policy covers a node, but not the input and output of the run itself."""
    inherited = ensure_config().get("callbacks")
    given = CallbackManager.configure(config.get("callbacks")).inheritable_handlers
    for handler in (*given, *CallbackManager.configure(inherited).inheritable_handlers):
        if type(handler) is LangChainTracer:
            handler.__class__ = _DiscreetTracer  # in place, since LangGraph inherits it too
    config = {**config, "metadata": {**config.get("metadata", {}), _OURS: True}}
    has_its_parents = inherited or isinstance(config.get("callbacks"), BaseCallbackManager)
    return config if has_its_parents else {**config, "callbacks": given}
