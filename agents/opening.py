"""The events that open a study, from inputs given to `Study.create` or to a LangGraph server."""

from collections.abc import Mapping
from typing import Any

from igda.agents.calls.models import usual_address
from igda.agents.methods import method_named
from igda.errors import IgdaError
from igda.graphs import inputs
from igda.graphs.described import DescribedGraph
from igda.record import changes
from igda.record.events import Event
from igda.settings import Settings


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
    if checked.model or checked.update_model:
        # Saved, so that a shell without that variable cannot send the prompts somewhere else.
        checked = checked.changed({"base_url": checked.base_url or usual_address()})
    names = [variable.name for variable in described.variables]
    return changes.start(
        described.variables,
        checked,
        calibrated=method_named(checked.method).calibrated,
        prior=None if prior is None else inputs.prior_from(prior),
        knowledge=None if knowledge is None else inputs.knowledge_from(knowledge, names),
        costs=None if costs is None else inputs.costs_from(costs, names),
        measurements=None if data is None else inputs.measurements_from(data, described.variables),
    )
