"""`generated:SEED[:COUNT]`: problems that are made on demand, from a seed and an index."""

import importlib
import re
from collections.abc import Iterator, Mapping

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Level
from pytest_hwgen.suites.generated.finishing import finished

FAMILIES = (
    "state_table",
    "fixed_point",
    "arbiter",
    "sequencer",
    "register_map",
    "packet_parser",
    "framer",
    "instruction_decoder",
    "block_code",
    "checksum",
    "queue",
    "timer",
    "processor",
    "pattern_matcher",
)
"""Each names a module in `families`, whose `draft(dice, level)` draws one problem."""

DEFAULT_COUNT = 100
MAX_COUNT = 100_000


def problems(argument: str) -> Mapping[str, Problem]:
    found = re.fullmatch(r"([0-9]{1,20})(?::([0-9]+))?", argument)
    if not found:
        raise InputError(
            f"generated:{argument} is no suite. Give generated:SEED or generated:SEED:COUNT, such "
            "as generated:7:100. SEED is a whole number of up to 20 digits."
        )
    count = found[2] or str(DEFAULT_COUNT)
    if len(count) > 20 or not 1 <= int(count) <= MAX_COUNT:
        raise InputError(
            f"COUNT in generated:SEED:COUNT must be from 1 to {MAX_COUNT}. For more problems, "
            "use more seeds."
        )
    return _Suite(int(found[1]), int(count))


class _Suite(Mapping[str, Problem]):
    """Makes a problem each time that it is looked up, and keeps none."""

    def __init__(self, seed: int, count: int) -> None:
        self._seed, self._count = seed, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return map(self._id, range(self._count))

    def __contains__(self, name: object) -> bool:
        return self._index(name) is not None

    def __getitem__(self, name: str) -> Problem:
        index = self._index(name)
        if index is None:
            raise KeyError(name)
        lap, place = divmod(index, len(FAMILIES))
        family, level = FAMILIES[place], Level((lap + place) % len(Level))
        dice = Dice(name)
        draft = importlib.import_module(f"{__name__}.families.{family}").draft(dice, level)
        return finished(draft, dice, name, family, level)

    def _id(self, index: int) -> str:
        return f"{FAMILIES[index % len(FAMILIES)]}_{self._seed}_{index}"

    def _index(self, name: object) -> int | None:
        found = re.search(r"_([0-9]{1,9})$", name) if isinstance(name, str) else None
        index = int(found[1]) if found else self._count
        return index if index < self._count and self._id(index) == name else None
