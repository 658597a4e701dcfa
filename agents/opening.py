"""The events that open a study, from inputs given to `Study.create` or to the machine."""

from collections.abc import Mapping, Sequence
from typing import Any

from igda.agents.judges.base import RecordedJudge
from igda.agents.parts import Parts
from igda.agents.record import changes, events
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.agents.settings import FIXED, Settings
from igda.graphs.arrays import off_diagonal
from igda.graphs.data.observations import Observations
from igda.graphs.errors import IgdaError
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.priors import Prior
from igda.graphs.variables import Variable

_SHAPE_THE_FIRST_GUESS = ("model", "samples", "domain")


def opening_events(
    parts: Parts,
    variables: Sequence[Variable],
    given: Mapping[str, Any],
    prior: Prior | None = None,
    knowledge: Knowledge | None = None,
    costs: Costs | None = None,
    data: Observations | None = None,
) -> list[Event]:
    settings = Settings().changed(given)
    if settings.base_url and not (settings.model or settings.update_model):
        raise IgdaError("A server's address needs the name of its model too: add --model.")
    source = (prior.source or RecordedJudge.name) if prior else None
    started = events.Started(settings=settings, prior=source, fingerprint="")
    empty = StudyState(parts).after(started)
    if empty.method.needs_chat_model and not parts.judges(empty)[1].is_chat_model:
        raise IgdaError(
            f"The method {settings.method} needs a chat model. Name one with --model, or with "
            "--update-model to keep the first guess."
        )
    if len(variables) < 2:
        raise IgdaError(f"A study needs at least two variables, and {len(variables)} were given.")
    inputs = changes.amend(empty, variables, knowledge, costs, data)
    if prior:
        guess = prior.guess([variable.name for variable in variables])
        guesses = guess.of(off_diagonal(len(variables)))
        inputs.append(events.Guessed(judge=RecordedJudge.name, guesses=guesses))
    return [started.model_copy(update={"fingerprint": changes.fingerprint(inputs)}), *inputs]


def start_or_resume(
    state: StudyState, opening: Sequence[Event], given: Mapping[str, Any]
) -> list[Event]:
    """The same study goes on, with the settings that may change. A different one is refused."""
    if not state.evidence.variables:
        return list(opening)
    started = opening[0]
    assert isinstance(started, events.Started)
    wanted = started.settings
    # Until there is a first guess by a model, that model may be put right.
    guessed = bool(state.guessed_by) and not state.prior
    differences = [
        name
        for name in (*FIXED, *(_SHAPE_THE_FIRST_GUESS if guessed else ()))
        if getattr(wanted, name)
        not in (getattr(state.guessed_with, name), getattr(state.settings, name))
    ]
    if started.fingerprint != state.fingerprint:
        differences.insert(0, "variables, prior, knowledge, costs or data")
    if differences:
        raise IgdaError(
            f"That file already holds a different study (other {', '.join(differences)}), and was "
            "left as it is. Choose another file, or change this study with `igda set`."
        )
    if guessed:
        given = {name: value for name, value in given.items() if name not in _SHAPE_THE_FIRST_GUESS}
    else:
        given = {**given, "model": wanted.model} if state.prior else dict(wanted)
    return changes.configure(state, given)
