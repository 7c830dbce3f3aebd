"""The Verilog front end: from a model's reply to one checked source."""

from pytest_hwgen.verilog.front import (
    check_replies,
    check_reply,
    read_design,
    read_header,
    unrolled,
)

__all__ = ["check_replies", "check_reply", "read_design", "read_header", "unrolled"]
