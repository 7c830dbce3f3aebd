import pytest
from small_designs import CLOCKED

pytestmark = pytest.mark.slow


def test_a_path_between_registers_by_hand(measured, toy):
    source = """module stage(input clk, input [1:0] d, output [1:0] q); logic [1:0] held;
        always_ff @(posedge clk) held <= d; assign q = held; endmodule
        module m(input clk, a, b, output y, z); wire [1:0] q; logic last;
        stage first(clk, {b, a}, q); always_ff @(posedge clk) last <= !q[1];
        assign y = last, z = q[0]; endmodule"""
    result = measured(source, library=toy)
    path = result.critical_path
    assert str(path) == "from register first.held (bit 1) to register last, through 2 cells"
    # From toy_library.py: 0.3 + 2 * 0.01 ns, then 0.1 + 0.5 * 0.06 + 2 * 0.01.
    assert [(c.cell, c.arrival_ns, c.fanout) for c in path.cells] == [
        ("DFF", 0.32, 1),
        ("INV", 0.47, 1),
    ]
    assert result.area_by_kind == {"flops": 60, "buffers and inverters": 2}


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("input path", "input ", "register q (bit "),
        ("output path", "register ", "output y (bit "),
        ("memory", "register words", "output y (bit "),
        ("clock gate", "input ", "a clock gate"),
        ("latch that borrows", "latch held", "register y (bit "),
    ],
)
def test_each_kind_of_start_and_end_is_named(measured, name, start, end):
    result = measured(CLOCKED[name])
    assert result.critical_path.start.startswith(start)
    assert result.critical_path.end.startswith(end)
    assert sum(result.area_by_kind.values()) == pytest.approx(result.area, rel=1e-5)
