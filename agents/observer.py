"""How the machine keeps its user informed, and asks before it spends."""

import logging

from pydantic import BaseModel

from igda.graphs.errors import IgdaError

_log = logging.getLogger("igda")

_LARGE_IN_REPLIES = 500
_LARGE_IN_MONEY = 1


class Estimate(BaseModel):
    """What a step is expected to take, if every reply is readable at the first try."""

    step: str
    model: str
    calls: int
    completions: int
    """Also the number of calls on a server that gives one reply a request."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    local: bool
    """Whether the server is on this machine, and so costs nothing."""

    @property
    def is_large(self) -> bool:
        return self.completions >= _LARGE_IN_REPLIES or (self.cost or 0) >= _LARGE_IN_MONEY

    @property
    def needs_approval(self) -> bool:
        return self.is_large and (bool(self.cost) or not self.local)

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", costing about {self.cost:,.2f}"
        return (
            f"The {self.step} takes {self.calls:,} calls to {self.model} for {self.completions:,} "
            f"replies: about {self.input_tokens:,} prompt tokens and {self.output_tokens:,} reply "
            f"tokens{cost}."
        )


class DeclinedError(IgdaError):
    def __init__(self, estimate: Estimate) -> None:
        super().__init__(f"Stopped before the {estimate.step}. Run the command again to go on.")
        self.estimate = estimate


class Observer:
    """Logs notices and approves every step. Subclass it to show progress or to ask first."""

    def notice(self, message: str) -> None:
        _log.warning(message)

    def progress(self, step: str, done: int, total: int | None) -> None:
        """May be called from another thread."""

    def approve(self, estimate: Estimate) -> bool:
        return True


class Rehearsal(Observer):
    """Approves no step, so a dry run ends at the first estimate."""

    def approve(self, estimate: Estimate) -> bool:
        return False
