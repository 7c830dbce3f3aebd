"""The source as written is the measure. Run under each Icarus by putting it first on PATH."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from two_bytes import INPUTS, design, outputs, printed

from pytest_hwgen import verilog

REVERSER = """module reverse #(parameter N = 8) (input [7:0] a, output logic [7:0] y);
  always @* begin y = 0; for (int i = 0; i < N; i++) y[i] = a[N - 1 - i]; end
endmodule"""


def unrolled(looping):
    return verilog.unrolled([looping]).get(looping)


def reverse(value, width):
    return int(f"{value % (1 << width):0{width}b}"[::-1], 2)


def test_indices_become_numbers_and_modules_keep_their_prefix():
    plain = unrolled(design("reverse r(a, y);", REVERSER))
    assert "y[2] = a[5];" in plain.source
    assert outputs(plain) == [reverse(a, 8) for a, _ in INPUTS]


def test_instances_with_different_bounds_keep_their_loop():
    body = "wire [7:0] p, q; reverse r(a, p); reverse #(5) s(b, q); assign y = p ^ q;"
    assert unrolled(design(body, REVERSER)) is None


@pytest.mark.parametrize(
    "loop",
    [
        "for (i = 0; i < 8; i++) if (a[i]) i = i + 1; else y[i] = 1;",
        "for (i = 0; i < 8; i++) y[i] = a[i++];",
        "for (int k = 0; k < 8; k++) if (a[k]) k++; else y[k] = 1;",
        "for (i = 0; i < 8; i++) y[i] = skips(a[i]);",
        "for (i = 0; i < a; i++) y[i] = 1;",
        "for (i = 0; i < 8; i++) begin : turn reg kept; y[i] = kept; kept = a[i]; end",
        "for (int k = 0; k < 8; k++) begin if (a[k]) break; y[k] = 1; end",
        "for (i = 0; i < 8; i = i + 0) y[i] = 1;",
        "for (i = 0; i < 100000; i++) y[i % 8] = 1;",
    ],
)
def test_a_loop_whose_iterations_are_not_plain_copies_is_left(loop):
    skips = "function skips(input x); i = i + x; skips = x; endfunction"
    assert unrolled(design(f"integer i; {skips} always @(posedge clk) {loop}")) is None


def test_the_counter_ends_at_its_last_value():
    body = "integer i; always @(posedge clk) begin for (i = 1; i < 9; i += 3) y[i] = 0; y = i; end"
    assert set(outputs(unrolled(design(body)))) == {10}


def test_a_process_still_wakes_for_what_no_iteration_reads():
    loop = "for (int i = 0; i < 4; i++) if (i == 9) t = a; else t[i] = 0;"
    counting = design(f"logic [7:0] t; initial y = 0; always @* begin {loop} y = y + 1; end")
    assert printed(unrolled(counting)) == printed(counting)
    assert len(set(printed(counting))) > 30


INDICES = st.sampled_from(
    [*("i", "j", "i + 1", "i - 1", "7 - i", "2 * i", "i + j", "i / 2", "(i + 5) % 8"), "i + b[0]"]
)
READS = st.one_of(
    st.builds("{}[{}]".format, st.sampled_from(["a", "y", "t", "s", "up", "off", "m"]), INDICES),
    st.builds("{}[{} +: 3]".format, st.sampled_from(["a", "t", "s"]), INDICES),
    st.sampled_from(["i", "b", "1'bx", "(1 << i)"]),
)
VALUES = st.one_of(READS, st.builds("{} {} {}".format, READS, st.sampled_from("^+<&"), READS))
WRITES = st.builds(
    "{}[{}{}] {} {};".format,
    st.sampled_from(["y", "t", "s"]),
    INDICES,
    st.sampled_from(["", "", " +: 2"]),
    st.sampled_from(["=", "<="]),
    VALUES,
)
CONDITIONS = st.one_of(READS, st.sampled_from(["i == 0", "i < 3", "i != j", "j >= 2 - 1"]))
STATEMENTS = st.one_of(WRITES, st.builds("if ({}) {} else {}".format, CONDITIONS, WRITES, WRITES))
OUTER = st.sampled_from(["int i = 0; i < 8; i++", "i = 9; i >= -1; i -= 2", "i = 1; i < 9; i *= 2"])
INNER = st.sampled_from(["", "for (int j = 0; j < 3; j++)", "for (j = i; j < 5; j = j + 1)"])


@pytest.mark.slow
@settings(max_examples=int(os.environ.get("HWGEN_TEST_LOOPS", 40)))
@given(st.sampled_from(["@(posedge clk)", "@*"]), OUTER, INNER, STATEMENTS, STATEMENTS)
def test_every_bit_is_as_with_the_loop(event, outer, inner, first, second):
    if event == "@*":  # a process that wakes itself may never settle
        first, second = (statement.replace("<=", "=") for statement in (first, second))
    looping = design(
        f"""integer i, j = 2; logic [7:0] t = 1; logic signed [7:0] s = -3;
        wire [0:7] up = b; wire [9:2] off = b; wire [3:0][3:0] m = {{a, b}};
        always {event} begin y = t ^ s; for ({outer}) begin {first} {inner} {second} end end"""
    )
    assert printed(unrolled(looping)) == printed(looping)
