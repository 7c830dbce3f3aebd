"""Families that only test the scorer. Nothing is trained, calibrated or designed on them."""

from training.families.base import families_of
from training.sealed import (
    controllers,
    datapaths,
    exercises,
    fields,
    games,
    memories,
    sequences,
    units,
)

SEALED = [
    *families_of(exercises, sequences, datapaths, fields),
    *families_of(units, memories, controllers, games),
]
