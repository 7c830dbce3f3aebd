import pytest
from small_problems import ADDER, edit

from pytest_hwgen import Combinational, Status, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.simulation import batch, cocotb_run

pytestmark = pytest.mark.slow

PORTS = "input logic [7:0] a, input logic [7:0] b, output logic [8:0] y"


def with_helper(sign):
    return f"""
module helper({PORTS}); assign y = a {sign} b; endmodule
module adder({PORTS}); helper h(a, b, y); endmodule"""


def with_global(offset):
    return f"localparam int OFFSET = {offset};\n" + edit(ADDER, "a + b", "a + b + OFFSET")


def statuses(*sources):
    designs = [s if isinstance(s, Design) else verilog.read_design(s) for s in sources]
    script = Combinational(lambda a, b: a + b, vectors=50).script(verilog.read_design(ADDER).ports)
    return [o.verdict.status for o in batch.simulate(script, designs, record=False, waves=None)]


@pytest.fixture
def simulations(monkeypatch):
    started, run = [], cocotb_run.run
    monkeypatch.setattr(cocotb_run, "run", lambda *a, **k: started.append(a) or run(*a, **k))
    return started


def test_designs_with_the_same_module_names_share_one_simulation(simulations):
    assert statuses(with_helper("-"), with_helper("+"), ADDER) == ["mismatch", "pass", "pass"]
    assert len(simulations) == 1


def test_names_outside_modules_do_not_leak_between_designs():
    assert statuses(with_global(1), with_global(0)) == ["mismatch", "pass"]


def test_a_design_that_icarus_refuses_does_not_split_the_rest(simulations):
    refused = Design("adder", "module adder(; endmodule", (), (7,))
    assert statuses(ADDER, refused, with_helper("+")) == ["pass", "compile_error", "pass"]
    assert len(simulations) == 1


def test_a_design_that_hangs_or_fills_memory_costs_the_rest_only_time():
    hangs = edit(ADDER, "assign y = a + b;", "always @* begin y = a + b; while (a > 9) y++; end")
    hoards = edit(
        ADDER,
        "assign y = a + b;",
        "logic [63:0] m[(1 << 28) - 1]; always @(a, b) begin m[a] = b; y = m[b]; end",
    )
    found = statuses(hangs, ADDER, with_helper("-"), hoards)
    assert found == [Status.TIMEOUT, Status.PASS, Status.MISMATCH, Status.TIMEOUT]


def test_more_designs_than_lanes_keep_their_order():
    sources = [edit(ADDER, "a + b", f"a + b + {n % 3} + 0 * {n}") for n in range(35)]
    assert statuses(*sources) == ["mismatch" if n % 3 else "pass" for n in range(35)]
