from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

from pytest_hwgen import Combinational, Problem


def weekday(year: int, month: int, day: int) -> int:
    return date(2000 + year, month, day).isoweekday()


def exists(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= monthrange(2000 + year, month)[1]


def dates(rng: Random) -> Iterator[dict[str, int]]:
    year = rng.choice([rng.randrange(128), rng.randrange(128), rng.choice([0, 99, 100, 101])])
    chosen = date(2000 + year, 1, 1) + timedelta(rng.randrange(rng.choice([62, 365])))
    yield {"year": year, "month": chosen.month, "day": chosen.day}


test_weekday = Problem(
    spec="""
    Find the day of the week of a date in the Gregorian calendar. The year is 2000 + `year`, `month`
    runs from 1 for January to 12, and `day` from 1. The date always exists.

    `day_of_week` runs from 1 for Monday to 7 for Sunday. 1 January 2000 was a Saturday. In this
    range, the leap years are those divisible by 4, except 2100.
    """,
    bench=Combinational(weekday, assume=exists, stimulus=dates),
    topics=["arithmetic"],
)
