"""How a judge, and a table of measurements, may relate to the truth before any result is in.

This file says which features each stance attends to. The numbers are in `constants.json`, which
`python -m igda.evals.fitting` writes. One set serves every graph and judge.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.belief.regression import Normal

CONSTANTS_FILE = Path(__file__).with_name("constants.json")

STANCES = {
    # It recalls the graph.
    "exact": ["no", "yes", "judge", "unlisted"],
    # It knows much, and knows what it does not know.
    "informed": ["answered", "yes", "judge", "unlisted", "size", "judged_through"],
    # What it lists is right, and it leaves much out.
    "incomplete": ["no", "yes", "size_if_no"],
    # It is sure of a list that has both gaps and false edges.
    "erratic": ["no", "yes", "size_if_no", "named_alike"],
    # It knows the links, and has them the wrong way round.
    "reversed": ["no_to_reverse", "yes_to_reverse", "judge_of_reverse", "size"],
    # It says yes too often, above all for some targets and for indirect effects.
    "overconfident": [
        *("answered", "size", "named_alike", "judge", "standard_reverse", "standard_of_target"),
        *("judged_through", "judged_alike"),
        *("found_reverse", "found_path_back", "still_isolated"),
    ],
    # It knows which variables go together, but not which way, or whether directly.
    "associative": [
        *("answered", "size", "named_alike", "standard", "judged_path_back", "judged_alike"),
    ],
    # Its answers say nothing, or the opposite of the truth.
    "useless": ["answered", "size", "named_alike", "standard"],
    # There is no edge to find.
    "empty": ["constant"],
}
IN_EVERY_STANCE = [
    *("unanswered", "size_if_unanswered", "found_reverse", "found_path_back", "still_isolated"),
    *("peer_sources", "peer_targets", "peer_pairs"),
]
OF_DATA = [
    *("data", "data_association", "data_direct", "data_link", "data_direction"),
    *("data_link_found_reverse", "data_link_refuted_reverse"),
]
CLEAR_LINKS = 0.25
"""Data of this clarity rules an empty graph out."""
LEAST_SHARE = 0.01
"""Traits can mislead, so they never rule a stance out."""


class Reliance(NamedTuple):
    scale: float
    share: float


RELIANCES = {
    "data ignored": Reliance(scale=0.0, share=0.1),
    "data a hint": Reliance(scale=0.35, share=0.2),
    "data trusted": Reliance(scale=1.0, share=0.7),
}
_NO_DATA = {"no data": Reliance(scale=0.0, share=1.0)}


class Priors(BaseModel):
    """What is expected of some features' weights."""

    means: dict[str, float]
    spreads: dict[str, float] = {}
    """Also of the effects of each `source` and `target`, and of any `other` weight."""


class Stance(NamedTuple):
    features: list[str]
    prior: Normal
    """Of their weights, and then of one source's effect and one target's."""


class Constants(BaseModel):
    stances: dict[str, Priors]
    every_stance: Priors
    data: Priors
    """For independent rows from an acyclic graph with no hidden causes."""
    affinities: dict[str, dict[str, float]]
    """How much each of the judge's traits speaks for each stance."""
    misfit: float
    """The spread of a shift in all log-odds, for what the model leaves out."""

    def first_stances(
        self, traits: dict[str, float], clarity: float | None
    ) -> dict[str, tuple[Stance, float]]:
        """Each stance with its share. With data, each splits by how far it relies on it.

        `clarity` runs from 0 for data that shows no link to 1, and is None without data.
        """
        shares = zip(self.stances, self._first_shares(traits).tolist(), strict=True)
        return {
            f"{name}, {how}": (self.stance(name, reliance.scale), share * reliance.share)
            for name, share in shares
            for how, reliance in (_NO_DATA if clarity is None else RELIANCES).items()
            if name != "empty" or (clarity or 0) < CLEAR_LINKS
        }

    def stance(self, name: str, reliance: float) -> Stance:
        means = self.every_stance.means | self.stances[name].means
        if reliance:
            means |= {feature: reliance * mean for feature, mean in self.data.means.items()}
        spreads = self.every_stance.spreads | self.stances[name].spreads | self.data.spreads
        spread = [spreads.get(each, spreads["other"]) for each in (*means, "source", "target")]
        return Stance(list(means), Normal(np.array([*means.values(), 0, 0]), np.array(spread)))

    def _first_shares(self, traits: dict[str, float]) -> Floats:
        affinities = (self.affinities[stance].items() for stance in self.stances)
        odds = np.exp([sum(weight * traits[name] for name, weight in each) for each in affinities])
        shares = odds / odds.sum() + LEAST_SHARE
        return np.asarray(shares / shares.sum())


@cache
def shipped() -> Constants:
    return Constants.model_validate_json(CONSTANTS_FILE.read_bytes())
