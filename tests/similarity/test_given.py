import pytest

from pytest_hwgen import similarity, verilog

ADD = "module add(input [3:0] p, q, output [3:0] r); assign r = p + q; endmodule\n"
FLIP = "module flip(input [3:0] p, output [3:0] r); assign r = ~p; endmodule\n"


def uses(body, given=ADD, own=""):
    source = f"module top(input [3:0] a, b, output [3:0] y); wire [3:0] w; {body} endmodule\n{own}"
    return similarity.uses_given(verilog.read_design(source, "top", given=given), given)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("add u(a, b, y);", True),
        ("add u(a, 4'd0, w); add v(.p(w), .q(b), .r(y));", True),
        ("for (genvar i = 0; i < 1; i++) begin : g add u(a, b, y); end", True),
        ("reg q; initial q <= 0; add u(a, b, y);", True),
        ("assign y = a + b;", False),
        ("add u(a, b, w); assign y = a + b;", False),
        ("add u(a, b, w); assign y = (a + b) | (w & 4'd0);", False),
        ("add u(a, b, w); assign y = (a + b) ^ w ^ w;", False),
        ("add u(a, b, w); assign y = a + b + w - w;", False),
        ("add u(a, b, w); assign y = a == a ? a + b : w;", False),
        ("add u(a, b, w); assign y = a * a % 4 == 2 ? w : a + b;", False),
        ("add u(a, b, w); assign y = w == 4'(a + b) ? a + b : 4'd0;", False),
        ("add u(4'd0, 4'd0, w); assign y = a + b + w;", False),
    ],
)
def test_an_instance_counts_only_if_an_output_depends_on_it(body, expected):
    assert uses(body) is expected


def test_every_given_module_is_needed():
    assert not uses("add u(a, b, y);", given=ADD + FLIP)
    assert uses("add u(a, b, w); flip v(w, y);", given=ADD + FLIP)


def test_an_instance_inside_the_answers_own_module_counts():
    own = "module inner(input [3:0] p, q, output [3:0] r); add u(p, q, r); endmodule\n"
    assert uses("inner u(a, b, y);", own=own)


def test_a_module_with_a_longer_name_is_not_the_given_one():
    assert not uses("add2 u(a, b, y);", own=ADD.replace("add", "add2"))


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (ADD.replace("assign", "// a comment\n  assign"), True),
        (ADD.replace("input", "input wire").replace("p + q", "q + p"), True),
        (ADD.replace("p + q", "p - q"), False),
    ],
)
def test_a_repeated_module_must_be_unchanged(copy, expected):
    assert uses("add u(a, b, y);", own=copy) is expected


def test_a_change_cannot_hide_behind_a_parameter():
    given = ADD.replace("add(", "add #(parameter N = 0) (").replace("p + q", "p + q + N")
    assert uses("add #(1) u(a, b, y);", given)
    assert not uses("add #(1) u(a, b, y);", given, given.replace("p + q + N", "N ? p * q : p + q"))


def test_a_given_module_may_use_one_that_the_answer_writes():
    given = "module outer(input [3:0] p, q, output [3:0] r); add u(p, q, r); endmodule\n"
    assert uses("outer u(a, b, y);", given, own=ADD)
