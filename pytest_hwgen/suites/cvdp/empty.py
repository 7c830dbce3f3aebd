"""A design without logic, for a problem whose ports only its harness knows."""

import re
from collections.abc import Collection, Iterable

from pytest_hwgen.core.design import Design

_USE = re.compile(r"\b(?:dut|cocotb\.top)(?:\.|\[['\"]|\._id\(['\"])([A-Za-z]\w*)\b(?!\()")
_EDGE = re.compile(r"(?:Edge|Clock|ClockCycles)\(\s*(?:self\.)?dut\.(\w+)")
_CLOCK_OR_RESET = re.compile(r"clk|clock|rst|reset", re.I)


def empty_design(top: str, tests: Iterable[str], parameters: Collection[str], value: str) -> Design:
    """It has every name that the tests use, with a guess at each width, and `value` in each bit."""
    code = "\n".join(tests)
    names = {*_USE.findall(code), *parameters} - {"log"}
    written = set(re.findall(r"\bdut\.(\w+)\.value\s*=(?!=)", code))
    bits = set(_EDGE.findall(code)) | set(filter(_CLOCK_OR_RESET.search, names))
    lines = []
    for name in sorted(names):
        is_constant = name.isupper() and len(name) > 1 and name not in written | bits
        if name in parameters or is_constant:
            lines.append(f"parameter \\{name} = 8;")
        else:
            lines.append(f"logic {'' if name in bits else '[31:0] '}\\{name} = '{value};")
    return Design(top, "\n".join([f"module {top};", *lines, "endmodule\n"]), ())
