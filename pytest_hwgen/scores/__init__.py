"""The scores, as pure functions. Their intervals are in `intervals`, which needs NumPy."""

from pytest_hwgen.scores.formulas import (
    DEFAULT_THRESHOLD_FACTOR,
    default_threshold,
    eff_at_k,
    efficiency,
    elaboration,
    flexibility,
    fluency,
    gain,
    originality,
    pass_at_k,
)
from pytest_hwgen.scores.scale import Scale, best_reference, scored_value

__all__ = [
    "DEFAULT_THRESHOLD_FACTOR",
    "Scale",
    "best_reference",
    "default_threshold",
    "eff_at_k",
    "efficiency",
    "elaboration",
    "flexibility",
    "fluency",
    "gain",
    "originality",
    "pass_at_k",
    "scored_value",
]
