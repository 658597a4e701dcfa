"""The sizes and rates of a run. docs/git-baseline.md sets them beside ENCO's."""

from typing import Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)


class GitSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    targets: Literal["gradient", "random"] = "gradient"
    observational_rows: PositiveInt = 5_000
    interventional_rows: PositiveInt = 100
    """For each intervened variable."""

    warm_up_epochs: NonNegativeInt = 3
    """Of distribution fitting alone, before the first intervention."""
    epochs: PositiveInt = 2
    """After each intervention, each of distribution fitting and then graph fitting."""

    width: PositiveInt = 32
    distribution_steps: PositiveInt = 300
    distribution_batch: PositiveInt = 128
    network_rate: PositiveFloat = 0.005

    graph_steps: PositiveInt = 100
    graph_batch: PositiveInt = 64
    graph_samples: int = Field(20, ge=2)
    """ENCO's K: the adjacency matrices drawn for one gradient."""
    sparsity: NonNegativeFloat = 0.01
    """ENCO's λ: the nats a row that an edge must save."""
    existence_rate: PositiveFloat = 0.02
    direction_rate: PositiveFloat = 0.1

    imagined_graphs: PositiveInt = 10
    imagined_rows: PositiveInt = 64
    """For each imagined graph and candidate target."""
