"""A sample of the built-in designs is checked. With HWGEN_EXHAUSTIVE=1, all of them are."""

import os
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from restyling import restyle
from small_designs import CLOCKED, COMBINATIONAL

from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.verilog import read_design

pytestmark = pytest.mark.slow

PROBLEMS = Path(__file__).parents[2] / "problems"
SMALL = COMBINATIONAL | CLOCKED


def built_in():
    paths = sorted(path for path in PROBLEMS.glob("*/*/*.sv") if path.name != "given.sv")
    return paths if os.environ.get("HWGEN_EXHAUSTIVE") else random.Random(0).sample(paths, 8)


def assert_same_circuit(design, seed):
    """Everything after lowering sees the circuit alone, so equal circuits get equal figures."""
    keep = [design.top, *(port.name for port in design.ports)]
    variant = read_design(restyle(design.source, keep, seed), design.top)
    assert variant.source != design.source
    first, second = (lower(each, undriven_is_free=True) for each in (design, variant))
    assert first == second
    assert (*first.inputs, *first.outputs) == (*second.inputs, *second.outputs)


@pytest.mark.parametrize("path", built_in(), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_restyling_a_built_in_design_changes_no_gate(path):
    given_modules = "".join(file.read_text() for file in path.parent.glob("given.sv"))
    assert_same_circuit(read_design(path.read_text(), path.parent.name, given=given_modules), 1)


@settings(max_examples=15)
@given(st.sampled_from(sorted(SMALL)), st.integers(0, 2**32))
def test_restyling_changes_no_gate(name, seed):
    assert_same_circuit(read_design(SMALL[name]), seed)


@pytest.mark.parametrize("name", ["adder", "memory", "clock gate", "state machine"])
def test_restyling_changes_no_figure_even_with_new_port_names(measured, name):
    original = measured(SMALL[name])
    assert original.power
    assert measured(restyle(SMALL[name], ["m"], 3)) == original


def test_the_order_of_ports_changes_no_figure(measured):
    body = "assign y = a - b; assign z = s ? a : b; endmodule"
    first = measured(f"module m(input [5:0] a, b, input s, output [5:0] y, z); {body}")
    assert first.power
    assert measured(f"module m(output [5:0] z, y, input s, input [5:0] b, a); {body}") == first


def test_a_dead_reader_does_not_keep_adders_from_merging(measured):
    source = """module m(input [5:0] a, b, c, output [5:0] y);
        wire [5:0] partial = a + b; assign y = partial + c; endmodule"""
    dead = source.replace("endmodule", "wire [5:0] unused = partial * c; endmodule")
    assert measured(dead) == measured(source)
