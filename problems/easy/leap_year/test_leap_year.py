from calendar import isleap

from pytest_hwgen import Combinational, Problem

test_leap_year = Problem(
    spec="""
    Tell whether `year`, an unsigned binary number from 0 to 4095, is a leap year. `leap` is high if
    the year is a multiple of 400, or is a multiple of 4 but not of 100. Year 0 is a leap year.
    """,
    bench=Combinational(lambda year: isleap(year)),
    topics=["arithmetic"],
    shared={"delay": "area"},
)
