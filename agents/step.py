"""One step of the machine, as a judge, a selector or an updater sees it. It holds no tool."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from igda.agents.calls.models import is_local
from igda.agents.calls.prompt import Prompt
from igda.agents.judges.base import Judge
from igda.agents.observer import Observer
from igda.agents.record.calls import CallLog
from igda.agents.record.state import StudyState
from igda.agents.settings import Settings
from igda.graphs.errors import IgdaError

Subject = TypeVar("Subject")

_LOCAL_CONTEXT = 4096
"""Local servers default to about this, and some cut a longer prompt without a word."""


@dataclass(frozen=True)
class Step:
    study: StudyState
    node: str
    log: CallLog
    observer: Observer

    def __str__(self) -> str:
        name = {"select": "selection"}.get(self.node, self.node.replace("_", " "))
        return f"{name} of round {self.round}" if self.round else name

    @property
    def settings(self) -> Settings:
        return self.study.settings

    @property
    def round(self) -> int:
        return 0 if self._guesses and not self.study.guessed_by else self.study.rounds_done + 1

    @cached_property
    def judge(self) -> Judge:
        first, updating = self.study.parts.judges(self.study)
        return first if self._guesses else updating

    @property
    def base_url(self) -> str | None:
        return (None if self._guesses else self.settings.update_base_url) or self.settings.base_url

    def prompt_budget(self) -> int | None:
        """The tokens that a prompt may take, leaving room for the reply. None: no known limit."""
        context = self.settings.context_tokens
        if context is None and is_local(self.base_url):
            context = _LOCAL_CONTEXT
        return context and context * 2 // 3

    def ask(
        self, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]
    ) -> list[list[Any]]:
        """For each subject, the values of the chat model's readable replies to its prompt."""
        from igda.agents.calls.caller import ask  # reading a study need not load LangChain

        if not self.judge.is_chat_model:
            raise IgdaError("This study's method needs a chat model. Name one with --model.")
        return ask(self, subjects, write)

    @property
    def _guesses(self) -> bool:
        return self.node == "first_guess"
