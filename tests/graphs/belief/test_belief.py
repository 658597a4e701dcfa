"""The belief through its public functions, on random graphs with judges of known quality."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from igda.graphs.arrays import off_diagonal
from igda.graphs.belief import Fit, best_prediction, fit, gains, outlook, probabilities, probability
from igda.graphs.belief.results import evidence_among
from igda.graphs.evidence import Evidence
from igda.graphs.variables import Variable


def world(size=20, skill=4.0, tested=0.0, seed=0):
    """A true graph, and evidence on it with a share of the pairs tested."""
    rng = np.random.default_rng(seed)
    pairs = off_diagonal(size)
    truth = (rng.random((size, size)) < 2 / size) & pairs
    judged = 100 * np.tanh((skill * truth - 3 + rng.standard_normal((size, size))) / 2)
    seen = (rng.random((size, size)) < tested) & pairs
    nothing = np.zeros_like(pairs)
    return truth, Evidence(
        [Variable(name=f"k{each % 4} v{each}") for each in range(size)],
        np.where(pairs, judged, np.nan),
        (seen & truth).astype(int),
        (seen & ~truth).astype(int),
        required=nothing,
        forbidden=nothing,
        cited=nothing,
    )


def studied(skill, seed=0):
    """A world of 25 variables after a fifth of its pairs were tested, best first."""
    truth, evidence = world(25, skill, seed=seed)
    for _ in range(10):
        worth = gains(fit(evidence), evidence)
        chosen = worth >= np.sort(worth, axis=None)[-12]
        evidence.present[chosen & truth] = 1
        evidence.absent[chosen & ~truth] = 1
    return truth, evidence


def believed(evidence):
    return probabilities(fit(evidence), evidence)


def only(source, target, size=20):
    mask = np.zeros((size, size), dtype=bool)
    mask[source, target] = True
    return mask


def f1(predicted, truth):
    return 2 * (predicted & truth).sum() / (predicted.sum() + truth.sum())


def test_results_and_stated_knowledge_are_certain_and_nothing_else_is():
    truth, evidence = world(tested=0.3)
    evidence = replace(evidence, required=only(0, 1), forbidden=only(1, 0))
    truth[0, 1], truth[1, 0] = True, False
    known = (evidence.present + evidence.absent > 0) | only(0, 1) | only(1, 0) | ~off_diagonal(20)
    p, worth = believed(evidence), gains(fit(evidence), evidence)
    assert np.array_equal(p[known], truth[known])
    assert ((p[~known] > 0) & (p[~known] < 1)).all()
    assert (worth[known] == 0).all()
    assert (worth[~known] > 0).all()


@pytest.mark.parametrize("size", [2, 3, 12])
@pytest.mark.parametrize("answer", [np.nan, -100.0, 0.0, 100.0])
@pytest.mark.parametrize("tested", [0.0, 0.5, 1.0])
def test_a_judge_with_one_answer_or_none_still_gives_a_belief(size, answer, tested):
    _, evidence = world(size, tested=tested)
    evidence = replace(evidence, judged=np.where(off_diagonal(size), answer, np.nan))
    fitted = fit(evidence)
    p = probabilities(fitted, evidence)
    expected = outlook(fitted, evidence, np.random.default_rng(0)).f1
    assert ((p >= 0) & (p <= 1)).all()
    assert (gains(fitted, evidence) >= 0).all()
    assert 0 <= expected.low <= expected.mean <= expected.high <= 1


def test_no_answer_lies_between_a_no_and_a_yes():
    _, evidence = world()
    evidence.judged[:, 0] = np.nan
    evidence.judged[2, 3], evidence.judged[4, 5] = -98, 90
    p = believed(evidence)
    assert p[2, 3] < p[1, 0] < p[4, 5]


def test_the_order_of_the_variables_does_not_matter():
    _, evidence = world(tested=0.3)
    order = np.random.default_rng(1).permutation(20)
    shuffled = believed(evidence_among(evidence, order))
    assert shuffled == pytest.approx(believed(evidence)[np.ix_(order, order)], abs=1e-6)


def test_one_pair_agrees_with_the_whole_matrix():
    _, evidence = world(8, tested=0.4)
    evidence = replace(evidence, error_rate=0.1, required=only(0, 1, 8))
    fitted = fit(evidence)
    p = probabilities(fitted, evidence)
    for pair in itertools.permutations(range(8), 2):
        assert probability(fitted, evidence, *pair) == pytest.approx(p[pair])


def test_a_fit_survives_storage_and_may_lack_a_feature():
    _, evidence = world(tested=0.3)
    stored = Fit.model_validate_json(fit(evidence).model_dump_json())
    assert stored == fit(evidence)
    for stance in stored.stances.values():
        del stance.weights["unanswered"], stance.loadings["unanswered"]
    assert probabilities(stored, evidence) == pytest.approx(believed(evidence))


def test_results_teach_how_far_to_trust_the_judge():
    def belief_in_its_yeses(agrees):
        truth, evidence = world(30, skill=6, tested=0.4)
        tested = evidence.present + evidence.absent > 0
        found = tested & (truth if agrees else np.roll(truth, 7, axis=1))
        evidence = replace(evidence, present=found * 1, absent=(tested & ~found) * 1)
        return believed(evidence)[(evidence.judged > 0) & ~tested].mean()

    assert belief_in_its_yeses(agrees=True) > 0.8
    assert belief_in_its_yeses(agrees=False) < 0.2


def test_stated_knowledge_teaches_nothing_about_the_judge():
    truth, evidence = world()
    assert fit(replace(evidence, required=truth, forbidden=evidence.judged < -95)) == fit(evidence)


def test_a_cited_result_teaches_trust_but_not_its_targets_effect():
    _, untested = world()
    found = only(slice(1, 6), 0)
    fresh = replace(untested, present=found * 1)
    cited = replace(fresh, cited=found)
    assert believed(fresh)[6:, 0].mean() > believed(cited)[6:, 0].mean()
    for name, stance in fit(cited).stances.items():
        assert stance.target_effects[0] == 0
        assert stance.weights != fit(untested).stances[name].weights


def test_a_doubtful_result_is_weighed_by_bayes_rule():
    _, evidence = world()
    evidence = replace(evidence, error_rate=0.1)
    fitted = fit(evidence)
    before = probabilities(fitted, evidence)[0, 1]
    after = probabilities(fitted, replace(evidence, present=3 * only(0, 1), absent=1 * only(0, 1)))
    assert after[0, 1] / (1 - after[0, 1]) == pytest.approx(81 * before / (1 - before), rel=0.05)


def test_a_surprise_is_worth_repeating_until_it_is_settled():
    _, evidence = world()
    evidence.judged[0, 1] = -80

    def worth(present, absent):
        told = replace(
            evidence, present=present * only(0, 1), absent=absent * only(0, 1), error_rate=0.1
        )
        return gains(fit(told), told)[0, 1]

    assert worth(1, 0) > worth(0, 0) > worth(0, 1)
    assert worth(6, 0) == worth(0, 3) == 0


def test_the_prediction_is_the_best_of_all_sets():
    p = np.random.default_rng(0).random((3, 3)) ** 3
    sets = [np.reshape(each, (3, 3)) for each in itertools.product([False, True], repeat=9)]
    scores = [2 * p[each].sum() / (each.sum() + p.sum()) for each in sets]
    predicted, expected = best_prediction(p)
    assert np.array_equal(predicted, sets[np.argmax(scores)])
    assert expected == pytest.approx(max(scores))


@pytest.mark.parametrize("level", [0.0, 0.01, 1.0])
def test_the_prediction_treats_ties_alike(level):
    predicted, _ = best_prediction(level * off_diagonal(5))
    assert np.array_equal(predicted, off_diagonal(5) & (level > 0))


def test_testing_by_gain_beats_testing_at_random():
    truth, evidence = studied(skill=2.5)
    _, at_random = world(25, skill=2.5, tested=0.2)
    scores = [f1(best_prediction(believed(each))[0], truth) for each in (evidence, at_random)]
    assert scores[0] > scores[1] + 0.15


def test_the_outlook_is_near_the_truth():
    errors, covered = [], []
    for seed in range(12):
        truth, evidence = studied(skill=2 + seed % 3, seed=seed)
        real = f1(best_prediction(believed(evidence))[0], truth)
        expected = outlook(fit(evidence), evidence, np.random.default_rng(seed)).f1
        errors.append(abs(expected.mean - real))
        covered.append(expected.low <= real <= expected.high)
    assert np.mean(errors) < 0.1
    assert np.mean(covered) > 0.7


def test_nothing_is_in_doubt_once_every_pair_is_tested():
    _, evidence = world(tested=1.0)
    ahead = outlook(fit(evidence), evidence, np.random.default_rng(0))
    assert (ahead.f1.low, ahead.missed.high, ahead.false.high) == (1, 0, 0)
