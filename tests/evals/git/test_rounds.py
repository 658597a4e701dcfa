"""Every run here has the same sizes, so JAX compiles once."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from igda.evals.git import GitSettings, run_enco, run_git
from igda.evals.git.__main__ import main
from igda.graphs.errors import IgdaError

pytest.importorskip("jax")
pytest.importorskip("optax")

CANCER = Path(__file__).parents[3] / "src/igda/bundled/graphs/cancer.json"
CATEGORIES = [2, 2, 4, 2, 2]
# 3 → 2 ← 4 and 2 → 1, with 0 alone.
TRUTH = np.zeros((5, 5), dtype=bool)
TRUTH[[3, 4, 2], [2, 2, 1]] = True


def sampler(seed):
    rng = np.random.default_rng(seed)

    def sample(count, target):
        rows = rng.integers(CATEGORIES, size=(count, 5))
        if target != 2:
            rows[:, 2] = np.where(rng.random(count) < 0.8, 2 * rows[:, 3] + rows[:, 4], rows[:, 2])
        if target != 1:
            rows[:, 1] = np.where(rng.random(count) < 0.8, rows[:, 2] % 3 == 0, rows[:, 1])
        return rows

    return sample


def run(seed, **settings):
    return list(run_git(CATEGORIES, sampler(seed), GitSettings(**settings), seed))


@pytest.mark.parametrize("targets", ["gradient", "random"])
def test_the_rounds_lead_from_no_edges_to_the_true_graph(targets):
    first, *later = run(0, targets=targets)
    assert (first.number, first.target, first.predicted.any()) == (0, None, False)
    assert [step.number for step in later] == [1, 2, 3, 4, 5]
    assert sorted(step.target for step in later) == [0, 1, 2, 3, 4]
    assert np.array_equal(later[-1].predicted, TRUTH)
    assert np.array_equal(later[-1].probabilities > 0.5, TRUTH)


def test_gradients_do_not_start_with_the_variable_that_touches_nothing():
    for seed in range(12):
        rounds = run_git(CATEGORIES, sampler(seed), GitSettings(), seed)
        _, first = islice(rounds, 2)
        assert first.target != 0


def test_a_seed_fixes_the_run():
    for one, other in zip(run(1), run(1), strict=True):
        assert one.target == other.target
        assert np.array_equal(one.probabilities, other.probabilities)


def test_only_the_budgeted_rows_are_asked_for():
    sample, asked = sampler(0), []

    def counted(count, target):
        asked.append((count, target))
        return sample(count, target)

    rounds = list(run_git(CATEGORIES, counted, GitSettings(), 0))
    assert asked == [(5_000, None), *((100, step.target) for step in rounds[1:])]


def test_enco_learns_from_all_interventions_at_once():
    predicted = run_enco(CATEGORIES, sampler(0), GitSettings(epochs=10), 0)
    assert np.array_equal(predicted, TRUTH)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows + 1, "categorical rows"),
        (lambda rows: rows / 2, "categorical rows"),
        (lambda rows: rows[:, 1:], "shape"),
    ],
)
def test_unusable_rows_are_refused(spoil, message):
    with pytest.raises(IgdaError, match=message):
        next(run_git(CATEGORIES, lambda *ask: spoil(sampler(0)(*ask)), GitSettings(), 0))


def test_the_extra_is_named_when_missing(monkeypatch):
    monkeypatch.delitem(sys.modules, "igda.evals.git.learner", raising=False)
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(IgdaError, match="--extra git"):
        run(0)


def test_the_command_compares_both_kinds_of_target(capsys):
    main(["compare", str(CANCER), "--seeds", "2"])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["gradient:", "by", "random:", "by", "gradient"]
    assert float(lines[1].split()[-1]) > 0.8
