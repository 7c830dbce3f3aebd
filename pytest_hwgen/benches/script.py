"""A bench's stimulus and expected values, worked out before any design is simulated.

A script is plain data. So the Python model runs once for a problem and never beside a design, and
a hash of the script says exactly when a stored verdict still holds.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.core.verdict import Verdict

Reading = tuple[int, int]
"""The output bus at the end of a cycle: its value, and a mask of the bits that are X or Z."""

Play = Generator[int, Reading, Verdict]


class Step(NamedTuple):
    """One cycle's or one transfer's inputs and expected outputs."""

    inputs: int
    expected: int
    checked: int
    """A mask of the outputs that the model gave a value for."""


@dataclass(frozen=True)
class Script(ABC):
    clocked: bool
    inputs: Bus
    outputs: Bus
    workload: tuple[int, int]
    """The cycles over which power is measured."""

    @property
    @abstractmethod
    def sequences(self) -> list[tuple[Step, ...]]:
        """The steps that follow each reset."""

    @property
    def steps(self) -> list[Step]:
        return [step for sequence in self.sequences for step in sequence]

    @abstractmethod
    def workload_then(self, others: Sequence[Self]) -> Self:
        """The part of this script on which designs are measured, then each other script."""

    @abstractmethod
    def play(self, read: list[int]) -> Play:
        """Test one design: yield each cycle's inputs, and receive that cycle's outputs.

        After a pass, `read` holds for each cycle a mask of the outputs that mattered.
        """
