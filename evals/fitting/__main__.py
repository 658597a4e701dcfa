"""Writes `constants.json`. It starts from nothing, so the old constants have no say."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.cli.terminal import say
from igda.evals.fitting.lessons import HOW_COMMON, Case, training_cases
from igda.evals.fitting.weights import USUAL_SPREAD, Table, descend
from igda.graphs.arrays import Floats, Mask
from igda.graphs.belief import Calibrated
from igda.graphs.belief.features import traits
from igda.graphs.belief.stances import (
    CONSTANTS_FILE,
    IN_EVERY_STANCE,
    OF_DATA,
    STANCES,
    Constants,
    Priors,
)
from igda.graphs.metrics import score_masks

PASSES = 2
"""Each pass makes its lessons with the constants of the one before."""
OWN_SPREADS = {
    *("answered", "unanswered", "no", "yes", "unlisted", "no_to_reverse", "yes_to_reverse"),
    *("judge", "standard", "found_reverse", "still_isolated", "peer_targets"),
}
"""The other weights share one spread."""
OWN_EFFECTS = {"overconfident": ("source", "target")}
"""Such a judge has a habit for each variable, which the effects must undo."""
TRAIT_LASSO = 2e-3
COVERAGE = 0.88
MISFITS = (0.4, 0.6, 0.8, 1.0, 1.2)


def fitted(cases: Sequence[Case]) -> Constants:
    constants = Constants(
        stances={name: _blank(used, *OWN_EFFECTS.get(name, ())) for name, used in STANCES.items()},
        every_stance=_blank(IN_EVERY_STANCE, "source", "target", "other"),
        data=_blank(OF_DATA),
        affinities=_affinities([case for case in cases if case.kind != "data"]),
        misfit=MISFITS[0],
    )
    # Rare stances need lessons too, so each gets them by the square root of its share.
    chances = _commonness(cases)
    stances = np.array([f"{case.stance} {case.kind == 'data'}" for case in cases])
    chances /= [np.sqrt(chances[stances == each].sum()) for each in stances]
    for number in range(PASSES):
        say(f"Fitting the weights, pass {number + 1} of {PASSES}.")
        table = Table(constants)
        alone = {
            name: constants.model_copy(update={"stances": {name: priors}})
            for name, priors in constants.stances.items()
        }
        by_case = [
            [
                table.lesson(belief, case.stance, truth)
                for belief, truth in case.stops(alone[case.stance])
            ]
            for case in cases
        ]
        counts = [len(each) for each in by_case]
        by_lesson = np.repeat(chances / counts / chances.sum(), counts)
        descend(table, [lesson for each in by_case for lesson in each], by_lesson)
        constants = table.constants()
    say("Choosing the misfit.")
    constants.misfit = _least_misfit(cases, constants)
    return constants


def _blank(features: Sequence[str], *spreads: str) -> Priors:
    own = [name for name in features if name in OWN_SPREADS]
    return Priors(
        means=dict.fromkeys(features, 0), spreads=dict.fromkeys([*own, *spreads], USUAL_SPREAD)
    )


def _commonness(cases: Sequence[Case]) -> Floats:
    totals: defaultdict[str, float] = defaultdict(float)
    for case in cases:
        totals[case.kind] += case.weight
    return np.array([HOW_COMMON[case.kind] * case.weight / totals[case.kind] for case in cases])


def _affinities(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    """A multinomial regression of the stance on the judge's traits."""
    by_case = [traits(case.evidence.judged) for case in cases]
    values = np.array([list(each.values()) for each in by_case])
    is_stance = np.array([[case.stance == name for name in STANCES] for case in cases])
    counted = is_stance * (_commonness(cases) / _commonness(cases).sum())[:, None]

    def loss(parts: Floats) -> float:
        log_shares = log_softmax(values @ joined(parts).T, axis=1)
        return float(TRAIT_LASSO * parts.sum() - (counted * log_shares).sum())

    def joined(parts: Floats) -> Floats:
        """A positive part less a negative one, so that the lasso is smooth."""
        return np.asarray(np.subtract(*parts.reshape(2, len(STANCES), -1)))

    start = np.zeros(2 * len(STANCES) * values.shape[1])
    best = joined(minimize(loss, start, bounds=[(0, None)] * len(start)).x).round(1)
    return {
        name: {trait: weight for trait, weight in zip(by_case[0], row, strict=True) if weight}
        for name, row in zip(STANCES, best.tolist(), strict=True)
    }


def _least_misfit(cases: Sequence[Case], constants: Constants) -> float:
    """With which the interval holds the real F1 often enough, for every kind of judge."""
    stops = [(case.kind, *stop) for case in cases for stop in case.stops(constants)]
    for constants.misfit in MISFITS:
        held: dict[str, list[bool]] = defaultdict(list)
        for kind, belief, truth in stops:
            held[kind].append(_holds(belief, truth))
        worst = min(held, key=lambda kind: fmean(held[kind]))
        say(f"At {constants.misfit}, the interval holds {fmean(held[worst]):.0%} for {worst}.")
        if fmean(held[worst]) >= COVERAGE:
            return constants.misfit
    raise SystemExit("No misfit is large enough, so some stance is missing or wrong.")


def _holds(belief: Calibrated, truth: Mask) -> bool:
    outlook = belief.outlook_within(belief.evidence.unsettled)
    assert outlook is not None
    return outlook.f1.holds(score_masks(belief.predicted, truth).f1)


if __name__ == "__main__":
    threadpool_limits(1)
    CONSTANTS_FILE.write_text(fitted(training_cases()).model_dump_json(indent=2) + "\n")
    say(f"Wrote {CONSTANTS_FILE}.")
