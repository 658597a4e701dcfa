"""Random sequences of ask, tell, withdraw and reopen, against a plain dictionary of results."""

import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from igda import IgdaError, Study

from support import Scripted

NAMES = list("ABC")
edges = st.sampled_from(list(itertools.permutations(NAMES, 2)))
outcomes = st.sampled_from([True, False, None])


class Lab(RuleBasedStateMachine):
    @initialize(method=st.sampled_from(["calibrated", "igda"]))
    def start(self, method):
        self.folder = tempfile.TemporaryDirectory()
        self.path, self.model = Path(self.folder.name, "s"), Scripted()
        given = {"method": method, "model": self.model, "samples": 1, "per_round": 2}
        self.study = Study.create(self.path, NAMES, **given)
        self.told = {}

    @rule(outcome=outcomes)
    def answer_an_open_edge(self, outcome):
        for edge in self.study.ask()[:1]:
            self.study.tell({edge: outcome})
            self.told[edge] = outcome

    @rule(results=st.dictionaries(edges, outcomes, max_size=3), replace=st.booleans())
    def tell(self, results, replace):
        if not replace and any(self.told.get(e) not in (None, o) for e, o in results.items()):
            with pytest.raises(IgdaError, match="replace"):
                self.study.tell(results)
        else:
            self.study.tell(results, replace=replace)
            self.told |= results

    @rule(edge=edges)
    def withdraw(self, edge):
        if edge in self.told:
            self.study.withdraw(*edge)
            del self.told[edge]

    @rule()
    def close_the_round(self):
        self.study.close_round()

    @rule(name=st.sampled_from("AD"), description=st.sampled_from(["one", "two"]))
    def describe(self, name, description):
        self.study.amend(variables={name: description})

    @rule()
    def reopen(self):
        before = self.study.ask(), self.study.confidences(), self.study.status()
        prompts = len(self.model.prompts)
        self.study = Study.open(self.path, model=self.model)
        assert (self.study.ask(), self.study.confidences(), self.study.status()) == before
        assert self.study.why("A", "B").confidence == pytest.approx(before[1]["A", "B"], abs=0.01)
        assert len(self.model.prompts) == prompts

    @invariant()
    def the_study_agrees_with_the_dictionary(self):
        study, confidences = self.study, self.study.confidences()
        assert sorted((r.edge, r.present) for r in study.results) == sorted(self.told.items())
        certain = {edge: c > 0 for edge, c in confidences.items() if abs(c) == 100}
        assert certain == {edge: o for edge, o in self.told.items() if o is not None}
        assert all(study.graph().has_edge(*edge) == present for edge, present in certain.items())
        assert self.told.keys().isdisjoint(study.ask())
        assert bool(study.ask()) == (len(self.told) < len(confidences))

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()


TestLab = Lab.TestCase
TestLab.settings = settings(
    max_examples=25, stateful_step_count=20, derandomize=True, deadline=None
)
