"""Has Yosys read a design in a limited child."""

from dataclasses import replace

from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist import fallback
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_CHECK_LIMITS = process.Limits(cpu_s=10, memory_mb=1024)
_NETLIST_LIMITS = process.Limits(cpu_s=15)
_netlists = Cache[list[Design]]("netlists", list[Design], ("netlist",))


def for_yosys(design: Design) -> Design:
    """The same circuit, without what Yosys refuses in an `initial` block."""
    if "initial" not in design.source:
        return design
    from pytest_hwgen.netlist.initials import blocking  # imports pyslang

    source = process.call(blocking, design.source, limits=_CHECK_LIMITS)
    return replace(design, source=source)


def elaborated(design: Design) -> Design | None:
    """The netlist that Yosys elaborates, as plain Verilog, or None if Yosys can't."""

    def compute() -> list[Design]:
        try:
            readable, yosys = for_yosys(design), fallback.YosysModule()
            return [process.call(fallback.elaborate, readable, yosys, limits=_NETLIST_LIMITS)]
        except (process.Crashed, process.LimitExceeded):
            return []

    return next(iter(_netlists.fetch(design.key, compute)), None)
