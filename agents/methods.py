"""Each method is one row that names its parts."""

from collections.abc import Callable
from dataclasses import dataclass

from igda.agents import ablations, selectors, updaters
from igda.agents.judges.base import Judge
from igda.agents.judges.listing import ListingJudge
from igda.agents.judges.pairwise import PairwiseJudge
from igda.graphs.belief import Belief, FaceValue, WholeGraph
from igda.graphs.experiments import Kind
from igda.graphs.scales import Scale


@dataclass(frozen=True)
class Method:
    name: str
    belief: type[Belief]
    select: selectors.Selector
    """Of edge tests."""
    update: updaters.Updater | None = None
    chat_judge: Callable[[str], Judge] = PairwiseJudge
    """How it asks a chat model."""
    needs_chat_model: bool = False
    select_perturbations: selectors.Selector | None = None
    can_focus: bool = False
    """Whether its selectors attend to the setting `focus`."""

    @property
    def scale(self) -> Scale:
        """The judge's word, taken at face value, is no probability."""
        return "confidence" if issubclass(self.belief, FaceValue) else "probability"

    def selector(self, kind: Kind) -> selectors.Selector:
        return (kind == "perturbation" and self.select_perturbations) or self.select


_ROWS = (
    Method(
        "calibrated",
        WholeGraph,
        selectors.greatest_gain,
        updaters.surprised_targets,
        ListingJudge,
        select_perturbations=selectors.most_telling,
        can_focus=True,
    ),
    Method("igda", FaceValue, selectors.least_confident, updaters.neighbours),
    Method("static", FaceValue, selectors.least_confident),
    Method("random", FaceValue, selectors.at_random),
    Method(
        "model-selects",
        FaceValue,
        ablations.chosen_by_model,
        updaters.neighbours,
        ablations.VotingJudge,
        needs_chat_model=True,
    ),
    Method(
        "global-update",
        FaceValue,
        selectors.least_confident,
        ablations.whole_graph,
        ablations.GlobalJudge,
        needs_chat_model=True,
    ),
)
METHODS = {method.name: method for method in _ROWS}
