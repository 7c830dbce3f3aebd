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
    assert blocks(body) == {"COUNTER": 1}


@pytest.mark.parametrize("step", ["y + up - en", "up == en ? y : up ? y + 1 : y - 1"])
def test_an_up_down_counter_is_one_block(step):
    body = f"always @(posedge clk) y <= {step};"
    assert blocks(body) == {"COUNTER": 1}
    assert total(body, Kind.COUNTER, "width") == 2


@pytest.mark.parametrize(
    "body",
    [
        "logic [1:0] n; always @(posedge clk) n <= n + en; assign y = n;",
        "always @(posedge clk) y <= (en ? 8'd0 : y) + 1;",
        "always @(posedge clk) y <= y >= a ? 0 : y + 1;",
        "always @(posedge clk) y <= y == 3 ? 7 : y == 9 ? 0 : y + 1;",
    ],
)
def test_a_counter_includes_its_restart_and_its_comparator(body):
    assert blocks(body) == {"COUNTER": 1}


@pytest.mark.parametrize("terms", ["a + b + en", "a + en + b", "en + (b + a)"])
def test_a_carry_in_is_part_of_its_adder(terms):
    assert blocks(f"assign y = {terms};") == {"ADD": 1}


@pytest.mark.parametrize(
    ("idiom", "plain"),
    [
        ("a + (en ? b : 0)", "en ? a + b : a"),
        ("a - (b & {8{en}})", "en ? a - b : a"),
        ("a + en", "en ? a + 1 : a"),
        ("(9'(a) - 9'd100) >> 8", "a < 100"),
        ("(9'd100 - 9'(a)) >> 8", "a > 100"),
        ("(8'd1 << a[2:0]) - 8'd1", "~(8'hff << a[2:0])"),
    ],
)
def test_an_idiom_is_drawn_as_what_it_stands_for(idiom, plain):
    one, other = (graph(f"assign y = {text};") for text in (idiom, plain))
    assert not one.same_design(other)
    assert (one.vertices, one.edges) == (other.vertices, other.edges)


def numbered(codes, width=3):
    return """logic [{}:0] state; assign y = state == {E};
      always @(posedge clk) if (rst) state <= {A}; else case (state)
        {A}: if (en) state <= {B};  {B}: state <= {C};  {C}: state <= up ? {D} : {A};
        {D}: state <= {E};  default: state <= {A};
      endcase""".format(width - 1, **dict(zip("ABCDE", codes, strict=True)))


@pytest.mark.parametrize(
    "codes", [(1, 2, 3, 4, 5), (0, 1, 3, 2, 6), (7, 4, 2, 1, 0), (0, 4, 2, 1, 3)]
)
def test_the_numbering_of_states_leaves_the_diagram_as_it_is(codes):
    plain, other = graph(numbered(range(5))), graph(numbered(codes))
    assert blocks(numbered(codes)) == {"MACHINE": 1}
    assert not plain.same_design(other)
    assert (plain.vertices, plain.edges) == (other.vertices, other.edges)


def test_a_one_hot_machine_is_a_row_of_flags():
    assert blocks(numbered((1, 2, 4, 8, 16), width=5)) == {"FLOP": 5}


@pytest.mark.parametrize(
    "step",
    [
        "y == 5 || y == 9 ? 0 : y ^ {y[6:0] & a[6:0], en}",
        "&y ? y : y == 0 ? 1 : {y[6:0], en}",
    ],
)
def test_a_tested_register_need_not_be_a_machine(step):
    assert blocks(f"always @(posedge clk) y <= {step};") == {"FLOP": 8}


def test_an_accumulator_is_no_counter():
    assert blocks("always @(posedge clk) y <= y + a;") == {"FLOP": 8, "ADD": 1}


@pytest.mark.parametrize("test", ["a < b", "(9'(a) - 9'(b)) >> 8"])
def test_a_borrow_alone_is_a_comparator(test):
    assert blocks(f"assign y = {test};") == {"COMPARE": 1}


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("a < b ? a : a - b", {"ADD": 1}),
        ("a < b ? a : a + b", {"ADD": 1, "COMPARE": 1}),
        ("a < c ? a : a - b", {"ADD": 1, "COMPARE": 1}),
        ("{a < b, a > b}", {"COMPARE": 1}),
    ],
)
def test_one_operator_serves_for_one_pair_of_operands(text, drawn):
    assert blocks(f"assign y = {text};") == drawn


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
    assert blocks(MACHINE.format(process, "")) == {"MACHINE": 1}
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
