"""How often a report may fit the belief again, and still be quick."""

from igda.graphs.evidence import Evidence

_WORK_OF_ANY_FIT, _WORK_OF_A_TEST = 8_000, 20
_SLOWING_BY_DATA = 3


def fits_within(work: int, evidence: Evidence) -> int:
    """A unit of work is what one more pair adds to a fit: about a microsecond."""
    each = _WORK_OF_ANY_FIT + evidence.asked.size + _WORK_OF_A_TEST * int(evidence.tested.sum())
    return work // (each * (_SLOWING_BY_DATA if evidence.observations else 1))
