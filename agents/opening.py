"""The events that open a study, from inputs given to `Study.create` or to a LangGraph server."""

from collections.abc import Mapping
from typing import Any

from igda import inputs
from igda.agents.methods import method_named
from igda.agents.record import changes
from igda.agents.record.events import Event
from igda.agents.settings import EMBEDDED, Settings
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


def opening_events(
    described: DescribedGraph,
    settings: Mapping[str, Any],
    prior: Any = None,
    knowledge: Any = None,
    costs: Any = None,
    data: Any = None,
) -> list[Event]:
    checked = Settings().changed({"domain": described.domain, **settings})
    if checked.base_url and not (checked.model or checked.update_model):
        raise IgdaError("A server's address needs the name of its model too: add --model.")
    method = method_named(checked.method)
    if method.needs_chat_model and (checked.update_model or checked.model) in (None, EMBEDDED):
        raise IgdaError(
            f"The method {checked.method} needs a chat model. Name one with --model, or with "
            "--update-model to keep the first guess."
        )
    names = [variable.name for variable in described.variables]
    return changes.start(
        described.variables,
        checked,
        calibrated=method.calibrated,
        prior=None if prior is None else inputs.prior_from(prior),
        knowledge=None if knowledge is None else inputs.knowledge_from(knowledge, names),
        costs=None if costs is None else inputs.costs_from(costs, names),
        measurements=None if data is None else inputs.observations_from(data, described.variables),
    )


def check_limits(method: str, rounds: int | None, target: float | None) -> None:
    if rounds is not None and rounds < 0:
        raise IgdaError("The number of rounds cannot be negative.")
    if target is not None and not 0 < target <= 1:
        raise IgdaError("A target is an F1 between 0 and 1, such as 0.9.")
    if target is not None and not method_named(method).calibrated:
        raise IgdaError("Only the method calibrated knows its expected F1, to stop at a target.")
