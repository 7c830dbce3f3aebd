"""Families that only test the scorer. Nothing is trained, calibrated or designed on them."""

from pytest_hwgen.similarity.training.families.base import families_of

SEALED = families_of()
