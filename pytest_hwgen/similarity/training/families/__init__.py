"""Functions with several architectures each. No built-in problem lends a design."""

from pytest_hwgen.similarity.training.families import (
    appliances,
    arithmetic,
    calculations,
    controllers,
    counters,
    datapaths,
    drills,
    engines,
    exercises,
    fields,
    logic,
    machines,
    reductions,
    sequencers,
    small,
    storage,
    units,
)
from pytest_hwgen.similarity.training.families.base import families_of

_BASIC = families_of(arithmetic, logic, counters, machines, storage, small)
_FURTHER = families_of(exercises, sequencers, datapaths, fields, engines, appliances, reductions)

# By position, so that it has some of every sort, and nobody chose.
HELD_OUT = _BASIC[::4] + families_of(drills, calculations, units, controllers)
TRAINING = [family for family in _BASIC + _FURTHER if family not in HELD_OUT]
