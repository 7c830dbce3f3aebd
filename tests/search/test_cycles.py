"""Each kind of clocking is stepped as Icarus simulates it."""

import pytest

from pytest_hwgen import Clocked
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.stepper import Stepper
from pytest_hwgen.simulation import batch
from pytest_hwgen.verilog import read_design

pytestmark = pytest.mark.slow

GATE = "reg open; always @* if (!clk) open = rst || up; wire gated = clk & open;"
COUNTERS = {
    "rising": "always @(posedge clk) n <= rst ? 0 : n + up;",
    "asynchronous": "always @(posedge clk or posedge rst) if (rst) n <= 0; else n <= n + up;",
    "falling": "reg m; always @(negedge clk) m <= up; always @(posedge clk) n <= rst ? 0 : n + m;",
    "gated": f"{GATE} always @(posedge gated) n <= rst ? 0 : n + 1;",
    "latches": "reg [2:0] m; always @* if (!clk) m = rst ? 0 : n + up; always @* if (clk) n = m;",
    "ripple": """reg a, b, c; always @* n = {c, b, a};
        always @(posedge clk or posedge rst) if (rst) a <= 0; else a <= a ^ up;
        always @(negedge a or posedge rst) if (rst) b <= 0; else b <= !b;
        always @(negedge b or posedge rst) if (rst) c <= 0; else c <= !c;""",
    "downwards": "always @(posedge clk) n <= rst ? 0 : n - up;",
}


class Counter:
    count = 0

    def step(self, up):
        self.count += up
        return self.count


def test_the_netlist_gets_the_verdict_that_icarus_gives():
    header = "module counter(input clk, rst, up, output reg [2:0] n);"
    designs = [read_design(f"{header} {body} endmodule") for body in COUNTERS.values()]
    script = Clocked(Counter, cycles=100).script(designs[0].ports)
    simulated = [r.verdict for r in batch.simulate(script, designs, record=False, waves=None)]
    machines = [cycle_machine(lower(d, undriven_is_free=True), script.inputs) for d in designs]
    assert [Stepper(machine).play(script) for machine, _ in machines] == simulated
    assert [verdict.passed for verdict in simulated] == [True] * 6 + [False]
    assert all(exact for _, exact in machines)
