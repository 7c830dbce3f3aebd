from collections import Counter

import pytest

from pytest_hwgen import similarity, verilog
from pytest_hwgen.similarity.graph import UNIT, Kind

PORTS = "input clk, rst, en, up, input [7:0] a, b, c, d, output logic [7:0] y"
MACHINE = """logic [2:0] state, next;
  always_ff @(posedge clk) state <= rst ? 0 : next;
  assign y = state == 4;
  {} case (state)
    0: next = en; 1: next = 2; 2: next = up ? 3 : 0; 3: next = 4; 4: next = 0; {}
  endcase"""


def graph(body):
    return similarity.load().graph(verilog.read_design(f"module m({PORTS}); {body} endmodule"))


def blocks(body):
    counts = Counter()
    for vertex in graph(body).vertices:
        counts[Kind(vertex.kind).name] += vertex.blocks
    return {kind: count for kind, count in counts.items() if kind not in ("INPUT", "OUTPUT")}


def total(body, kind, figure):
    return sum(getattr(v.sums, figure) for v in graph(body).vertices if v.kind == kind) / UNIT


@pytest.mark.parametrize("kind", ["logic [3:0]", "integer"])
def test_a_counter_is_one_block_at_any_width(kind):
    body = f"{kind} n; always @(posedge clk) n <= rst || n == 9 ? 0 : n + 1; assign y = n == 5;"
    assert blocks(body) == {"COUNTER": 1, "INCREMENT": 1}


@pytest.mark.parametrize("step", ["y + up - en", "up == en ? y : up ? y + 1 : y - 1"])
def test_an_up_down_counter_is_one_block(step):
    assert blocks(f"always @(posedge clk) y <= {step};") == {"COUNTER": 1, "INCREMENT": 2}


def test_an_accumulator_is_no_counter():
    assert blocks("always @(posedge clk) y <= y + a;") == {"FLOP": 8, "ADD": 1}


@pytest.mark.parametrize("test", ["a < b", "(9'(a) - 9'(b)) >> 8"])
def test_a_borrow_alone_is_a_comparator(test):
    assert blocks(f"assign y = {test};") == {"COMPARE": 1}


def test_a_reset_and_an_enable_are_part_of_a_register():
    plain = "always @(posedge clk) if (rst) y <= 0; else if (en) y <= a;"
    assert total(plain, Kind.FLOP, "gates") == 0
    assert total(plain.replace("y <= a", "y <= up ? a : b"), Kind.FLOP, "selections") == 8


def test_a_chain_and_a_tree_differ_in_what_is_side_by_side():
    for terms, serial, parallel in (("a * b * c * d", 3, 0), ("(a * b) * (c * d)", 2, 1)):
        body = f"assign y = {terms};"
        assert total(body, Kind.OUTPUT, "serial") == 8 * serial
        assert total(body, Kind.OUTPUT, "parallel") == 8 * parallel


@pytest.mark.parametrize("process", ["always_comb", "always @*"])
def test_unlisted_states_leave_no_latch(process):
    assert blocks(MACHINE.format(process, "")) == {"FLOP": 3}
    unlisted, listed = (graph(MACHINE.format(process, end)) for end in ("", "default: next = 0;"))
    assert 0 < similarity.load().compare(unlisted, listed) < 1


@pytest.mark.parametrize(
    "latch",
    [
        "always_latch if (en) y = a;",
        "always_latch if (rst) y = 0; else if (en) y = a;",
        "logic [1:0] q; always @(posedge clk) q <= b; always_latch if (q == 2) y = a;",
        "assign y = en ? a : y;",
    ],
)
def test_an_intended_latch_stays(latch):
    assert blocks(latch)["LATCH"] == 8
