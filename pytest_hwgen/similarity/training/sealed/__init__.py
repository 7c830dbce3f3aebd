"""Families that only test the scorer. Nothing is trained, calibrated or designed on them."""

from pytest_hwgen.similarity.training.families.base import families_of
from pytest_hwgen.similarity.training.sealed import (
    controllers,
    datapaths,
    exercises,
    games,
    memories,
    units,
)

SEALED = families_of(exercises, datapaths, units, memories, controllers, games)
