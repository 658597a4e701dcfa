"""The belief through its public functions, on random graphs with judges of known quality."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from igda.graphs.arrays import logit, off_diagonal, sigmoid
from igda.graphs.belief import Calibrated, FaceValue, best_prediction
from igda.graphs.belief.outlook import drawn_counts
from igda.graphs.judgements import Revision, as_signed
from igda.graphs.variables import Variable

from support import evidence_of, told


def world(size=20, skill=4.0, tested=0.0, seed=0):
    """A true graph, and evidence on it with a share of the pairs tested."""
    rng = np.random.default_rng(seed)
    pairs = off_diagonal(size)
    truth = (rng.random((size, size)) < 2 / size) & pairs
    judged = 100 * np.tanh((skill * truth - 3 + rng.standard_normal((size, size))) / 2)
    seen = (rng.random((size, size)) < tested) & pairs
    variables = [Variable(name=f"k{each % 4} v{each}") for each in range(size)]
    return truth, told(evidence_of(variables, judged), seen & truth, seen & ~truth)


def studied(skill, seed=0):
    """A world of 25 variables after a fifth of its pairs were tested, best first."""
    truth, evidence = world(25, skill, seed=seed)
    for _ in range(10):
        worth = Calibrated(evidence).gains
        chosen = worth >= np.sort(worth, axis=None)[-12]
        evidence = told(evidence, chosen & truth, chosen & ~truth)
    return truth, evidence


def believed(evidence):
    return Calibrated(evidence).probabilities


def judging(evidence, *changes):
    judged = evidence.judged.copy()
    for cells, confidence in changes:
        judged[cells] = confidence
    return replace(evidence, judged=judged)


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
    known = evidence.tested | only(0, 1) | only(1, 0) | ~off_diagonal(20)
    p, worth = believed(evidence), Calibrated(evidence).gains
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
    belief = Calibrated(evidence)
    p, expected = belief.probabilities, belief.outlook.f1
    assert ((p >= 0) & (p <= 1)).all()
    assert (belief.gains >= 0).all()
    assert 0 <= expected.low <= expected.mean <= expected.high <= 1


def test_no_answer_lies_between_a_no_and_a_yes():
    _, evidence = world()
    p = believed(judging(evidence, (np.s_[:, 0], np.nan), ((2, 3), -98), ((4, 5), 90)))
    assert p[2, 3] < p[1, 0] < p[4, 5]


def test_the_order_of_the_variables_does_not_matter():
    _, evidence = world(tested=0.3)
    order = np.random.default_rng(1).permutation(20)
    block, variables = np.ix_(order, order), [evidence.variables[each] for each in order]
    shuffled = evidence_of(variables, evidence.judged[block]).with_results(evidence.results)
    assert believed(shuffled) == pytest.approx(believed(evidence)[block], abs=1e-6)


@pytest.mark.parametrize("kind", [Calibrated, FaceValue])
def test_the_majority_of_a_pairs_results_decides_it(kind):
    _, evidence = world()
    belief = kind(told(evidence, only(0, 1) + 2 * only(2, 3), 2 * only(0, 1) + only(2, 3)))
    signed = belief.confidences[[0, 2], [1, 3]]
    before = as_signed(belief.apart_from_results[[0, 2], [1, 3]])
    assert list(np.sign(signed - before)) == [-1, 1]
    assert list(abs(signed) == 100) == [kind is FaceValue] * 2  # the results disagree


def test_evidence_cannot_be_changed():
    _, evidence = world()
    later = told(evidence, only(0, 1), only(1, 0))
    assert (len(evidence.results), evidence.tested.sum(), later.tested.sum()) == (0, 0, 2)
    with pytest.raises(ValueError, match="read-only"):
        later.judged[0, 1] = 0


def test_results_teach_how_far_to_trust_the_judge():
    def belief_in_its_yeses(agrees):
        truth, untested = world(30, skill=6)
        tested = world(30, skill=6, tested=0.4)[1].tested
        found = tested & (truth if agrees else np.roll(truth, 7, axis=1))
        evidence = told(untested, found, tested & ~found)
        return believed(evidence)[(evidence.judged > 0) & ~tested].mean()

    assert belief_in_its_yeses(agrees=True) > 0.8
    assert belief_in_its_yeses(agrees=False) < 0.2


def test_stated_knowledge_teaches_nothing_about_the_judge():
    truth, evidence = world()
    stated = replace(evidence, required=truth, forbidden=evidence.judged < -95)
    assert Calibrated(stated).fit == Calibrated(evidence).fit


def test_a_cited_result_teaches_trust_but_not_its_targets_effect():
    _, untested = world()
    fresh = told(untested, only(slice(1, 6), 0), 0)
    seen = [result.id for result in fresh.results]
    cited = fresh.with_revisions([Revision(sources=[], targets=[], values=[], cites=seen)])
    assert believed(fresh)[6:, 0].mean() > believed(cited)[6:, 0].mean()
    for name, stance in Calibrated(cited).fit.stances.items():
        assert stance.target_effects[0] == 0
        assert stance.weights != Calibrated(untested).fit.stances[name].weights


def test_a_doubtful_result_is_weighed_by_bayes_rule():
    before = Calibrated(world(tested=0.3)[1].with_error_rate(0.1))
    pair = tuple(np.argwhere(before.evidence.unknown)[0])
    after = Calibrated(told(before.evidence, 3 * only(*pair), only(*pair)))
    p, q = before.probabilities[pair], after.probabilities[pair]
    assert q / (1 - q) == pytest.approx(81 * p / (1 - p), rel=0.5)


def test_a_surprise_is_worth_repeating_until_it_is_settled():
    evidence = judging(world()[1], ((0, 1), -80)).with_error_rate(0.1)

    def worth(present, absent):
        return Calibrated(told(evidence, present * only(0, 1), absent * only(0, 1))).gains[0, 1]

    assert worth(1, 0) > worth(0, 0) > worth(0, 1)
    assert worth(6, 0) == worth(0, 3) == 0


def test_the_prediction_is_the_best_of_all_sets():
    p = np.random.default_rng(0).random((3, 3)) ** 3
    sets = [np.reshape(each, (3, 3)) for each in itertools.product([False, True], repeat=9)]
    scores = [2 * p[each].sum() / (each.sum() + p.sum()) for each in sets]
    assert np.array_equal(best_prediction(p), sets[np.argmax(scores)])


@pytest.mark.parametrize(("level", "is_in"), [(0, False), (0.05, False), (0.3, True), (1, True)])
def test_the_prediction_treats_ties_alike_and_leaves_out_the_very_unlikely(level, is_in):
    assert np.array_equal(best_prediction(level * off_diagonal(5)), off_diagonal(5) & is_in)


def test_testing_by_gain_beats_testing_at_random():
    truth, evidence = studied(skill=2.5)
    _, at_random = world(25, skill=2.5, tested=0.2)
    scores = [f1(best_prediction(believed(each)), truth) for each in (evidence, at_random)]
    assert scores[0] > scores[1] + 0.15


def test_the_outlook_is_near_the_truth():
    errors, covered = [], []
    for seed in range(12):
        truth, evidence = studied(skill=2 + seed % 3, seed=seed)
        real = f1(best_prediction(believed(evidence)), truth)
        expected = Calibrated(evidence).outlook.f1
        errors.append(abs(expected.mean - real))
        covered.append(expected.low <= real <= expected.high)
    assert np.mean(errors) < 0.1
    assert np.mean(covered) > 0.8


def test_nothing_is_in_doubt_once_every_pair_is_tested():
    _, evidence = world(tested=1.0)
    ahead = Calibrated(evidence).outlook
    assert (ahead.f1.low, ahead.missed.high, ahead.false.high) == (1, 0, 0)


@pytest.mark.parametrize("chances", [[0.02] * 400, [0.99] * 20 + [0.5] * 4, [0.3]])
def test_drawn_counts_are_like_those_of_edges_with_shifted_log_odds(chances):
    p, rng = np.array(chances), np.random.default_rng(0)
    shifted = sigmoid(logit(p) + rng.normal(0, 0.3, (20_000, 1)))
    direct = (rng.random(shifted.shape) < shifted).sum(axis=1)
    drawn = drawn_counts(p, 0.3**2, 20_000, rng)
    assert drawn.mean() == pytest.approx(p.sum(), rel=0.03)
    assert drawn.std() == pytest.approx(direct.std(), rel=0.3)
