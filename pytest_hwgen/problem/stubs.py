"""Modules with constant outputs. A testbench that passes one checks too little."""

from collections.abc import Sequence

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.ports import Port
from pytest_hwgen.problem.prompts import header

STUBS = {"0": "all zeros", "1": "all ones", "x": "all X", "z": "all Z"}
"""Each value that a stub may drive, and how a message describes it."""


def stub(top: str, ports: Sequence[Port], value: str) -> Design:
    """A module that drives every output bit to `value`, one of `STUBS`."""
    outputs = [port for port in ports if port.direction == "output"]
    body = "".join(f"assign {port.name} = {{{port.width}{{1'b{value}}}}};\n" for port in outputs)
    return Design(top, f"{header(top, ports)}\n{body}endmodule\n", tuple(ports), (len("module "),))
