"""What speaks for or against each pair, apart from that pair's own results.

Each feature is n×n. The factors only bring the features to a like scale.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Mask, logit, off_diagonal
from igda.graphs.data.observations import STATISTICS
from igda.graphs.evidence import Evidence

TYPICAL_SIZE = 20
DOUBT = 0.01
"""No answer of the judge is taken as surer than this."""
NO = 0.1
"""Up to this chance an answer is wholly a no. It turns into a yes by one half."""
MANY_YESES = 3
"""For each variable."""
LEAST_SPREAD = 0.3
"""Keeps slight differences between nearly equal answers slight."""
STEM_LENGTH = 5


class _Judged(NamedTuple):
    missing: Mask
    counted: Mask
    """In its averages. A few missing answers are left out, and many make it a list of yeses."""
    chance: Floats
    """The stated probability, or a no where it stated none."""
    log_odds: Floats
    standard: Floats
    """Log-odds in standard deviations from the judge's mean. Both are 0 where it stated none."""


def features(evidence: Evidence) -> dict[str, Floats]:
    judged = _on_our_scales(evidence.judged)
    tested = evidence.decided & evidence.unsettled
    found = evidence.found | evidence.required
    names = _word_overlap(tuple(evidence.names))
    texts = _word_overlap(tuple(f"{each.name} {each.description}" for each in evidence.variables))
    judged_alike = _judged_alike(judged.standard)
    peers = _shares(_shares(np.maximum(judged_alike, 0) ** 2) + _shares(texts**2))
    return {
        "constant": np.ones(found.shape),
        "named_alike": 2 * np.sqrt(names),
        "judged_alike": 3 * judged_alike,
        **_levels(judged),
        **_from_the_judge(judged, found),
        **_from_found_edges(found, tested),
        **_from_surprises(found, tested & ~evidence.cited, judged, peers),
        **_from_observations(evidence.observed, found, evidence.refuted | evidence.forbidden),
    }


def traits(confidences: Floats) -> dict[str, float]:
    """What can be said of a judge before any result. Each is near 0 for a middling one."""
    judged = _on_our_scales(confidences)
    pairs = judged.counted
    yeses = judged.chance > 0.5
    joined = np.asarray((yeses | yeses.T).any(axis=0))
    claimed = judged.chance[pairs] - judged.chance[pairs].min()
    variables = np.flatnonzero((pairs | pairs.T).any(axis=0))
    return {
        "constant": 1.0,
        "symmetry": float(2 * (judged.standard * judged.standard.T)[pairs].mean() - 1),
        "density": float(np.log(np.clip(claimed.sum() / len(variables), 0.25, 16) / 2)),
        "excess": float(np.log(max(yeses.sum() / len(variables) / MANY_YESES, 1))),
        "listed": float(4 * (claimed > 0.02).mean() - 1),
        "silent": float(not claimed.any()),
        "sureness": float(4 * claimed @ claimed / (claimed.sum() + DOUBT) - 2),
        "gaps": float(np.sqrt(1 - joined[variables].mean())),
    }


def _on_our_scales(confidences: Floats) -> _Judged:
    size = len(confidences)
    pairs = off_diagonal(size)
    missing = np.isnan(confidences) | ~pairs
    chance = np.clip((confidences + 100) / 200, DOUBT, 1 - DOUBT)
    chance[missing] = DOUBT
    log_odds = logit(chance)
    counted = ~missing if missing[pairs].mean() < 0.5 else pairs
    said = log_odds[counted]
    standard = (log_odds - said.mean()) / max(said.std(), LEAST_SPREAD)
    return _Judged(missing, counted, chance * pairs, log_odds * ~missing, standard * ~missing)


def _levels(judged: _Judged) -> dict[str, Floats]:
    """Yeses and noes have weights of their own, since testing the one says little of the other."""
    answered = (~judged.missing).astype(float)
    no = np.clip((0.5 - judged.chance) / (0.5 - NO), 0, 1) * answered
    size = np.log(len(no) / TYPICAL_SIZE)
    return {
        "answered": answered,
        "unanswered": 1 - answered,
        "no": no,
        "yes": answered - no,
        "unlisted": no * (judged.chance < 1.5 * DOUBT),
        "no_to_reverse": (1 - (answered - no).T) * answered,
        "yes_to_reverse": (answered - no).T * answered,
        "size": size * answered,
        "size_if_no": size * no,
        "size_if_unanswered": size * (1 - answered),
    }


def _from_the_judge(judged: _Judged, found: Mask) -> dict[str, Floats]:
    standard = judged.standard
    claimed = np.maximum(judged.chance - DOUBT, 0) ** 2
    paths = claimed @ claimed
    return {
        "judge": judged.log_odds,
        "judge_of_reverse": judged.log_odds.T,
        "standard": standard,
        "standard_reverse": standard.T,
        "standard_of_target": np.broadcast_to(standard.mean(axis=0), standard.shape),
        # A yes for A and C may stand for A to B, where B is known to affect C. So at the other end.
        "judged_through": (standard @ found.T + found.T @ standard) / 3,
        "judged_path_back": 1.5 * np.log((paths.T + 0.05) / (paths.mean() + 0.05)),
    }


def _from_found_edges(found: Mask, tested: Mask) -> dict[str, Floats]:
    paths = found.astype(float) @ found.astype(float)
    # People seldom list a variable that has no edge at all, so each miss makes the rest likelier.
    edges, tests = (each.sum(axis=0) + each.sum(axis=1) for each in (found, tested))
    own_edges = found.astype(int) + found.T
    source_misses = (edges[:, None] == own_edges) * (tests[:, None] - tested)
    target_misses = (edges == own_edges) * (tests - tested)
    return {
        "found_reverse": found.T.astype(float),
        "found_path_back": np.minimum(paths.T, 1),
        "still_isolated": (source_misses + target_misses) / len(found),
    }


def _from_surprises(found: Mask, fresh: Mask, judged: _Judged, peers: Floats) -> dict[str, Floats]:
    """Results for like pairs, less a rough expectation of them. No variable is its own peer.

    Only `fresh` results count: the judge has not yet used them.
    """
    surprises = np.zeros(found.shape)
    if fresh.any():
        favour = np.exp(judged.standard[fresh] / 2)
        expected = np.minimum(favour * found[fresh].sum() / favour.sum(), 0.9)
        surprises[fresh] = found[fresh] - expected
    by_peer_sources = peers @ surprises
    return {
        "peer_sources": 4 * by_peer_sources,
        "peer_targets": 4 * surprises @ peers.T,
        "peer_pairs": 8 * by_peer_sources @ peers.T,
    }


def _from_observations(observed: Floats | None, found: Mask, refuted: Mask) -> dict[str, Floats]:
    """Each is 0 where the table says nothing."""
    if observed is None:
        return {}
    association, direct, link, direction = np.nan_to_num(observed)
    # That a pair shows nothing speaks against it only as far as other pairs show something.
    clear = _clarity(observed)
    return {
        "data": clear * ~np.isnan(observed[0]),
        "data_association": clear * association,
        "data_direct": clear * direct,
        "data_link": link,
        "data_direction": direction,
        # One edge accounts for a link, so a result for the reverse pair tells much.
        "data_link_found_reverse": link * found.T,
        "data_link_refuted_reverse": link * refuted.T,
    }


def _clarity(observed: Floats) -> float:
    """Clear links for each variable, up to 1. Noise and very short tables show next to none."""
    link = observed[STATISTICS.index("link")]
    variables = max(np.count_nonzero(~np.isnan(link).all(axis=0)), 1)
    return float(min(link[link > 0.5].sum() / 2 / variables, 1))


def _judged_alike(standard: Floats) -> Floats:
    """How alike the judge treats two variables, as causes and as effects, from -1 to 1."""
    size = len(standard)
    centred = standard - np.add.outer(standard.sum(axis=1), standard.sum(axis=0)) / (size - 1)
    np.fill_diagonal(centred, 0)
    alike = np.zeros((size, size))
    for profiles in (centred, centred.T):
        lengths = np.linalg.norm(profiles, axis=1) + 1e-3
        alike += profiles @ profiles.T / np.outer(2 * lengths, lengths)
    np.fill_diagonal(alike, 0)
    return alike


@lru_cache(maxsize=2)
def _word_overlap(texts: tuple[str, ...]) -> Floats:
    """The cosine between two texts' word stems, rare stems counting most; 0 on the diagonal."""
    stems = [{word[:STEM_LENGTH] for word in re.findall(r"[^\W_]+", t.casefold())} for t in texts]
    counts = Counter(stem for own in stems for stem in own)
    rarity = {stem: float(np.log(len(texts) / count)) for stem, count in counts.items()}
    shared = sorted(stem for stem, count in counts.items() if count > 1)
    columns = {stem: column for column, stem in enumerate(shared)}
    vectors = np.zeros((len(texts), len(shared)))
    for row, own in enumerate(stems):
        length = max(float(np.linalg.norm(sorted(rarity[stem] for stem in own))), 1e-9)
        for stem in own & columns.keys():
            vectors[row, columns[stem]] = rarity[stem] / length
    overlap = vectors @ vectors.T
    np.fill_diagonal(overlap, 0)
    overlap.flags.writeable = False  # The cache hands the same array to every caller.
    return overlap


def _shares(weights: Floats) -> Floats:
    """Rows that sum to one, or to nothing where there is next to nothing to share out."""
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + 1e-3))
