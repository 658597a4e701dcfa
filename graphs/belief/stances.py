"""The ways in which a judge may relate to the truth, before any result is in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stance:
    weights: dict[str, tuple[float, float]]
    """The mean and spread of each feature's weight."""
    effect_spread: float


_SHAPE = {"reverse": (0.0, 0.3), "found_reverse": (0.0, 1.0), "found_path": (0.0, 0.7)}
STANCES = {
    "trusting": Stance({"constant": (0, 0.5), "judge": (1.1, 0.3), **_SHAPE}, 0.25),
    "wary": Stance({"constant": (-1, 1), "judge": (1, 0.4), **_SHAPE}, 0.8),
    "sceptical": Stance(
        {"constant": (-0.3, 1), "sparsity": (1, 0.1), "standard": (0.8, 0.6), **_SHAPE}, 0.7
    ),
}
