"""The specification's tables of scenarios and limits."""

from typing import NamedTuple


class Scenario(NamedTuple):
    """`capacities` and `trips` have a value for each phase."""

    capacities: tuple[int, int]
    trips: tuple[int, int]
    buffer: int
    marks: int | None
    period: int = 0
    corrupts_one_in: int = 0
    bunch: int = 1
    cross: int = 0
    rivals: tuple[str, ...] = ()


SCENARIOS = {
    "short path": Scenario((160, 160), (16, 16), 16, 6),
    "long path": Scenario((112, 112), (64, 64), 16, 6),
    "shallow queue": Scenario((128, 128), (40, 40), 4, None),
    "slow link": Scenario((32, 32), (24, 24), 12, 4),
    "lossy": Scenario((128, 128), (32, 32), 16, 6, corrupts_one_in=25),
    "bunched acks": Scenario((128, 128), (32, 32), 16, 6, bunch=16),
    "capacity steps": Scenario((176, 56), (32, 32), 16, 6, period=400),
    "route changes": Scenario((128, 128), (24, 56), 16, 6, period=600),
    "cross traffic": Scenario((160, 160), (32, 32), 16, 6, period=200, cross=96),
    "one DCTCP": Scenario((160, 160), (32, 32), 24, 6, rivals=("DCTCP",)),
    "three DCTCP": Scenario((192, 192), (32, 32), 24, 8, rivals=("DCTCP",) * 3),
    "one Reno": Scenario((160, 160), (24, 24), 16, None, rivals=("Reno",)),
    "visitor": Scenario((160, 160), (24, 24), 24, 8, period=800, rivals=("Reno",)),
}

FIGURES = ("goodput", "delay", "resends", "ramp", "share", "rivals' share")
CEILINGS = ("delay", "resends")
LIMITS = {
    "short path": (98, 3, 2, 78, None, None),
    "long path": (84, 5, 2, 78, None, None),
    "shallow queue": (96, 4, 18, 86, None, None),
    "slow link": (99, 40, 8, 95, None, None),
    "lossy": (87, 5, 52, 76, None, None),
    "bunched acks": (69, 4, 2, 81, None, None),
    "capacity steps": (83, 11.5, 18, 50, None, None),
    "route changes": (88, 5.5, 2, 65, None, None),
    "cross traffic": (56, 5.5, 17, 61, None, None),
    "one DCTCP": (None, 8, 2, None, 36, 48),
    "three DCTCP": (None, 10.5, 2, None, 22, 68),
    "one Reno": (None, 19, 17, None, 39, 47),
    "visitor": (75, 4.5, 2, 51, 49, 27),
}
