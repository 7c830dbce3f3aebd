"""Functions with several architectures each. No built-in problem lends a design."""

from training.families import (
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
    games,
    logic,
    machines,
    memories,
    numbers,
    primers,
    processors,
    protocols,
    reductions,
    sequencers,
    small,
    storage,
    units,
)
from training.families.base import families_of

TRAINING = [
    *families_of(arithmetic, logic, counters, machines, storage, small),
    *families_of(exercises, sequencers, datapaths, fields, engines, appliances, reductions),
    *families_of(drills, calculations, units, controllers),
    *families_of(primers, numbers, processors, memories, protocols, games),
]
