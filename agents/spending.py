"""What a study has spent, what its open experiments cost, and why it proposes no more."""

from itertools import accumulate
from typing import Any

import numpy as np
from pydantic import BaseModel

from igda.agents.record.state import StudyState
from igda.graphs.errors import some


class Spending(BaseModel):
    budget: float | None
    spent: float
    """On the results that stand."""
    left: float | None
    """Before the open experiments."""
    round: float
    """What the open experiments cost."""

    def __str__(self) -> str:
        text = f"Spent {amount(self.spent)}"
        if self.budget is not None and self.left is not None:
            text += f" of {amount(self.budget)}, with {amount(self.left)} left"
        return text + (f". The open experiments cost {amount(self.round)}." if self.round else ".")


def amount(value: float) -> str:
    return f"{value:,.12g}"


def of(state: StudyState) -> Spending | None:
    """None with neither a budget nor costs, where it would only count the experiments."""
    if not _is_counted(state):
        return None
    budget = state.settings.budget
    return Spending(
        budget=budget,
        spent=_rounded(state.bill.total),
        left=None if budget is None else _left(budget, state.bill.total),
        round=_rounded(sum(_prices(state))),
    )


def priced(state: StudyState) -> list[dict[str, Any]]:
    """The open experiments as plain rows, with their `columns`."""
    pairs = zip(state.open_experiments(), columns(state), strict=True)
    return [experiment.as_row() | cells for experiment, cells in pairs]


def columns(state: StudyState) -> list[dict[str, float]]:
    """For each open experiment: its cost, and what is left after it and those before it."""
    if not _is_counted(state):
        return [{} for _ in state.open_proposals]
    prices, budget, spent = _prices(state), state.settings.budget, state.bill.total
    return [
        {"planned_cost": _rounded(price)}
        | ({} if budget is None else {"budget_left": _left(budget, spent + so_far)})
        for price, so_far in zip(prices, accumulate(prices), strict=True)
    ]


def ending(state: StudyState) -> str | None:
    """Why nothing is proposed, where a setting is the cause."""
    if state.due is not None:
        return None
    budget, focus = state.settings.budget, state.settings.focus
    if budget is not None and state.budget_left < _dearest(state):
        return (
            f"No useful experiment fits the budget: {amount(state.bill.total)} of {amount(budget)} "
            "is spent. To go on, raise the budget or unset it."
        )
    if focus:
        return (
            f"No experiment is left that bears on what drives {some(focus)}. To go on, change the "
            "focus or unset it."
        )
    return None


def _is_counted(state: StudyState) -> bool:
    return state.settings.budget is not None or bool(state.costs.variables or state.costs.edges)


def _prices(state: StudyState) -> list[float]:
    bill, batch = state.bill.copy(), state.batch_of(state.round)
    return [bill.add(proposal.experiment, batch) for proposal in state.open_proposals]


def _dearest(state: StudyState) -> float:
    """The most that an experiment could cost, of those that might still be proposed."""
    evidence, costs, settings = state.evidence, state.costs, state.settings
    if settings.experiments == "perturbation":
        usable = [v.name for v in evidence.variables if v.can_perturb or v.can_hold]
        each = sorted(costs.variables.get(name, 1.0) for name in usable)
        return sum(each[-1 - settings.hold :]) if costs.variables else 1
    pairs = evidence.testable & ((evidence.times_tested == 0) | bool(evidence.error_rate))
    if settings.batch == "source":
        return float(np.max(costs.by_source(evidence.names, pairs)[pairs.any(axis=1)], initial=0))
    return float(costs.matrix(evidence.names)[pairs].max(initial=0))


def _left(budget: float, spent: float) -> float:
    return _rounded(max(budget - spent, 0))


def _rounded(value: float) -> float:
    return round(value, 9)
