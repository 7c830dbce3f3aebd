import random

import pytest

from pytest_hwgen.core.trace import Trace
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis.clocks import find_roots
from pytest_hwgen.synthesis.replay import replay
from pytest_hwgen.synthesis.stimulus import random_trace
from pytest_hwgen.verilog import read_design


def circuit(source):
    return lower(read_design(source), undriven_is_free=False)


@pytest.mark.parametrize("cycles", [2, 31, 33, 1000])
def test_state_is_carried_through_the_whole_trace(cycles):
    accumulator = circuit("""module m(input clk, rst, input [69:0] d, output logic [69:0] q);
        always @(posedge clk) q <= rst ? 0 : q + d; endmodule""")
    rng = random.Random(cycles)
    data = [rng.getrandbits(70) for _ in range(cycles)]
    sums = [None] + [sum(data[1:cycle]) % 2**70 for cycle in range(1, cycles)]
    trace = Trace("clk", {"rst": [1] + [0] * (cycles - 1), "d": data}, {"q": sums}, (1, cycles))
    replay(accumulator, accumulator.inputs["clk"], trace)
    sums[-1] ^= 1 << 69
    with pytest.raises(Refused, match=f"in cycle {cycles - 1}, not {sums[-1]}"):
        replay(accumulator, accumulator.inputs["clk"], trace)


@pytest.mark.parametrize(
    ("process", "level"),
    [
        ("@(posedge k) if (r) q <= 0; else if (e) q <= q + 1;", 1),
        ("@(posedge k) if (!r) q <= 5; else if (e) q <= q + 1;", 0),
        ("@(negedge k or negedge r) if (!r) q <= 0; else q <= e ? q + 1 : 0;", 0),
    ],
)
def test_the_clock_and_reset_are_found_without_their_names(process, level):
    counter = circuit(f"module m(input e, r, k, output logic [3:0] q); always {process} endmodule")
    assert find_roots(counter) == counter.inputs["k"]
    trace = random_trace(counter, counter.inputs["k"])
    first, last = trace.workload
    assert trace.inputs["r"] == [level] * first + [1 - level] * (last - first)
    assert 0.45 < sum(trace.inputs["e"]) / last < 0.55
