"""Which ways of writing a circuit are one design, and which are not."""

import random
import re

import pytest

from pytest_hwgen import similarity, verilog
from pytest_hwgen.core.design import Design
from training import corpus
from training.families import TRAINING

HEADER = "module top(input clk, rst, en, input [1:0] s, input [7:0] a, b, c, output logic [7:0] y);"


def graph(body, others=""):
    return similarity.load().graph(
        verilog.read_design(f"{HEADER} {body} endmodule {others}", "top")
    )


def of(expression):
    return graph(expression if ";" in expression else f"assign y = {expression};")


@pytest.mark.parametrize(
    "padded",
    [
        "~(~x)",
        "x | x",
        "x & 8'hff",
        "x + 0",
        "x * 1",
        "x / 1",
        "x << 0",
        "-(-x)",
        "x + c - c",
        "x + 3 - 1 - 2",
        "~(~x + 8'd1) + 8'd1",
        "x ^ c ^ c",
        "x | (x & c)",
        "(x & c) | (x & ~c)",
        "(x | c) & (x | ~c)",
        "x | (c & ~c)",
        "x + (c - c)",
        "en ? x : x",
        "c == c ? x : c",
        "c < c ? c : x",
        "en ? x : (en ? c : x)",
        "{x[7:3], x[2:0]}",
        "({1'b0, x} * 9'd2) / 9'd2",
    ],
)
@pytest.mark.parametrize(
    "core", ["a * b", "s[0] ? a + b : a & b", "64'h0f1e2d3c4b5a6978 >> 8 * a[2:0]"]
)
def test_padding_makes_no_new_design(core, padded):
    assert of(f"wire [7:0] x = {core}; assign y = {padded};") == of(core)


@pytest.mark.parametrize(
    "forms",
    [
        (
            "a & b",
            "b & a",
            "~(~a | ~b)",
            "always_comb for (int i = 0; i < 8; i++) y[i] = a[i] & b[i];",
        ),
        ("a ^ b", "a & ~b | ~a & b", "(a | b) & ~(a & b)"),
        ("^a", "always_comb begin y = 0; for (int i = 7; i >= 0; i--) y[0] ^= a[i]; end"),
        ("a == b", "~|(a ^ b)", "a != b ? 0 : 1"),
        ("a < b", "b > a", "!(a >= b)"),
        ("en < rst", "!en && rst"),
        ("a - b", "a + ~b + 8'd1", "integer wide; assign wide = a - b; assign y = wide[7:0];"),
        ("en ? a : b", "{8{en}} & a | {8{~en}} & b", "always_comb if (!en) y = b; else y = a;"),
        (
            "s[1] ? (s[0] ? 8'd7 : c) : (s[0] ? b : a)",
            "s == 0 ? a : s == 1 ? b : s == 2 ? c : 8'd7",
            "always_comb case (s) 2: y = c; 0: y = a; 3: y = 7; 1: y = b; endcase",
            "always @* case (s) 1: y = b; 0: y = a; 2: y = c; default: y = 7; endcase",
            "wire [31:0] all = {8'd7, c, b, a}; assign y = all[s * 8 +: 8];",
        ),
        (
            "s == 0 ? 5 : s == 1 ? 6 : s == 2 ? 3 : 9",
            "always_comb case (s) 3: y = 9; 2: y = 3; 1: y = 6; 0: y = 5; endcase",
        ),
        (
            "always_comb case (a[2:0]) 1, 2, 4, 5: y = 1; default: y = 0; endcase",
            "always_comb case (a[2:0]) 7, 0: y = 0; 6: y = 0; 3: y = 0; default: y = 1; endcase",
            "a[2:0] == 5 || a[2:0] == 1 || a[2:0] == 2 || a[2:0] == 4",
            "wire [7:0] rows = 8'b00110110; assign y = rows[a[2:0]];",
        ),
        (
            "always_comb case (s) 0: y = 0; 1: y = 1; 2: y = 1; 3: y = 1; endcase",
            "s[0] | s[1]",
        ),
        (
            "a[2] ? 3 : a[1] ? 2 : a[0] ? 1 : 0",
            "always_comb casez (a[2:0]) 3'b1??: y = 3; 3'b01?: y = 2; 3'b001: y = 1; "
            "default: y = 0; endcase",
        ),
        ("$signed(a) >>> 2", "{a[7], a[7], a[7:2]}"),
        ("a << s", "s == 0 ? a : s == 1 ? a << 1 : s == 2 ? a << 2 : a << 3"),
        ("$signed(a) >>> s", "wire [10:0] wide = {{3{a[7]}}, a}; assign y = wide[s +: 8];"),
        (
            "always @(posedge clk) if (rst) y <= 0; else if (en) y <= y + 1;",
            "wire [7:0] d = en ? y + 8'd1 : y; always @(posedge clk) y <= d & {8{~rst}};",
            "reg [31:0] n; assign y = n; always @(posedge clk) if (rst | en) n <= rst ? 0 : n + 1;",
        ),
        (
            "reg [7:0] m [2]; always @(posedge clk) m[en] <= a; assign y = m[rst];",
            "reg [7:0] p, q; always @(posedge clk) if (en) q <= a; else p <= a; "
            "assign y = rst ? q : p;",
        ),
        (
            "always @(posedge clk) y <= a;",
            "reg [7:0] p, q; always @(posedge clk) begin p <= a; q <= a; end assign y = p & q;",
            "reg [7:0] p, z; always @(posedge clk) begin p <= a; z <= 0; end assign y = p | z;",
            "reg [7:0] p, z; always @(posedge clk) begin p <= a; z <= z & b; end assign y = p ^ z;",
        ),
        tuple(
            f"reg [{top}:0] n; assign y = n; always @(posedge clk) if (rst) n <= 0; "
            "else case (n) 0: if (en) n <= 1; 1: if (s[0]) n <= 0; endcase"
            for top in (0, 1, 7)
        ),
    ],
    ids=lambda forms: forms[0][:30],
)
def test_notation_makes_no_new_design(forms):
    first = of(forms[0])
    assert [form for form in forms if of(form) != first] == []


def listed(values, order=None):
    rows = " ".join(f"{row}: y = {values[row]};" for row in order or range(len(values)))
    return f"always_comb case (a[{len(values).bit_length() - 2}:0]) {rows} endcase"


@pytest.mark.parametrize(
    ("values", "formula"),
    [
        ([0, 0, 0, 0, 0, 1, 1, 1], "a[2] & (a[1] | a[0])"),
        ([n.bit_length() for n in range(16)], "a[3] ? 4 : a[2] ? 3 : a[1] ? 2 : a[0] ? 1 : 0"),
    ],
)
def test_a_table_is_not_a_formula_or_a_chain_with_its_values(values, formula):
    assert of(listed(values)).hash != of(formula).hash


@pytest.mark.parametrize(
    "values", [[(1 << n) - 1 for n in range(8)], [n * n for n in range(16)]], ids=["bar", "square"]
)
def test_the_order_of_case_items_changes_nothing(values):
    chance = random.Random(0)
    orders = (chance.sample(range(len(values)), len(values)) for _ in range(6))
    assert {of(listed(values, order)) for order in orders} == {of(listed(values))}


def test_a_table_gains_nothing_from_an_address_bit_that_it_ignores():
    values = [n * 5 % 7 for n in range(8)]
    assert of(listed(values * 2)) == of(listed(values * 4))


@pytest.mark.parametrize(
    "flag",
    [
        "reg q = 0; always @(posedge clk) if (en) q <= 1;",
        "reg q; initial q <= 0; always @(posedge clk) q <= q | en;",
        "reg q; always @(posedge clk) q <= rst ? 0 : q | en;",
        "reg q; always @(posedge clk, posedge rst) if (rst) q <= 1; else q <= q & en;",
    ],
)
def test_a_flag_that_changes_once_is_no_constant(flag):
    assert of(f"{flag} assign y = q;").hash not in (of("0").hash, of("1").hash)


def test_modules_and_dead_code_make_no_new_design():
    through = "module through(input [7:0] i, output [7:0] o); assign o = i; endmodule"
    body = """
        wire [7:0] w; through u(a, w); assign y = w - b;
        reg [7:0] unread; always @(posedge clk) unread <= unread * c + y;
    """
    assert graph(body, through) == of("a - b")


@pytest.mark.slow
def test_different_functions_are_different_designs():
    bodies = [
        *(
            "a",
            "~a",
            "b",
            "{a[0], a[7:1]}",
            "0",
            "1",
            "a & b",
            "a | b",
            "a ^ b",
            "a & ~b",
            "~a & b",
        ),
        *("a + b", "a - b", "b - a", "a + 1", "a - 1", "a + 2", "-a", "a * b", "a * 3", "a / b"),
        *("a % b", "a / 3", "$signed(a) / $signed(b)", "a ** s", "a + a + a", "a + b + a"),
        *("a < b", "a <= b", "$signed(a) < $signed(b)", "a == b", "a < 9", "a < 10", "a == 9"),
        *("a << s", "a >> s", "$signed(a) >>> s", "a << b", "a << b[2:0]", "a[s]", "a[s +: 2]"),
        *("en ? a : b", "en ? b : a", "rst ? a : b", "s == 1 ? a : b", "s == 2 ? a : b"),
        "always @(posedge clk) y <= a;",
        "always @(negedge clk) y <= a;",
        "always @(posedge clk or negedge clk) y <= a;",
        "always @(posedge clk) y <= rst ? 0 : a;",
        "always @(posedge clk or posedge rst) if (rst) y <= 0; else y <= a;",
        "always @(posedge clk or posedge rst) if (rst) y <= 1; else y <= a;",
        "always @(posedge clk) y <= {y[6:0], en};",
        "always @(posedge clk) y <= {en, y[7:1]};",
        "always @* if (en) y = a;",
        "assign y = rst ? a : y;",
        "reg [7:0] m [1024]; always @(posedge clk) m[{s, b}] <= a; assign y = m[{s, c}];",
        "reg [7:0] m [1024]; always @(posedge clk) m[{s, c}] <= a; assign y = m[{s, b}];",
    ]
    hashes = [of(body).hash for body in bodies]
    assert [body for body, own in zip(bodies, hashes, strict=True) if hashes.count(own) > 1] == []


@pytest.mark.slow
def test_a_wide_mask_is_read():
    mask = "wire [255:0] low = ~({256{1'b1}} << a); assign y = ^(low & {16{b, c}});"
    assert of(mask).hash != of("a").hash


def test_a_large_table_is_one_design_by_index_and_by_case():
    chance = random.Random(0)
    values = [chance.getrandbits(2) for _ in range(128)]
    packed = sum(value << 2 * index for index, value in enumerate(values))
    indexed = f"wire [255:0] rows = 256'h{packed:x}; assign y = rows[2 * a[6:0] +: 2];"
    assert of(indexed) == of(listed(values))


@pytest.mark.slow
def test_a_long_chain_is_read():
    chain = """always_comb begin
        y = a;
        for (int i = 0; i < 400; i++) y[0] = (y[0] ^ b[i % 7]) * c[i % 5] + s[0];
    end"""
    assert of(chain).hash != of("a").hash


@pytest.mark.parametrize("family", TRAINING[::7], ids=lambda family: family.name)
@pytest.mark.slow
def test_names_and_order_change_nothing(family):
    chance, scorer = random.Random(family.name), similarity.load()
    for _, design in corpus.designs(family, size=0, seed=1, styles=1):
        lines = design.source.split("\n")
        movable = [index for index, line in enumerate(lines) if line.startswith("assign n")]
        for index, line in zip(
            movable, chance.sample([lines[i] for i in movable], len(movable)), strict=True
        ):
            lines[index] = line
        source = re.sub(r"\bn(\d+)", lambda name: f"w{name[1][::-1]}", "\n".join(lines))
        assert source != design.source
        moved = Design(design.top, source, design.ports)
        assert scorer.graph(moved) == scorer.graph(design)


@pytest.mark.parametrize("family", TRAINING[2::9], ids=lambda family: family.name)
@pytest.mark.slow
def test_the_names_of_ports_change_nothing(family):
    """They set the order in which the circuit is read, and so the numbers of its nodes."""
    scorer = similarity.load()
    for _, design in corpus.designs(family, size=0, seed=1, styles=1):
        source = re.sub(r"\bx(\d)", lambda name: f"a{9 - int(name[1])}", design.source)
        ours, renamed = scorer.graph(design), scorer.graph(verilog.read_design(source))
        assert ours.hash != renamed.hash
        assert ours.same_design(renamed)
        assert (ours.vertices, ours.edges) == (renamed.vertices, renamed.edges)
