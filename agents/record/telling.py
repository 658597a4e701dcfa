"""Tells a new result from a repeat, a retelling or a correction, and gives the events for it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count

from igda.agents.record import events
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Answer, Result, word_for
from igda.graphs.variables import Edge, known_edge


def tell(
    state: StudyState,
    answers: Sequence[Answer],
    *,
    replace: bool = False,
    seen: int | None = None,
    from_sheet: bool = False,
) -> list[Event]:
    """All of the answers or an error. What the study already holds gives no event."""
    evidence = state.evidence
    answers = [a._replace(experiment=known_edge(*a.experiment, evidence.index)) for a in answers]
    asked = {proposal.experiment: proposal.id for proposal in state.open_proposals}
    earlier = _results_for(evidence, {answer.experiment for answer in answers})
    told: dict[tuple[Edge, int | None], Result] = {}
    unused_ids = count(state.last_experiment_id + 1)
    withdrawn: list[int] = []
    notes: list[Event] = []
    conflicts = []

    @cache
    def proposed_in(round_: int | None) -> dict[Edge, int]:
        return {each.experiment: each.id for each in state.proposed.get(round_ or 0, [])}

    for answer in answers:
        experiment, outcome, note, round_, _ = answer
        _check_against_knowledge(evidence, answer)
        old = _counterpart(evidence, answer, earlier[experiment])
        is_open = experiment in asked and not (evidence.error_rate and _is_late(answer, state))
        if old and is_open and not answer.corrects and (round_ or not replace):
            if from_sheet and not round_:
                raise IgdaError(
                    f"{experiment} has a result, and is asked again in round {state.round}. Say "
                    "in a column `round` which of the two this row is. Nothing was recorded."
                )
            old = None
        if old and old.outcome == outcome:
            if (note := _note(old.note, answer, replace)) != old.note:
                notes.append(events.Noted(id=_if_seen(old, seen).id, note=note))
            continue
        if old and old.outcome is not None and not replace:
            conflicts.append(
                f"{experiment} was told as {word_for(old.outcome)} in round {old.round}, and now "
                f"as {word_for(outcome)}."
            )
        if old:
            withdrawn.append(_if_seen(old, seen).id)
            its_id, round_ = old.experiment_id, round_ or old.asked_in
        elif is_open:
            its_id, round_ = asked[experiment], round_ or state.round
        else:
            its_id = proposed_in(round_).get(experiment) or next(unused_ids)
        id_ = state.last_result_id + len(told) + 1
        result = Result(id_, state.round, its_id, experiment, outcome, note, round_)
        repeat = experiment, round_ if evidence.error_rate else None
        if told.setdefault(repeat, result).outcome != outcome:
            raise IgdaError(f"Two answers for {experiment} disagree. Nothing was recorded.")
    if conflicts:
        advice = "Nothing was recorded. To correct earlier results, use --replace (replace=True)."
        raise IgdaError("\n".join([*conflicts, advice]))
    corrections = [events.Withdrawn(ids=withdrawn)] if withdrawn else []
    return [*notes, *corrections, events.Told(results=list(told.values()))] if told else notes


def taken_back(evidence: Evidence, answers: Sequence[Answer]) -> list[Answer]:
    """The rows of a sheet that only restate a result since withdrawn, or called inconclusive."""
    gone = {(result.experiment, result.outcome, result.asked_in) for result in evidence.withdrawn}
    gone |= {(experiment, outcome, None) for experiment, outcome, _ in gone}
    again = [a for a in answers if (a.experiment, a.outcome, a.round) in gone]
    earlier = _results_for(evidence, {answer.experiment for answer in again})
    return [
        answer
        for answer in again
        if not (now := _counterpart(evidence, answer, earlier[answer.experiment]))
        or (now.outcome is None and answer.outcome is not None)
    ]


def withdraw(state: StudyState, experiment: Edge, seen: int | None = None) -> list[Event]:
    experiment = known_edge(*experiment, state.evidence.index)
    results = _results_for(state.evidence, {experiment})[experiment]
    if not results:
        raise IgdaError(f"{experiment} has no result to withdraw.")
    return [events.Withdrawn(ids=[_if_seen(results[-1], seen).id])]


def _is_late(answer: Answer, state: StudyState) -> bool:
    return answer.round not in (None, state.round)


def _counterpart(evidence: Evidence, answer: Answer, results: Sequence[Result]) -> Result | None:
    """The result that this answer restates or corrects. With an error rate, it is by round."""
    if answer.corrects:
        results = [result for result in results if result.id == answer.corrects]
        if not results:
            raise IgdaError(
                f"That result for {answer.experiment} was corrected or withdrawn since you last "
                "looked. Nothing was changed."
            )
    elif evidence.error_rate and (asked_in := answer.round) is not None:
        unlabelled = [r for r in results if r.asked_in is None and r.round >= asked_in]
        results = [r for r in results if r.asked_in == asked_in] or unlabelled
    return results[-1] if results else None


def _note(old: str, answer: Answer, replace: bool) -> str:
    new = answer.note
    if answer.corrects or not old or (replace and new):
        return new
    return old if not new or f"; {new}; " in f"; {old}; " else f"{old}; {new}"


def _results_for(evidence: Evidence, experiments: set[Edge]) -> dict[Edge, list[Result]]:
    found = defaultdict(list)
    if told := {each for each in experiments if evidence.tally[:, *evidence.cell(each)].any()}:
        for result in evidence.results:
            if result.experiment in told:
                found[result.experiment].append(result)
    return found


def _if_seen(result: Result, seen: int | None) -> Result:
    if seen is not None and result.id > seen:
        raise IgdaError(
            f"{result.experiment} was told as {word_for(result.outcome)} since you last looked. "
            "Nothing was changed. Look again, and correct it if it is wrong."
        )
    return result


def _check_against_knowledge(evidence: Evidence, answer: Answer) -> None:
    cell = evidence.cell(answer.experiment)
    required, forbidden = evidence.required[cell], evidence.forbidden[cell]
    if (required and answer.outcome is False) or (forbidden and answer.outcome is True):
        raise IgdaError(
            f"{answer.experiment} is {'required' if required else 'forbidden'} by the study's "
            f"knowledge, so it cannot be {word_for(answer.outcome)}. Nothing was recorded. If the "
            "knowledge is wrong, replace it with `igda set --knowledge`."
        )
