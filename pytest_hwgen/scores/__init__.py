"""The scores, as pure functions. Their intervals are in `intervals`, which needs NumPy."""

from pytest_hwgen.scores.formulas import (
    DEFAULT_THRESHOLD_FACTOR,
    best_reference,
    default_threshold,
    eff_at_k,
    efficiency,
    elaboration,
    flexibility,
    fluency,
    originality,
    pass_at_k,
)

__all__ = [
    "DEFAULT_THRESHOLD_FACTOR",
    "best_reference",
    "default_threshold",
    "eff_at_k",
    "efficiency",
    "elaboration",
    "flexibility",
    "fluency",
    "originality",
    "pass_at_k",
]
