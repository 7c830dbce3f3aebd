"""Families that only test the scorer. Nothing is trained, calibrated or designed on them."""

from pytest_hwgen.similarity.training.families.base import Family
from pytest_hwgen.similarity.training.held_out import controllers, datapaths, exercises, units

HELD_OUT: list[Family] = [
    value
    for module in (exercises, datapaths, units, controllers)
    for value in vars(module).values()
    if isinstance(value, Family)
]
