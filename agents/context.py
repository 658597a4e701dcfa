"""What a run is given besides its state. All of it has a default, so a server needs none."""

from dataclasses import dataclass, field

from igda.agents.calls.caller import Caller
from igda.agents.calls.models import Models
from igda.agents.calls.step import Step
from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.judges.protocol import Judge
from igda.agents.judges.recorded import RecordedJudge
from igda.agents.methods import method_named
from igda.agents.observer import Observer
from igda.agents.record.calls import CallLog
from igda.agents.record.database import Database
from igda.agents.record.journal import Decision, Journal
from igda.agents.record.state import StudyState
from igda.agents.settings import EMBEDDED, RECORDED
from igda.tools import Person, ToolLike


@dataclass
class Context:
    tool: ToolLike = field(default_factory=Person)
    models: Models = field(default_factory=Models)
    observer: Observer = field(default_factory=Observer)
    journal: Journal | None = None
    """Without one, the graph's checkpointer holds the study."""

    def commit(self, study: StudyState, decide: Decision) -> StudyState:
        if self.journal:
            return self.journal.commit(decide)
        events = decide(study)
        study = study.model_copy(deep=True)  # the checkpointer may still be saving the old one
        for event in events:
            study.apply(event)
        return study

    def caller(self, study: StudyState, node: str) -> Caller:
        settings = study.settings
        first = node == "first_guess"
        step = Step(
            round=0 if first and not study.guessed_by else study.rounds_done + 1,
            node=node,
            model=_judge_at(study, node),
            base_url=settings.base_url if first else settings.update_base_url or settings.base_url,
            settings=settings,
            log=self.journal.calls if self.journal else CallLog(Database(None, create=True)),
            observer=self.observer,
        )
        return Caller(step, self.models)

    def judge(self, study: StudyState, node: str) -> Judge:
        name = _judge_at(study, node)
        if name == EMBEDDED:
            return EmbeddedJudge()
        if name == RECORDED:
            return RecordedJudge()
        chat_judge = method_named(study.settings.method).chat_judge
        return chat_judge(self.caller(study, node), study.settings)


def _judge_at(study: StudyState, node: str) -> str:
    return study.first_judge if node == "first_guess" else study.update_judge
