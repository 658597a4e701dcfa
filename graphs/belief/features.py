"""What speaks for or against each pair, apart from that pair's own results.

Each feature is computed for the pairs `among` some variables, so that one pair is cheap. The
factors only bring the features to a like scale.
"""

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.belief.answers import DOUBT, Answers, read_answers
from igda.graphs.belief.measured import from_measurements
from igda.graphs.belief.results import decided
from igda.graphs.belief.wording import word_overlap
from igda.graphs.evidence import Evidence

TYPICAL_SIZE = 20


def features(evidence: Evidence, among: Ints) -> dict[str, Floats]:
    answers = read_answers(evidence.judged)
    block = np.ix_(among, among)
    names = word_overlap(tuple(each.name for each in evidence.variables))
    texts = word_overlap(tuple(f"{each.name} {each.description}" for each in evidence.variables))
    judged_alike = _judged_alike(answers.standard, among)
    peers = _shares(_shares(np.maximum(judged_alike, 0) ** 2) + _shares(texts[among] ** 2))
    constant = np.ones((len(among), len(among)))
    return {
        "constant": constant,
        "size": constant * np.log(len(evidence.variables) / TYPICAL_SIZE),
        "named_alike": 2 * np.sqrt(names[block]),
        "judged_alike": 3 * judged_alike[:, among],
        **_from_answers(answers, peers, among),
        **_from_found_edges(evidence, among),
        **_from_surprises(_surprises(evidence, answers), peers, among),
        **_from_data(evidence, among),
    }


def _from_answers(answers: Answers, peers: Floats, among: Ints) -> dict[str, Floats]:
    block = np.ix_(among, among)
    standard = answers.standard[block]
    claimed = np.maximum(answers.chance - DOUBT, 0) ** 2
    paths = claimed[among] @ claimed[:, among]
    usual_paths = claimed.sum(axis=0) @ claimed.sum(axis=1) / claimed.size
    return {
        "judge": answers.log_odds[block],
        "unanswered": answers.missing[block].astype(float),
        "standard": standard,
        "standard_reverse": standard.T,
        "standard_of_target": np.broadcast_to(answers.standard.mean(axis=0)[among], standard.shape),
        "standard_of_peer_sources": 2 * peers @ answers.standard[:, among],
        "judged_path_back": 1.5 * np.log((paths.T + 0.05) / (usual_paths + 0.05)),
    }


def _from_found_edges(evidence: Evidence, among: Ints) -> dict[str, Floats]:
    block = np.ix_(among, among)
    tested = decided(evidence)
    found = _found(evidence)
    paths = found[among].astype(float) @ found[:, among].astype(float)
    # People seldom list a variable that has no edge at all, so each miss makes the rest likelier.
    edges, tests = ((each.sum(axis=0) + each.sum(axis=1))[among] for each in (found, tested))
    own_edges = found[block].astype(int) + found[block].T
    source_misses = (edges[:, None] == own_edges) * (tests[:, None] - tested[block])
    target_misses = (edges == own_edges) * (tests - tested[block])
    return {
        "found_reverse": found[block].T.astype(float),
        "found_path_back": np.minimum(paths.T, 1),
        "still_isolated": (source_misses + target_misses) / len(found),
    }


def _from_data(evidence: Evidence, among: Ints) -> dict[str, Floats]:
    if evidence.measured is None:
        return {}
    found = _found(evidence)
    refuted = decided(evidence) & ~found | evidence.forbidden
    return from_measurements(evidence.measured, found, refuted, among)


def _found(evidence: Evidence) -> Mask:
    return decided(evidence) & (evidence.present > evidence.absent) | evidence.required


def _from_surprises(surprises: Floats, peers: Floats, among: Ints) -> dict[str, Floats]:
    """Results for like pairs. No variable is its own peer, so no result predicts itself."""
    by_peer_sources = peers @ surprises
    return {
        "peer_sources": 4 * by_peer_sources[:, among],
        "peer_targets": 4 * surprises[among] @ peers.T,
        "peer_pairs": 8 * by_peer_sources @ peers.T,
    }


def _surprises(evidence: Evidence, answers: Answers) -> Floats:
    """Each result less a rough expectation of it; 0 where the judge has already used it."""
    tested = decided(evidence) & ~evidence.cited
    surprises = np.zeros(tested.shape)
    if tested.any():
        found = evidence.present[tested] > evidence.absent[tested]
        favour = np.exp(answers.standard[tested] / 2)
        surprises[tested] = found - np.minimum(favour * found.sum() / favour.sum(), 0.9)
    return surprises


def _judged_alike(standard: Floats, among: Ints) -> Floats:
    """How alike the judge treats two variables, as causes and as effects, from -1 to 1."""
    size = len(standard)
    centred = standard - np.add.outer(standard.sum(axis=1), standard.sum(axis=0)) / (size - 1)
    np.fill_diagonal(centred, 0)
    alike = np.zeros((len(among), size))
    for profiles in (centred, centred.T):
        lengths = np.sqrt(np.einsum("ij,ij->i", profiles, profiles)) + 1e-3
        alike += profiles[among] @ profiles.T / np.outer(2 * lengths[among], lengths)
    alike[np.arange(len(among)), among] = 0
    return alike


def _shares(weights: Floats) -> Floats:
    """Rows that sum to one, or to nothing where there is next to nothing to share out."""
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + 1e-3))
