"""The Verilog front end: from a model's reply to one checked source."""

from pytest_hwgen.ports import Port
from pytest_hwgen.verilog._front import (
    check_replies,
    check_reply,
    elaborated,
    for_yosys,
    read_design,
    unrolled,
)
from pytest_hwgen.verilog.design import Design, Interface

__all__ = [
    "Design",
    "Interface",
    "Port",
    "check_replies",
    "check_reply",
    "elaborated",
    "for_yosys",
    "read_design",
    "unrolled",
]
