"""Tells a new result from a repeat, a retelling or a correction, and gives the events for it.

An answer is about one run of an experiment, and `_Telling.same_run` finds that run's result. With
none, the answer is new. With one, it restates that result, adds to it, or corrects it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, product
from typing import Literal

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
from igda.graphs.outcomes import Outcome, combined, contradicts, word_for
from igda.graphs.variables import Edge

Intent = Literal["report", "correction", "repeat"]

_ADVICE = (
    "Nothing was recorded. To correct earlier results, use --replace (replace=True). If an "
    "experiment was done again, tell it alone, with --repeat (repeat=True)."
)


def intent_of(replace: bool, repeat: bool) -> Intent:
    if replace and repeat:
        raise IgdaError("A result is either a correction or a repeat. Choose one.")
    return "correction" if replace else "repeat" if repeat else "report"


def tell(
    state: StudyState,
    answers: Sequence[Answer],
    intent: Intent = "report",
    *,
    seen: int | None = None,
    from_sheet: bool = False,
) -> list[Event]:
    """All of the answers or an error. What the study already holds gives no event."""
    answers = [known_answer(answer, state.evidence.index) for answer in answers]
    telling = _Telling(state, answers, intent, seen, from_sheet)
    for answer, nearest in telling.runs():
        _check(state, answer)
        telling.take(answer, telling.same_run(answer, nearest))
    return telling.events()


class _Telling:
    """Gathers the events of one `tell`."""

    def __init__(
        self,
        state: StudyState,
        answers: Sequence[Answer],
        intent: Intent = "report",
        seen: int | None = None,
        from_sheet: bool = False,
    ) -> None:
        self._state, self._answers, self._intent = state, answers, intent
        self._seen, self._from_sheet = seen, from_sheet
        self._earlier = _results_for(state.evidence, {answer.experiment for answer in answers})
        self._open = {proposal.experiment: proposal.id for proposal in state.open_proposals}
        self._unused_ids = count(state.last_experiment_id + 1)
        self._told: list[Result] = []
        self._withdrawn: list[int] = []
        self._notes: list[Event] = []
        self._conflicts: list[str] = []

    def runs(self) -> Iterator[tuple[Answer, Result | None]]:
        """Each answer once, with the earlier result that it is most likely about."""
        groups = defaultdict(list)
        for answer in self._answers:
            groups[self._occasion(answer)].append(answer)
        for (experiment, asked_in), group in groups.items():
            results = self._results_of(experiment, asked_in)
            if len(group) > 1 and (
                isinstance(experiment, Perturbation) or self._intent == "repeat"
            ):
                yield from zip(group, _paired(group, results), strict=True)
            elif any(answer.outcome != group[0].outcome for answer in group):
                raise IgdaError(f"Two answers for {experiment} disagree. {_ADVICE}")
            else:
                yield group[0], self._nearest(group[0], results)

    def same_run(self, answer: Answer, old: Result | None) -> Result | None:
        """The result that this answer restates or corrects. None if it is of a new run."""
        if answer.corrects:
            return self._by_id(answer)
        if not old:
            return None
        # Withdrawing one of a round's runs can open its proposal again, while the others stand.
        is_open = self._is_open(answer) and not answer.round == old.asked_in == old.round
        if self._intent == "correction":
            return None if is_open and answer.round else old
        if self._intent == "repeat":
            is_retold = _restates(answer, old) or _extends(answer, old)
            return old if answer.round and is_retold and not is_open else None
        if is_open and self._from_sheet and not answer.round:
            raise IgdaError(
                f"{_named(old.experiment)} has a result, and is asked again. Say in a column "
                "`round` which of the two this row is. Nothing was recorded."
            )
        # Readings are noisy, so others for the same perturbation are of another run. A sheet that
        # is told again may have been edited, so it has to say which is meant.
        differs = bool(old.readings) and contradicts(old.outcome, answer.outcome)
        return None if is_open or (differs and not self._from_sheet) else old

    def take(self, answer: Answer, old: Result | None) -> None:
        experiment, _, note, round_, _ = answer
        replace = self._intent == "correction"
        is_at_odds = old is not None and contradicts(old.outcome, answer.outcome)
        if old and is_at_odds and not replace:
            self._conflicts.append(_conflict(old, answer))
        outcome = combined(old and old.outcome, answer.outcome, replace=replace)
        if outcome == {}:
            self._refuse_empty(answer, old)
            return
        if old and old.outcome == outcome:
            if (note := _note(old.note, answer, replace)) != old.note:
                self._notes.append(events.Noted(id=_if_seen(old, self._seen).id, note=note))
            return
        if old and old.outcome is not None and not is_at_odds:
            note = _note(old.note, answer, replace)
        if old:
            self._withdrawn.append(_if_seen(old, self._seen).id)
            its_id, round_ = old.experiment_id, round_ or old.asked_in
        elif self._is_open(answer):
            its_id, round_ = self._open.pop(experiment), round_ or self._state.round
        else:
            its_id = (round_ and self._unanswered.pop((experiment, round_), 0)) or next(
                self._unused_ids
            )
        id_ = self._state.last_result_id + len(self._told) + 1
        self._told.append(Result(id_, self._state.round, its_id, experiment, outcome, note, round_))

    def events(self) -> list[Event]:
        if self._conflicts:
            raise IgdaError("\n".join([*self._conflicts, _ADVICE]))
        corrections = [events.Withdrawn(ids=self._withdrawn)] if self._withdrawn else []
        return [
            *self._notes,
            *corrections,
            *([events.Told(results=self._told)] if self._told else []),
        ]

    def _occasion(self, answer: Answer) -> tuple[Experiment, int | None]:
        """A test that cannot be wrong is done once, so its round tells it from no other."""
        recurs = self._state.evidence.error_rate or isinstance(answer.experiment, Perturbation)
        return answer.experiment, answer.round if recurs or self._intent == "repeat" else None

    def _results_of(self, experiment: Experiment, asked_in: int | None) -> list[Result]:
        results = self._earlier[experiment]
        if asked_in is None:
            return results
        unlabelled = [r for r in results if r.asked_in is None and r.round >= asked_in]
        return [r for r in results if r.asked_in == asked_in] or unlabelled

    def _nearest(self, answer: Answer, results: list[Result]) -> Result | None:
        """The last that it restates or else extends. Failing that, or to correct, the last."""
        for fits in (_restates, _extends) if self._intent != "correction" else ():
            if fitting := [result for result in results if fits(answer, result)]:
                return fitting[-1]
        return results[-1] if results else None

    def _is_open(self, answer: Answer) -> bool:
        """A result from an earlier round does not answer a repeat that is open now."""
        is_late = self._earlier[answer.experiment] and answer.round not in (None, self._state.round)
        return answer.experiment in self._open and not is_late

    def _by_id(self, answer: Answer) -> Result:
        for result in self._earlier[answer.experiment]:
            if result.id == answer.corrects:
                return result
        raise IgdaError(
            f"That result for {answer.experiment} was corrected or withdrawn since you last "
            "looked. Nothing was changed."
        )

    def _refuse_empty(self, answer: Answer, old: Result | None) -> None:
        """A sheet's experiment that only says "not read" stays as it is."""
        advice = " To take back all of them, withdraw it." if old and old.readings else ""
        if advice or not self._from_sheet:
            raise IgdaError(
                f"There is no reading for '{answer.experiment}'. Nothing was recorded.{advice}"
            )

    @cached_property
    def _unanswered(self) -> dict[tuple[Experiment, int | None], int]:
        """The proposals of earlier rounds that a late result can still answer."""
        answered = {result.experiment_id for result in self._state.evidence.results}
        return {
            (each.experiment, round_): each.id
            for round_, proposals in self._state.proposed.items()
            for each in proposals
            if each.id not in answered and round_ < self._state.round
        }


def less_what_was_taken_back(
    state: StudyState, answers: Sequence[Answer]
) -> tuple[list[Answer], list[str]]:
    """A sheet that is told again brings back nothing that was withdrawn or called inconclusive.

    Gives the answers that are left, and words for what was left out.
    """
    gone = defaultdict(list)
    for result in state.evidence.withdrawn:
        gone[result.experiment].append(result)
    standing = {result.experiment_id for result in state.evidence.results} if gone else set()
    kept, left_out = [], []
    for answer, now in _Telling(state, answers).runs():
        stale = [
            old
            for old in gone[answer.experiment]
            if answer.round in (None, old.asked_in)
            and not contradicts(old.outcome, answer.outcome)
            # An earlier version of another run that stands says nothing of this one.
            and (
                old.experiment_id not in standing
                or (now and now.experiment_id == old.experiment_id)
            )
        ]
        if isinstance(readings := answer.outcome, dict):
            names = {name for old in stale for name in old.readings if readings.get(name)}
            names -= now.readings.keys() if now else set()
            rest = {name: reading for name, reading in readings.items() if name not in names}
            kept += [answer._replace(outcome=rest)] if rest else []
            left_out += [f"{some(sorted(names))} in '{answer.experiment}'"] if names else []
        elif any(_restates(answer, old) for old in stale) and (
            not now or (now.outcome is None and readings is not None)
        ):
            left_out.append(_named(answer.experiment))
        else:
            kept.append(answer)
    return kept, left_out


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


def _paired(answers: Sequence[Answer], results: Sequence[Result]) -> list[Result | None]:
    """For each of several runs, its own earlier result, if it has one.

    Rows are sorted, and filled in any order. So what they say decides first, and then their place.
    """
    results = sorted(results, key=lambda result: result.experiment_id)

    def distance(row: int, place: int) -> tuple[bool, bool, bool, int]:
        answer, old = answers[row], results[place]
        restates, extends = _restates(answer, old), _extends(answer, old)
        return not (restates and extends), not extends, not restates, abs(row - place)

    places: dict[int, int] = {}
    pairs = product(range(len(answers)), range(len(results)))
    for row, place in sorted(pairs, key=lambda pair: distance(*pair)):
        if row not in places and place not in places.values():
            places[row] = place
    return [results[places[row]] if row in places else None for row in range(len(answers))]


def _restates(answer: Answer, old: Result) -> bool:
    return _covers(old.outcome, answer.outcome)


def _extends(answer: Answer, old: Result) -> bool:
    return _covers(answer.outcome, old.outcome)


def _covers(one: Outcome, other: Outcome) -> bool:
    """Whether the one says all that the other does."""
    return combined(one, other, replace=False) == combined(None, one, replace=False)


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
