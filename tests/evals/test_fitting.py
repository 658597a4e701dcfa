import numpy as np
import pytest

from igda import bundled
from igda.evals import cases
from igda.evals.fitting import weights
from igda.evals.fitting.lessons import case_of
from igda.graphs.belief import regression
from igda.graphs.belief.stances import IN_EVERY_STANCE, OF_DATA, STANCES, shipped


def test_the_gradient_is_that_of_the_loss_on_untested_pairs(monkeypatch):
    monkeypatch.setattr(regression, "TOLERANCE", 1e-12)
    graph = cases.made_up("sparse", 12, "test")
    case = case_of("overconfident", graph, cases.simulated_answers("overconfident", graph))
    table = weights.Table(shipped())
    lesson = table.lesson(list(case.stops(shipped()))[4][0], case.stance, case.truth)

    def loss(values):
        means, spreads = lesson.places
        prior = regression.Normal(values[means], np.exp(values[spreads]))
        log_odds = lesson.untested.log_odds(regression.regress(lesson.tested, prior).mode)
        return lesson.scale * (np.logaddexp(0, log_odds) - log_odds * lesson.truth).sum()

    steps = 1e-4 * np.eye(len(table.values))[1:]
    slopes = [(loss(table.values + step) - loss(table.values - step)) / 2e-4 for step in steps]
    gradient = weights.gradient_of(lesson, table.values)[1:]
    assert np.linalg.norm(gradient - slopes) < 0.15 * np.linalg.norm(slopes)


def test_the_shipped_constants_are_for_todays_stances():
    constants = shipped()
    assert {name: list(each.means) for name, each in constants.stances.items()} == STANCES
    assert list(constants.every_stance.means) == IN_EVERY_STANCE
    assert list(constants.data.means) == OF_DATA


@pytest.mark.parametrize("name", ["asia", "brain"])
def test_the_simulated_recordings_are_the_generators(name):
    graph = bundled.graph(name)
    made = cases.as_prior(cases.simulated_answers("overconfident", graph), graph)
    assert made.model_validate_json(bundled.prior_file("simulated", name).read_bytes()) == made
