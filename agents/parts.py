"""A study's file holds only names. These are the methods, judges and models that they stand for."""

from collections.abc import Mapping
from typing import Any

from igda.agents.calls.models import OWN_JUDGE, Models
from igda.agents.judges.base import Judge, RecordedJudge
from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.methods import METHODS, Method
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError, suggestion


class Parts:
    def __init__(self) -> None:
        self.models = Models()
        self._methods = dict(METHODS)
        self._judges: dict[str, Judge] = {EmbeddedJudge.name: EmbeddedJudge()}

    def admit(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Settings straight from the user, with each object of theirs replaced by its name."""
        settings = dict(given)
        if isinstance(method := settings.get("method"), Method):
            if self._methods.setdefault(method.name, method) is not method:
                raise IgdaError(f"Another method is called {method.name!r}. Choose a new name.")
            settings["method"] = method.name
        for name in ("model", "update_model"):
            if isinstance(judge := settings.get(name), Judge):
                settings[name] = OWN_JUDGE + judge.name
                self._judges[settings[name]] = judge
        return self.models.admit(settings)

    def method(self, name: str) -> Method:
        if name not in self._methods:
            raise IgdaError(
                f"There is no method called {name!r}.{suggestion(name, self._methods)} The methods "
                f"are {', '.join(self._methods)}. Pass one of your own as method=."
            )
        return self._methods[name]

    def judge(self, name: str, study: StudyState) -> Judge:
        """A name that is no other judge's is a chat model's."""
        known = {**self._judges, RecordedJudge.name: RecordedJudge(study.prior)}
        return known.get(name) or study.method.chat_judge(name)

    def judges(self, study: StudyState) -> tuple[Judge, Judge]:
        """The judge of the first guess, and that of the updates."""
        first = study.settings.model or (RecordedJudge if study.prior else EmbeddedJudge).name
        return self.judge(first, study), self.judge(study.settings.update_model or first, study)
