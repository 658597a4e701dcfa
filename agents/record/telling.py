"""Tells a new result from a repeat, a retelling or a correction, and gives the events for it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count

from igda.agents.record import events
from igda.agents.record.changes import check_perturbations
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError, some
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import (
    Answer,
    Experiment,
    Perturbation,
    Result,
    known_answer,
    known_experiment,
)
from igda.graphs.outcomes import combined, contradicts, word_for
from igda.graphs.variables import Edge

_ADVICE = (
    "Nothing was recorded. To correct earlier results, use --replace (replace=True). If the "
    "experiment was done again, use --repeat (repeat=True)."
)


def tell(
    state: StudyState,
    answers: Sequence[Answer],
    *,
    replace: bool = False,
    repeat: bool = False,
    seen: int | None = None,
    from_sheet: bool = False,
) -> list[Event]:
    """All of the answers or an error. What the study already holds gives no event."""
    evidence = state.evidence
    answers = [known_answer(answer, evidence.index) for answer in answers]
    asked = {proposal.experiment: proposal.id for proposal in state.open_proposals}
    earlier = _results_for(evidence, set() if repeat else {each.experiment for each in answers})
    told: dict[tuple[Experiment, int | None], Result] = {}
    unused_ids = count(state.last_experiment_id + 1)
    withdrawn: list[int] = []
    notes: list[Event] = []
    conflicts = []

    @cache
    def proposed_in(round_: int | None) -> dict[Experiment, int]:
        return {each.experiment: each.id for each in state.proposed.get(round_ or 0, [])}

    for answer in answers:
        experiment, _, note, round_, _ = answer
        _check(state, answer)
        # A result from an earlier round does not answer a repeat that is open now.
        is_late = round_ not in (None, state.round) and earlier[experiment]
        is_open = experiment in asked and not is_late
        old = _counterpart(evidence, answer, earlier[experiment], replace=replace)
        if old and _is_a_repeat(old, answer, is_open, replace=replace, from_sheet=from_sheet):
            old = None
        if old and not replace and contradicts(old.outcome, answer.outcome):
            conflicts.append(_conflict(old, answer))
        outcome = combined(old and old.outcome, answer.outcome, replace=replace)
        if outcome == {}:
            if from_sheet and not (old and old.readings):
                continue  # its rows only say "not read", so it stays as it is
            raise IgdaError(
                f"There is no reading for '{experiment}', so nothing was recorded. To take back "
                "all of its readings, withdraw it."
            )
        if old and old.outcome == outcome:
            if (note := _note(old.note, answer, replace)) != old.note:
                notes.append(events.Noted(id=_if_seen(old, seen).id, note=note))
            continue
        if old:
            withdrawn.append(_if_seen(old, seen).id)
            its_id, round_ = old.experiment_id, round_ or old.asked_in
            if old.outcome is not None and not contradicts(old.outcome, answer.outcome):
                note = _note(old.note, answer, replace)
        elif is_open:
            its_id, round_ = asked[experiment], round_ or state.round
        else:
            its_id = (not repeat and proposed_in(round_).get(experiment)) or next(unused_ids)
        id_ = state.last_result_id + len(told) + 1
        result = Result(id_, state.round, its_id, experiment, outcome, note, round_)
        occasion = experiment, round_ if _can_recur(evidence, experiment) else None
        if told.setdefault(occasion, result).outcome != outcome:
            raise IgdaError(f"Two answers for {experiment} disagree. Nothing was recorded.")
    if conflicts:
        raise IgdaError("\n".join([*conflicts, _ADVICE]))
    corrections = [events.Withdrawn(ids=withdrawn)] if withdrawn else []
    return [*notes, *corrections, events.Told(results=list(told.values()))] if told else notes


def taken_back(evidence: Evidence, answers: Sequence[Answer]) -> list[Answer]:
    """The rows of a sheet that only restate a result since withdrawn, or called inconclusive."""
    gone = defaultdict(list)
    for result in evidence.withdrawn:
        gone[result.experiment].append(result)
    again = [
        answer
        for answer in answers
        if any(
            answer.round in (None, old.asked_in) and _restates(answer, old)
            for old in gone[answer.experiment]
        )
    ]
    earlier = _results_for(evidence, {answer.experiment for answer in again})
    return [
        answer
        for answer in again
        if not (now := _counterpart(evidence, answer, earlier[answer.experiment]))
        or (now.outcome is None and answer.outcome is not None)
    ]


def withdraw(
    state: StudyState, experiment: Experiment, seen: int | None = None, id_: int | None = None
) -> list[Event]:
    """Its latest result, or the one with that id."""
    experiment = known_experiment(experiment, state.evidence.index)
    results = _results_for(state.evidence, {experiment})[experiment]
    if not (results := [result for result in results if id_ in (None, result.id)]):
        which = "result" if id_ is None else f"result with the id {id_}"
        raise IgdaError(f"{_named(experiment)} has no {which} to withdraw.")
    return [events.Withdrawn(ids=[_if_seen(results[-1], seen).id])]


def _can_recur(evidence: Evidence, experiment: Experiment) -> bool:
    return bool(evidence.error_rate) or isinstance(experiment, Perturbation)


def _counterpart(
    evidence: Evidence, answer: Answer, results: Sequence[Result], *, replace: bool = False
) -> Result | None:
    """The result that this answer restates or corrects. Among repeats, it goes by the round."""
    if answer.corrects:
        results = [result for result in results if result.id == answer.corrects]
        if not results:
            raise IgdaError(
                f"That result for {answer.experiment} was corrected or withdrawn since you last "
                "looked. Nothing was changed."
            )
    elif _can_recur(evidence, answer.experiment) and (asked_in := answer.round) is not None:
        unlabelled = [r for r in results if r.asked_in is None and r.round >= asked_in]
        results = [r for r in results if r.asked_in == asked_in] or unlabelled
    restated = [] if replace else [result for result in results if _restates(answer, result)]
    return (restated or results)[-1] if results else None


def _restates(answer: Answer, old: Result) -> bool:
    return combined(old.outcome, answer.outcome, replace=False) == old.outcome


def _is_a_repeat(
    old: Result, answer: Answer, is_open: bool, *, replace: bool, from_sheet: bool
) -> bool:
    if answer.corrects or (replace and not (is_open and answer.round)):
        return False
    if is_open and from_sheet and not answer.round:
        raise IgdaError(
            f"{_named(old.experiment)} has a result, and is asked again. Say in a column `round` "
            "which of the two this row is. Nothing was recorded."
        )
    # Readings are noisy, so others for the same perturbation are of another run. A sheet that is
    # told again may have been edited, so it has to say which is meant.
    is_another_run = bool(old.readings) and contradicts(old.outcome, answer.outcome)
    return is_open or (is_another_run and not from_sheet)


def _conflict(old: Result, answer: Answer) -> str:
    was, now = old.outcome, answer.outcome
    if isinstance(was, dict) and isinstance(now, dict):
        differ = [name for name, new in now.items() if new and contradicts(was.get(name), new)]
        said = [some([f"{name} {each[name]}" for name in differ]) for each in (was, now)]
    else:
        said = [word_for(was), word_for(now)]
    experiment, round_ = _named(old.experiment), old.asked_in or old.round
    return f"{experiment} was told as {said[0]} in round {round_}, and now as {said[1]}."


def _named(experiment: Experiment) -> str:
    return str(experiment) if isinstance(experiment, Edge) else f"'{experiment}'"


def _note(old: str, answer: Answer, replace: bool) -> str:
    new = answer.note
    if answer.corrects or not old or (replace and new):
        return new
    # A sheet that is told again as it fills repeats the notes that it had before.
    had = old.split("; ")
    return "; ".join([old, *(part for part in new.split("; ") if part and part not in had)])


def _results_for(evidence: Evidence, wanted: set[Experiment]) -> dict[Experiment, list[Result]]:
    edges = (each for each in wanted if isinstance(each, Edge))
    # Most edges are told once, so the search through all results is seldom needed.
    has_edges = any(evidence.tally[:, *evidence.cell(edge)].any() for edge in edges)
    found = defaultdict(list)
    for result in evidence.results if has_edges else evidence.perturbed:
        if result.experiment in wanted:
            found[result.experiment].append(result)
    return found


def _if_seen(result: Result, seen: int | None) -> Result:
    if seen is not None and result.id > seen:
        raise IgdaError(
            f"{result.experiment} was told as {word_for(result.outcome)} since you last looked. "
            "Nothing was changed. Look again, and correct it if it is wrong."
        )
    return result


def _check(state: StudyState, answer: Answer) -> None:
    evidence = state.evidence
    if isinstance(answer.experiment, Perturbation):
        check_perturbations(state.belief.weighs_perturbations, state.settings, len(evidence.names))
        return
    cell = evidence.cell(answer.experiment)
    required, forbidden = evidence.required[cell], evidence.forbidden[cell]
    if (required and answer.outcome is False) or (forbidden and answer.outcome):
        raise IgdaError(
            f"{answer.experiment} is {'required' if required else 'forbidden'} by the study's "
            f"knowledge, so it cannot be {word_for(answer.outcome)}. Nothing was recorded. If the "
            "knowledge is wrong, replace it with `igda set --knowledge`."
        )
