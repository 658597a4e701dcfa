import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from igda.graphs.arrays import logit
from igda.graphs.belief import best_prediction
from igda.graphs.belief.outlook import outlook_of
from igda.graphs.experiments import MAX_PERTURBED_VARIABLES, Perturbation
from igda.graphs.perturbations import Lab, Posterior, Reading, Shortcut, Trial, unresolved
from igda.graphs.perturbations.inference import infer
from igda.graphs.perturbations.selection import propose
from igda.tools.known_graph import KnownGraph, Noise


def matrix(size, entries, rest=0.0):
    values = np.full((size, size), rest)
    np.fill_diagonal(values, 0)
    for pair, value in entries.items():
        values[pair] = value
    return values


def believed(prior, trials=(), **options):
    return infer(prior, np.full(prior.shape, 0.5), trials, seed=0, **options)


def lab_of(signs, passed=1, missed=0, invented=0):
    """A function that carries out a trial on the graph."""
    names = tuple(f"v{at}" for at in range(len(signs)))
    known = KnownGraph(
        [(names[source], names[target]) for source, target in np.argwhere(signs)],
        signs=signs[signs != 0].astype(int).tolist(),
        noise=Noise(passed, missed, invented),
    )

    def carry_out(variable, direction, held=()):
        way, fixed = "up" if direction > 0 else "down", tuple(names[at] for at in held)
        (read,) = known([Perturbation(names[variable], way, fixed, read=names)]).values()
        readings = np.array([Reading[read[name].upper()] for name in names], np.int8)
        return Trial(variable, direction, held, readings)

    return carry_out


# A cascade with a shortcut, an inhibition and a feedback loop.
SIGNS = matrix(6, {(0, 1): 1, (1, 2): 1, (0, 2): 1, (2, 3): -1, (3, 4): 1, (4, 3): -1, (4, 5): 1})
FLAT = matrix(6, {}, 0.2)
SHORTCUT = matrix(3, {(0, 1): 1, (1, 2): 1, (0, 2): 0.5})
DIAMOND = matrix(4, {(0, 1): 1, (0, 2): 1, (1, 3): 1, (2, 3): 1, (0, 3): 0.5})


@pytest.fixture(scope="module")
def screened():
    world = lab_of(SIGNS)
    trials = [world(variable, -1) for variable in range(6)]
    return trials, believed(FLAT, trials)


def test_a_study_from_a_flat_guess_ends_by_itself_with_the_signed_graph():
    world, trials = lab_of(SIGNS), []
    for seed in range(40):
        posterior = believed(FLAT, trials)
        if not (proposals := propose(posterior, 4, 1, Lab.unrestricted(6), trials, seed)):
            break
        trials += [world(each.variable, each.direction, each.held) for each in proposals]
    assert not proposals
    assert (best_prediction(posterior.probabilities) == (SIGNS != 0)).all()
    assert (np.sign(posterior.activating - 0.5) == SIGNS)[SIGNS != 0].all()


def test_without_trials_it_is_the_prior_and_an_empty_trial_changes_little():
    prior = matrix(8, {(0, 1): 0.9, (1, 2): 0.6, (2, 3): 0.3}, 0.03)
    assert believed(prior).probabilities == pytest.approx(prior, abs=1e-6)
    unread = Trial(0, 1, (), np.full(8, Reading.NOT_READ, np.int8))
    assert believed(prior, [unread]).probabilities == pytest.approx(prior, abs=0.08)


def test_certainties_stand_against_the_readings_and_nothing_else_becomes_certain(screened):
    prior, activating = matrix(6, {(5, 0): 1, (4, 5): 0}, 0.2), matrix(6, {(2, 3): 1}, 0.5)
    posterior = infer(prior, activating, screened[0] * 3, seed=0)
    assert ((posterior.probabilities == 1) == (prior == 1)).all()
    assert ((posterior.probabilities == 0) == (prior == 0)).all()
    assert posterior.activating[2, 3] == 1
    sampled = prior[posterior.edges["source"], posterior.edges["target"]]
    assert (sampled > 0).all()
    assert (sampled == 1).sum() == posterior.graph_count


def test_scores_narrow_on_the_real_f1_as_trials_come_in(screened):
    def interval(trials):
        posterior, predicted = believed(FLAT, trials), SIGNS != 0
        scores = posterior.scores(predicted, np.ones_like(predicted))
        f1 = outlook_of(posterior.probabilities, predicted, *scores).f1
        return f1.low, f1.high

    world = lab_of(SIGNS)
    held = [world(a, 1, (b,)) for a in range(6) for b in range(6) if a != b]
    assert interval([])[0] < 0.3
    low, high = interval(screened[0] + held)
    assert 0.75 < low <= high == 1


def test_refuted_guesses_cost_the_untested_ones_their_trust_but_not_edge_results():
    prior = matrix(12, {(n, (n + step) % 12): 0.9 for n in range(12) for step in (1, 2)}, 0.02)
    world = lab_of(np.zeros((12, 12)))
    tested = matrix(12, {(11, 0): logit(0.9) - logit(0.02)})
    p = believed(prior, [world(n, 1) for n in range(10)] * 2, tested=tested).probabilities
    assert p[10, 11] < 0.3
    assert p[11, 0] > p[10, 11] + 0.2


def test_it_learns_how_often_readings_err():
    chain = np.eye(10, k=1)

    def learnt(missed, invented):
        world = lab_of(chain, missed=missed, invented=invented)
        return believed(np.where(chain, 0.95, 0.01), [world(n % 10, 1) for n in range(80)])

    clean, noisy = learnt(0, 0), learnt(0.25, 0.12)
    assert max(clean.missed, clean.invented) < 0.02
    assert (noisy.missed, noisy.invented) == pytest.approx((0.25, 0.12), abs=0.07)


def test_the_same_seed_gives_the_same_belief_and_it_survives_storage(screened):
    trials, posterior = screened
    steps = []
    again = believed(FLAT, trials, progress=lambda done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert steps[-1] == 1
    stored = Posterior.from_bytes(again.to_bytes())
    for name, value in vars(posterior).items():
        assert np.array_equal(getattr(stored, name), value), name
    lab = Lab.unrestricted(6)
    assert propose(stored, 3, 1, lab, trials, 1) == propose(posterior, 3, 1, lab, trials, 1)


def test_too_many_variables_are_refused():
    with pytest.raises(ValueError, match="up to 300 variables"):
        believed(matrix(MAX_PERTURBED_VARIABLES + 1, {}, 0.01))


def test_it_holds_the_mediator_of_a_doubtful_shortcut_and_says_why():
    (proposal,) = propose(believed(SHORTCUT), 1, 1, Lab.unrestricted(3), [], 0)
    assert (proposal.variable, proposal.held, proposal.settles) == (0, (1,), [(0, 2)])
    (response,) = proposal.expected
    assert (response.variable, response.direction) == (2, 0)
    assert response.chance == pytest.approx(0.45, abs=0.15)


def test_expected_responses_follow_the_signs():
    prior = matrix(4, {(0, 1): 1, (1, 2): 1, (0, 3): 0.5})
    posterior = infer(prior, matrix(4, {(0, 1): 1, (1, 2): 0}, 0.5), [], seed=0)
    (proposal,) = propose(posterior, 1, 0, Lab.unrestricted(4), [], 0)
    assert [(each.variable, each.direction) for each in proposal.expected[:2]] == [(1, -1), (2, 1)]


def test_it_holds_two_where_two_paths_hide_a_shortcut():
    (proposal,) = propose(believed(DIAMOND), 1, 3, Lab.unrestricted(4), [], 0)
    assert (proposal.variable, proposal.held) == (0, (1, 2))


def test_a_batch_does_not_settle_the_same_doubt_twice():
    # Perturbing 0 or 1 tests the same three edges.
    doubts = {(1, 2): 0.5, (1, 3): 0.5, (1, 4): 0.5, (5, 6): 0.5, (5, 7): 0.3}
    posterior = believed(matrix(8, {(0, 1): 1} | doubts))
    first, second = propose(posterior, 2, 0, Lab.unrestricted(8), [], 0)
    assert (first.variable, second.variable) == (1, 5)


@pytest.mark.parametrize("hold", [0, 1, 2])
def test_proposals_keep_to_what_the_lab_can_do(screened, hold):
    trials, posterior = screened
    every = np.arange(6)
    lab = Lab(every != 1, every != 2, every != 5, np.where(every == 0, 1, -1))
    proposals = propose(posterior, 8, hold, lab, trials, 0)
    assert len({(each.variable, each.held) for each in proposals}) == len(proposals) > 1
    for each in proposals:
        assert each.variable != 1
        assert each.direction == lab.directions[each.variable]
        assert len(each.held) <= hold
        assert not {2, each.variable} & set(each.held)
        assert 5 not in [response.variable for response in each.expected]
        assert 5 not in [target for _, target in each.settles]


def test_the_cheaper_of_two_like_experiments_comes_first():
    posterior = believed(matrix(4, {(0, 1): 0.5, (2, 3): 0.5}))
    for costs, cheaper in ([1, 1, 5, 1], 0), ([5, 1, 0, 1], 2):
        lab = replace(Lab.unrestricted(4), costs=np.array(costs, float))
        assert propose(posterior, 1, 1, lab, [], 0)[0].variable == cheaper


@pytest.mark.parametrize("prior", [matrix(3, {(0, 1): 1}), matrix(3, {})])
def test_nothing_is_proposed_when_nothing_is_in_doubt(prior):
    assert propose(believed(prior), 2, 1, Lab.unrestricted(3), [], 0) == []


def test_a_shortcut_is_unresolved_until_enough_can_be_held():
    lab = Lab.unrestricted(4)
    hidden = [Shortcut(0, 3, path=(0, 1, 3), held=(1, 2))]
    assert unresolved(DIAMOND, 1, lab) == hidden
    assert unresolved(DIAMOND, 2, lab) == []
    assert unresolved(DIAMOND, 2, replace(lab, can_hold=np.arange(4) != 2)) == hidden
    assert unresolved(DIAMOND, 2, replace(lab, can_read=np.arange(4) != 3)) == hidden
    assert unresolved(DIAMOND, 1, lab, among=DIAMOND == 1) == []


def test_the_set_to_hold_is_the_smallest_that_the_lab_can_hold():
    funnel = dict.fromkeys([(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)], 1)
    p, lab = matrix(5, funnel | {(0, 4): 0.6}), Lab.unrestricted(5)
    assert unresolved(p, 0, lab)[0].held == (3,)
    assert unresolved(p, 1, replace(lab, can_hold=np.arange(5) != 3))[0].held == (1, 2)


def test_a_source_that_cannot_be_perturbed_may_be_moved_by_its_cause():
    shortcut = {(0, 1): 1, (1, 2): 1, (0, 2): 0.5}
    lab = replace(Lab.unrestricted(4), can_perturb=np.arange(4) != 0)
    assert len(unresolved(matrix(4, shortcut), 1, lab)) == 1
    assert unresolved(matrix(4, shortcut | {(3, 0): 1}), 1, lab) == []


def test_reading_a_posterior_loads_no_compiler():
    code = "import sys, igda.graphs.perturbations; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_variable_that_never_moves_keeps_its_many_likely_causes():
    cascade = {(n, n + 1): 1 for n in range(8)}
    into_the_stuck_one = {(n, 9): 1 for n in range(8)}
    prior = 0.01 + 0.89 * matrix(10, cascade | into_the_stuck_one)
    world = lab_of(matrix(10, cascade))
    p = believed(prior, [world(n, 1) for n in range(10)] * 2).probabilities
    assert p[:8, 9].mean() > 0.5
