"""Expected values come from Python. Run under each Icarus by putting it first on PATH."""

import pytest
from two_bytes import INPUTS, design, outputs

from pytest_hwgen.netlist import elaborated


def signed(nibble):
    return (nibble & 15) - 2 * (nibble & 8)


MISREAD = {
    "defaults that wake each other": (
        """logic [7:0] p, q;
        always_comb begin p = 0; p = a; y = q; end
        always_comb begin q = 0; q = p + b; end""",
        lambda a, b: a + b,
    ),
    "the same through a port": (
        """logic [7:0] p, q; sub u(p, b, q);
        always @* begin p = 0; p = a; y = q; end endmodule
        module sub(input [7:0] i, j, output logic [7:0] o);
        always @* begin o = 0; o = i + j; end""",
        lambda a, b: a + b,
    ),
    "stages in one vector": (
        """logic [2:0][7:0] stage; always_comb stage[0] = a; assign y = stage[2];
        for (genvar i = 0; i < 2; i++) always_comb stage[i + 1] = stage[i] + b;""",
        lambda a, b: a + 2 * b,
    ),
    "foreach downwards": (
        "always_comb begin y = 0; foreach (a[i]) y = {y[6:0], a[i]}; end",
        lambda a, b: a,
    ),
    "ones of an expression": (
        "always_comb y = $countones(a & b);",
        lambda a, b: (a & b).bit_count(),
    ),
    "signed member": (
        "struct packed {logic [3:0] h; logic signed [3:0] l;} s; assign s = a; assign y = s.l;",
        lambda a, b: signed(a),
    ),
    "element of a signed vector": (
        "logic signed [1:0][3:0] v; assign v = a; assign y = v[1];",
        lambda a, b: a >> 4,
    ),
}
UNSUPPORTED = {
    "inside": ("assign y = a inside {[0:99], 200};", lambda a, b: a < 100 or a == 200),
    "overlapping casez": (
        "always_comb casez (a[1:0]) 2'b1?: y = 0; 2'b?1: y = 2; default: y = 0; endcase",
        lambda a, b: 2 * (a & 3 == 1),
    ),
    "break": (
        """always_comb begin
        y = 8; for (int i = 0; i < 8; i++) if (a[i]) begin y = i; break; end end""",
        lambda a, b: (a & -a).bit_length() - 1 if a else 8,
    ),
}


@pytest.mark.parametrize("name", [*MISREAD, *UNSUPPORTED])
def test_the_netlist_does_what_the_source_means(name):
    body, model = (MISREAD | UNSUPPORTED)[name]
    assert design(body).needs_netlist == (name in MISREAD)
    assert outputs(elaborated(design(body))) == [model(a, b) % 256 for a, b in INPUTS]


def test_a_race_between_clocked_blocks_ends_as_in_hardware():
    racing = design("reg [7:0] p; always @(posedge clk) p = #1 a; always @(posedge clk) y = #1 p;")
    assert racing.needs_netlist
    assert outputs(elaborated(racing)) == [None, *(a for a, _ in INPUTS[:-1])]


def test_ordinary_processes_are_simulated_as_written():
    assert not design(
        """logic [7:0] d, q; integer i;
        always_comb begin d = q; if (a[0]) d = b; end
        always_comb begin y = 0; for (i = 0; i < 8; i++) y ^= d; end
        always_ff @(posedge clk) q <= d;"""
    ).needs_netlist


def test_a_register_without_a_reset_stays_unknown():
    assert set(outputs(elaborated(design("always_ff @(posedge clk) y <= y + a;")))) == {None}


@pytest.mark.parametrize(
    "step",
    [
        "if (y[0]) y <= 4; else y <= 3;",
        "case (y[0]) 0: y <= 3; 1: y <= 4; default: y <= 3; endcase",
    ],
)
def test_an_unknown_condition_takes_the_last_branch(step):
    assert outputs(elaborated(design(f"always @(posedge clk) {step}")))[:3] == [3, 4, 3]


def test_a_register_starts_from_a_nonblocking_initial_value():
    counting = design("initial y <= 5; always @(posedge clk) y <= y + 1;")
    assert outputs(elaborated(counting))[:3] == [6, 7, 8]


def test_a_latch_holds_its_value():
    expected, held = [], None
    for a, b in INPUTS:
        held = a ^ b if a > b else held
        expected.append(held)
    assert outputs(elaborated(design("always_comb if (a > b) y = a ^ b;"))) == expected


@pytest.mark.parametrize("other", ["0", "b", "~b"])
def test_a_short_circuit_cannot_drive_an_input(other):
    assert elaborated(design(f"wire [7:0] w = a; assign w = {other}; assign y = w;")) is None


def test_there_is_no_netlist_of_what_is_no_circuit():
    assert (
        elaborated(design("always begin @(posedge clk) y = a; @(posedge clk) y = b; end")) is None
    )


def test_a_counter_on_both_edges_is_left_to_a_simulator():
    counter = design("initial y = 0; always @(posedge clk or negedge clk) y <= y + 1;")
    assert elaborated(counter) is None
