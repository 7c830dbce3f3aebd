"""Functions of a few bits, where one gate is much of the design."""

from training import blocks
from training.families.base import Architectures, family
from training.families.logic import two_level
from training.nets import Net


@family((4,), (5,))
def excess_three(digit: Net) -> Architectures:
    return {
        "operator": digit + 3,
        "table": blocks.table(digit, digit.width, lambda value: value + 3),
        "equations": blocks.equations(digit, digit.width, lambda value: value + 3),
    }


@family((4,), (6,))
def narrow_comparator(both: Net) -> Architectures:
    half = both.width // 2

    def less(value: int) -> int:
        return value % (1 << half) < value >> half

    return {
        "operator": both[:half] < both[half:],
        "table": blocks.table(both, 1, less),
        "equations": blocks.equations(both, 1, less),
    }


@family((3,), (4,))
def alarm(sensors: Net) -> Architectures:
    return two_level(sensors, 1, "alarm")


@family((3,), (4,))
def interlock(switches: Net) -> Architectures:
    return two_level(switches, 2, "interlock")
