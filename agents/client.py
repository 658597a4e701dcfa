"""What a client sends the machine, as a run's input or in answer to its interrupt."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from langgraph.types import interrupt
from pydantic import BaseModel, TypeAdapter

from igda.agents import spending
from igda.agents.opening import opening_events
from igda.agents.record import changes, telling
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.agents.rows import AnyResult, AnyRow, answer_in
from igda.agents.run import Run
from igda.agents.state import Input, State
from igda.graphs.data.observations import Observations
from igda.graphs.errors import IgdaError, as_model, validating
from igda.graphs.experiments import Experiment, Proposed
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, as_variables

_INPUT = TypeAdapter(Input)


class Response(BaseModel, extra="forbid", hide_input_in_errors=True):
    """Results for any of the open experiments, and corrections of earlier ones."""

    results: list[AnyResult] = []
    replace: bool = False
    repeat: bool = False
    withdraw: list[AnyRow] = []

    def events(self, study: StudyState, asked: Collection[Experiment] = ()) -> list[Event]:
        """A result for an experiment that was just asked is its answer, and no correction."""
        answers = [
            answer_in(row)._replace(round=study.round if row.experiment in asked else None)
            for row in self.results
        ]
        intent = telling.intent_of(self.replace, self.repeat)
        return changes.in_turn(
            study,
            *(partial(telling.withdraw, experiment=each.experiment) for each in self.withdraw),
            partial(telling.tell, answers=answers, intent=intent),
        )


def apply_input(run: Run) -> State:
    """Start a study or change the one that there is: all of the input, or none."""
    with validating("The input"):
        given = _INPUT.validate_python(run.state)
    study, settings = run.study, given.get("settings") or {}
    is_new = not study.evidence.variables
    if not is_new and (given.get("variables") is not None or given.get("prior") is not None):
        raise IgdaError("This thread already holds a study. Start the new one on a new thread.")
    variables = as_variables(given.get("variables") or []) if is_new else study.evidence.variables
    prior = as_model(Prior, given.get("prior"), "The prior")
    knowledge = as_model(Knowledge, given.get("knowledge"), "The knowledge")
    costs = as_model(Costs, given.get("costs"), "The costs")
    response = as_model(Response, given.get("tell"), "tell") or Response()
    data = None if (columns := given.get("data")) is None else Observations.of(columns, variables)
    limits = {"rounds": given.get("rounds"), "target": given.get("target")}

    def change(now: StudyState) -> list[Event]:
        if is_new:
            return opening_events(now.parts, variables, settings, prior, knowledge, costs, data)
        return changes.change(now, settings, [], knowledge, costs, data)

    def checked(now: StudyState) -> list[Event]:
        changes.check_limits(now.method, given.get("rounds"), given.get("target"))
        return response.events(now)

    run.journal.commit(lambda now: changes.in_turn(now, change, checked))
    for notice in changes.notices(variables, costs, data):
        run.observer.notice(notice)
    return {"limits": limits} if limits.keys() & given.keys() else {}


def interview(run: Run, experiments: Sequence[Proposed]) -> bool:
    """Stop until the client answers. False if it has nothing to tell."""
    request: dict[str, Any] = {"experiments": spending.priced(run.study)}
    while True:
        response = interrupt(request, response_schema=Response)
        try:
            for stray in {row.experiment for row in response.results} - set(experiments):
                if isinstance(stray, Edge) and not (response.replace or response.repeat):
                    raise IgdaError(
                        f"{stray} is not an open experiment. A correction needs replace."
                    )
            run.journal.commit(partial(response.events, asked=experiments))
        except IgdaError as error:
            # Raising after `interrupt` returns would pin the bad answer to the thread.
            request = {**request, "error": str(error)}
        else:
            return bool(response.results or response.withdraw)
