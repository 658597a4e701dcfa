"""How a judge, and a table of measurements, may relate to the truth before any result is in.

The numbers were learnt from published graphs, and serve every graph and judge.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats


@dataclass(frozen=True)
class Stance:
    weights: dict[str, tuple[float, float]]
    """The mean and spread of each feature's weight."""
    source_spread: float
    target_spread: float
    affinity: dict[str, float]
    """How much each of the judge's traits speaks for this stance."""
    least_share: float = 0.003
    """Traits can mislead, so they never rule a stance out."""


_ANY_JUDGE = {
    "named_alike": (0.65, 0.2),
    "found_reverse": (-1.12, 1.07),
    "found_path_back": (-0.66, 0.22),
    "still_isolated": (0.77, 0.2),
    "peer_sources": (0.56, 0.22),
    "peer_targets": (0.87, 0.23),
    "peer_pairs": (0.47, 0.37),
    "unanswered": (0.0, 1.0),
}

STANCES = {
    # Its probabilities are about right, if a little timid.
    "trusting": Stance(
        weights={
            **_ANY_JUDGE,
            "constant": (0.34, 0.48),
            "size": (-0.5, 0.2),
            "judge": (1.44, 0.14),
            "standard": (0.03, 0.15),
            "named_alike": (0.0, 0.2),  # Such a judge has already read the names.
        },
        source_spread=0.42,
        target_spread=0.32,
        affinity={"constant": 3.8, "symmetry": -1.1, "density": -2.2, "leaning": -2.7},
    ),
    # It says yes too often, above all for some targets and for indirect effects.
    "overconfident": Stance(
        weights={
            **_ANY_JUDGE,
            "constant": (-2.99, 0.88),
            "size": (-1.27, 0.2),
            "judge": (0.6, 0.15),
            "standard": (0.45, 0.18),
            "standard_reverse": (0.3, 0.19),
            "standard_of_target": (-1.5, 0.2),
            "standard_of_peer_sources": (0.36, 0.16),
            "judged_path_back": (-0.21, 0.19),
            "judged_alike": (0.47, 0.21),
        },
        source_spread=0.76,
        target_spread=0.34,
        affinity={"constant": -1.0, "symmetry": -2.1, "density": 1.3, "leaning": 1.9},
    ),
    # It knows which variables go together, but not which way, or whether directly.
    "associative": Stance(
        weights={
            **_ANY_JUDGE,
            "constant": (-2.67, 0.78),
            "size": (-1.56, 0.2),
            "standard": (0.12, 0.23),
            "standard_reverse": (0.12, 0.23),
            "standard_of_target": (0.81, 0.2),
            "standard_of_peer_sources": (-0.27, 0.17),
            "judged_path_back": (-0.34, 0.2),
            "judged_alike": (0.39, 0.15),
        },
        source_spread=0.62,
        target_spread=0.34,
        affinity={"constant": -0.9, "symmetry": 3.3, "density": 0.9, "leaning": 0.8},
    ),
    # It knows little.
    "sceptical": Stance(
        weights={
            **_ANY_JUDGE,
            "constant": (-2.64, 0.64),
            "size": (-1.41, 0.2),
            "standard": (0.2, 0.19),
            "standard_reverse": (0.04, 0.18),
        },
        source_spread=0.71,
        target_spread=0.36,
        affinity={},
        least_share=0.1,
    ),
}

_DATA = {
    "data": (-2.4, 0.5),
    "data_association": (-0.4, 0.15),
    "data_direct": (0.85, 0.2),
    "data_link": (3.5, 0.7),
    "data_direction": (3.2, 0.8),
    "data_link_found_reverse": (-4.5, 1.5),
    "data_link_refuted_reverse": (3.5, 1.0),
}
"""The weights for independent rows from an acyclic graph with no hidden causes."""


class Reliance(NamedTuple):
    scale: float
    share: float


RELIANCES = {
    "data ignored": Reliance(scale=0.0, share=0.1),
    "data a hint": Reliance(scale=0.35, share=0.2),
    "data trusted": Reliance(scale=1.0, share=0.7),
}


def first_stances(traits: dict[str, float], *, data: bool) -> dict[str, tuple[Stance, float]]:
    """Each stance with its probability. With data, each splits by how far it relies on it."""
    on_judge = zip(STANCES.items(), _first_shares(traits).tolist(), strict=True)
    if not data:
        return {name: (stance, share) for (name, stance), share in on_judge}
    return {
        f"{name}, {how}": (_relying(stance, reliance.scale), share * reliance.share)
        for (name, stance), share in on_judge
        for how, reliance in RELIANCES.items()
    }


def _relying(stance: Stance, scale: float) -> Stance:
    scaled = {name: (scale * mean, spread) for name, (mean, spread) in _DATA.items()}
    return replace(stance, weights=stance.weights | scaled) if scale else stance


def _first_shares(traits: dict[str, float]) -> Floats:
    """How likely each stance is for a judge with these traits."""
    stances = STANCES.values()
    odds = np.exp(
        [sum(each.affinity[name] * traits[name] for name in each.affinity) for each in stances]
    )
    shares = odds / odds.sum() + [each.least_share for each in stances]
    return np.asarray(shares / shares.sum())
