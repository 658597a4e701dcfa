"""Nests a step's calls under its node in LangSmith. Unless tracing is on, nothing is sent."""

from langchain_core.callbacks import CallbackManager, CallbackManagerForChainRun
from langchain_core.runnables import RunnableConfig, ensure_config
from langsmith import tracing_context
from langsmith.utils import tracing_is_enabled

from igda.agents.calls.prompt import Prompt

RUNS_PER_TRACE = 20_000
"""LangSmith takes 25,000. A longer step goes on in a new trace."""


class StepTrace:
    def __init__(self, round_: int, node: str) -> None:
        self._callbacks = ensure_config().get("callbacks")
        self._place = {"round": round_, "node": node}
        self._runs = 0
        self._sequels: list[CallbackManagerForChainRun] = []

    def config_for(self, prompt: Prompt, attempt: int) -> RunnableConfig:
        if self._runs and self._runs % RUNS_PER_TRACE == 0 and tracing_is_enabled():
            name = "round {round}, {node} continued".format_map(self._place)
            with tracing_context(parent=False):
                root = CallbackManager.configure(inheritable_metadata=self._place)
                self._sequels.append(root.on_chain_start(None, {}, name=name))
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
