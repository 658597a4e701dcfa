"""A method, a belief and a judge of one's own, with no change to the package."""

from functools import cached_property

import numpy as np
import pytest

from igda import Edge, IgdaError, Study
from igda.agents import selectors, updaters
from igda.agents.judges.base import Judge
from igda.agents.methods import Method
from igda.graphs.belief import Belief
from igda.graphs.experiments import EdgeTest
from igda.graphs.judgements import Guess

from support import FARM, FARM_EDGES, FARM_PRIOR, on_the_farm


class BaseRate(Belief):
    """Halfway between the judge and the share of tested pairs that were edges."""

    @cached_property
    def probabilities(self):
        evidence = self.evidence
        rate = (evidence.found.sum() + 1) / (evidence.decided.sum() + 2)
        return np.where(
            evidence.decided, evidence.found, (rate + (evidence.judged + 100) / 200) / 2
        )


class Downstream(Judge):
    """Takes the list to be in causal order, and doubts the neighbours of any result."""

    name = "downstream"

    def guess(self, evidence, wanted, step):
        return Guess(np.where(np.triu(wanted), 60.0, -60.0))

    def revise(self, evidence, reviews, step):
        return [review.answered(np.full(len(review.sources), -80.0)) for review in reviews]


MINE = Method("base-rate", BaseRate, selectors.greatest_gain, updaters.neighbours)


def test_they_run_the_study_and_every_report(tmp_path):
    study = Study.create(tmp_path / "s", FARM, method=MINE, model=Downstream(), per_round=1)
    assert study.confidences()["rain", "soil"] == pytest.approx(30)
    study.tell({("rain", "soil"): True})
    study.close_round()
    assert study.confidences()["rain", "pests"] == pytest.approx(100 * (2 / 3 + 0.1 - 1))

    study = Study.open(tmp_path / "s", method=MINE, model=Downstream())
    study.run(on_the_farm)
    assert set(study.graph().edges) == FARM_EDGES
    assert (study.status().method, study.status().judge) == ("base-rate", "downstream")
    assert [len(round_.edges) for round_ in study.history()][:2] == [6, 4]
    assert "revised it to 10%" in str(study.why("rain", "pests").history)
    study.export(tmp_path / "report.html")


def test_a_file_holds_only_their_names_and_asks_for_them_again(tmp_path):
    Study.create(tmp_path / "s", FARM, method=MINE, model=Downstream())
    with pytest.raises(IgdaError, match=r"no method called 'base-rate'.*method="):
        Study.open(tmp_path / "s")
    with pytest.raises(IgdaError, match="uses the judge downstream"):
        Study.open(tmp_path / "s", method=MINE).run(on_the_farm)


def test_a_method_cannot_take_the_name_of_another():
    with pytest.raises(IgdaError, match="Choose a new name"):
        Study.create(None, FARM, prior=FARM_PRIOR, method=Method("igda", BaseRate, MINE.select))


def test_a_selector_that_proposes_only_what_is_settled_ends_the_study():
    stuck = Method("stuck", BaseRate, lambda *_: [EdgeTest.of(Edge("rain", "soil"), None, "")])
    knowledge = {"required": [("rain", "soil")]}
    study = Study.create(None, FARM, prior=FARM_PRIOR, method=stuck, knowledge=knowledge)
    assert (study.ask(), study.round) == ([], 1)
