"""The clock at which a problem's designs are scored for area and power."""

import math

from pytest_hwgen import synthesis
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import USUAL_CLOCK_NS
from pytest_hwgen.system.cache import Cache

_periods: Cache[int] = Cache("clocks", int, ("netlist", "synthesis"))


def period_ns(baseline: Design, library: synthesis.Library) -> int:
    """10 ns (100 MHz), or the baseline's own period, rounded up, where that is longer."""

    def compute() -> int:
        own = synthesis.period(baseline, library)
        return max(USUAL_CLOCK_NS, math.ceil(own or 0))

    with _periods.lock((baseline.key, library.key)):
        return _periods.fetch((baseline.key, library.key), compute)
