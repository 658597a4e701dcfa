"""Notices when a model's replies are so seldom readable that going on would only cost money."""

from collections import Counter

from igda.agents.record.calls import Call

_ENOUGH_REPLIES = 24
_ENOUGH_PROMPTS = 4


class Readability:
    def __init__(self, model: str, *, proven: bool) -> None:
        self._model = model
        self.proven = proven
        """Whether the model has given any readable reply in this study."""
        self._counts: Counter[str] = Counter()
        self._prompts: set[str] = set()
        self._example = ""

    def see(self, call: Call, *, strict: bool) -> None:
        if call.status == "blocked":
            self._counts["blocked"] += 1
            return
        # Only prompts that were asked again count: a schema may yet make the replies readable.
        if strict and len(self._prompts) < _ENOUGH_PROMPTS:
            self._prompts.add(call.key)
        for reply in call.replies:
            self._counts["replies"] += 1
            self.proven |= reply.value is not None
            self._counts["cut"] += reply.finish == "length"
            self._example = reply.text

    def is_hopeless(self) -> bool:
        enough = (
            self._counts["replies"] >= _ENOUGH_REPLIES and len(self._prompts) >= _ENOUGH_PROMPTS
        )
        return enough and (not self.proven or self._mostly_cut())

    def cause(self) -> str:
        if self._mostly_cut():
            return (
                f"Most replies of {self._model} were cut off at the token limit before the answer. "
                "Raise --max-tokens, or the server's own limit: reasoning models need thousands."
            )
        if self._counts["blocked"] > self._counts["replies"]:
            return f"The provider's content filter blocked every prompt to {self._model}."
        return (
            f"No reply of {self._model} was readable: none gave its answer in the form asked for. "
            f"One was {self._example[:200]!r}. Try a more capable model; `igda trace` shows all."
        )

    def _mostly_cut(self) -> bool:
        return self._counts["cut"] * 2 > self._counts["replies"]
