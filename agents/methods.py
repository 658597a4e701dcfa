"""Each method is one row: how a chat model is asked, what is selected, updated and concluded."""

from collections.abc import Callable
from dataclasses import dataclass

from igda.agents import ablations, selectors, updaters
from igda.agents.calls.caller import Caller
from igda.agents.judges.listing import ListingJudge
from igda.agents.judges.pairwise import PairwiseJudge
from igda.agents.judges.protocol import Judge
from igda.agents.record.events import Updated
from igda.agents.record.state import StudyState
from igda.agents.settings import Settings
from igda.graphs.errors import IgdaError, suggestion
from igda.graphs.judgements import Revision


def average(state: StudyState, revisions: list[Revision]) -> Updated:
    """Step 5 of Algorithm 1. The graph takes the mean, so a correction can take it again."""
    return Updated(revisions=revisions)


def recalibrate(state: StudyState, revisions: list[Revision]) -> Updated:
    return Updated(revisions=revisions, fit=state.graph.fit_after(revisions))


@dataclass(frozen=True)
class Method:
    chat_judge: Callable[[Caller, Settings], Judge]
    select: selectors.Selector
    update: updaters.Updater
    aggregate: Callable[[StudyState, list[Revision]], Updated]
    needs_chat_model: bool = False

    @property
    def calibrated(self) -> bool:
        return self.aggregate is recalibrate


METHODS = {
    "calibrated": Method(
        ListingJudge, selectors.greatest_gain, updaters.surprised_targets, recalibrate
    ),
    "igda": Method(PairwiseJudge, selectors.least_confident, updaters.neighbours, average),
    "static": Method(PairwiseJudge, selectors.least_confident, updaters.nothing, average),
    "random": Method(PairwiseJudge, selectors.at_random, updaters.nothing, average),
    "model-selects": Method(
        ablations.VotingJudge,
        ablations.chosen_by_model,
        updaters.neighbours,
        average,
        needs_chat_model=True,
    ),
    "global-update": Method(
        ablations.GlobalJudge,
        selectors.least_confident,
        ablations.whole_graph,
        average,
        needs_chat_model=True,
    ),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise IgdaError(
            f"There is no method called {name!r}.{suggestion(name, METHODS)} "
            f"The methods are {', '.join(METHODS)}."
        )
    return METHODS[name]
