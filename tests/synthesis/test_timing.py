import functools
import os
import shutil

import opensta
import pytest
from small_designs import CLOCKED, COMBINATIONAL, GATE

from pytest_hwgen.core.trace import Trace
from pytest_hwgen.synthesis import load_library
from pytest_hwgen.synthesis.cells import RISE
from pytest_hwgen.synthesis.timing import signals, static_timing


def early_clock_at_gates(library, netlist):
    """OpenSTA's ideal clock crosses a gate in no time, so it is told how early the gate's is."""
    script = ""
    for gate in netlist.tree:
        cell = gate.cell
        if len(cell.inputs) > 1:
            pin = cell.roles["clock"][0] if cell.roles else 0
            rises = [arc.delay for arc in cell.arcs if (arc.pin, arc.pin_edge) == (pin, RISE)]
            early = max(delay.at(library.clock_slew_ns, library.load_pf) for delay in rises)
            if cell.name == "sky130_fd_sc_hd__dlclkp_1":
                assert early == pytest.approx(0.144, abs=0.001)  # its cell_rise, by hand
            script += f"set_clock_latency -{early} [get_pins u{gate.output}/{cell.inputs[pin]}]\n"
            script += f"set_clock_latency 0 [get_pins u{gate.output}/{cell.output}]\n"
    return script


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("sta"), reason="OpenSTA is missing: apt install opensta")
def test_delay_is_within_a_fifth_of_a_percent_of_opensta(tmp_path):
    liberty = os.environ.get("HWGEN_TEST_LIBERTY", opensta.SKY130)
    library = load_library(liberty)
    names, netlists = [], []
    for name, source in (COMBINATIONAL | CLOCKED).items():
        for netlist in opensta.mapped(source, library).netlists(library):
            if netlist not in netlists:
                names.append(name)
                netlists.append(netlist)
    assert len(netlists) >= 40
    ours = [
        static_timing(netlist, library, signals(netlist, library)).period_ns for netlist in netlists
    ]
    periods = [(period * 0.998, period * 1.002) for period in ours]
    gates = functools.partial(early_clock_at_gates, library)
    slacks = opensta.slacks(netlists, periods, library, tmp_path, gates, liberty)
    wrong = [(n, pair) for n, pair in zip(names, slacks, strict=True) if not pair[0] < 0 <= pair[1]]
    assert not wrong


def test_paths_by_hand(measured, toy):
    # The tables are in toy_library.py. An input's driver adds 2 * 0.01 ns for its one load.
    inverter = measured("module m(input a, output y); assign y = !a; endmodule", library=toy)
    assert inverter.delay == pytest.approx(0.02 + (0.1 + 0.5 * 0.06 + 2 * 0.01))
    shift = """module m(input clk, d, output logic q); logic p;
        always @(posedge clk) p <= d; always @(posedge clk) q <= p; endmodule"""
    clock_to_q, setup = 0.3 + 2 * 0.01, 0.1 + 0.2 * 0.09 + 0.5 * 0.06
    assert measured(shift, library=toy).delay == pytest.approx(clock_to_q + setup)
    halves = measured(shift.replace("posedge clk) q", "negedge clk) q"), library=toy)
    assert halves.delay == pytest.approx(2 * (clock_to_q + setup))
    assert halves.area == 2 * 20 + 2


@pytest.mark.slow
def test_a_ripple_counter_gets_no_delay(measured):
    ripple = """module m(input clk, rst, output [3:0] q); wire [4:0] tick = {~q, clk};
        for (genvar i = 0; i < 4; i++) begin : stage
            logic t;
            always @(posedge tick[i] or posedge rst) if (rst) t <= 0; else t <= !t;
            assign q[i] = t;
        end endmodule"""
    counts = [0] + [cycle % 16 for cycle in range(99)]
    trace = Trace("clk", {"rst": [1] + [0] * 99}, {"q": counts}, (4, 100))
    for result in (measured(ripple, trace), measured(ripple)):
        assert result.delay is None
        assert "ripple counter" in result.reason
        assert result.area > 4 * 25
        assert result.power > 0


def test_each_clock_input_is_timed_by_itself_and_a_crossing_is_not(measured):
    source = """module m(input one, two, input [7:0] a, output logic [7:0] y); logic [7:0] x, p;
        always @(posedge one) x <= a; always @(posedge two) begin p <= a; y <= {0} * {0} * {0}; end
        endmodule"""
    crossing, within = (measured(source.format(name)).delay for name in "xp")
    assert within == pytest.approx(measured(source.format("x").replace("two)", "one)")).delay)
    assert crossing < within / 3
    # With a path in each, the slower decides, though it is not the first.
    both = source.format("p").replace("endmodule", "assign z = ^x; endmodule")
    assert measured(both.replace("m(", "m(output z, ")).delay == pytest.approx(within, rel=0.1)


def test_a_gate_whose_enable_comes_from_another_clock_can_glitch(measured):
    source = """module m(input one, two, e, d, output logic x, y); logic on;
        always @(negedge {}) on <= e; wire gated = one & on;
        always @(posedge gated) y <= d; always @(posedge one) x <= d; endmodule"""
    assert measured(source.format("one")).delay
    assert "can glitch" in measured(source.format("two")).reason


def test_a_divided_clock_does_not_hide_a_long_path(measured):
    result = measured("""module m(input clk, rst, input [3:0] a, output logic [3:0] y); logic half;
        always @(posedge clk) half <= !half & !rst;
        always @(posedge half) y <= y * a + 4'd1; endmodule""")
    assert result.delay is None


@pytest.mark.parametrize("clock", ["clk & en", "en ? clk : 1'b0", "clk ^ en"])
def test_a_clock_that_can_glitch_gets_neither_delay_nor_power(measured, clock):
    source = f"""module m(input clk, en, d, output logic q);
        wire gclk = {clock}; always @(posedge gclk) q <= d; endmodule"""
    result = measured(source, Trace("clk", {"en": [0, 1] * 9, "d": [0, 1, 1] * 6}, {}, (2, 18)))
    assert (result.delay, result.power) == (None, None)
    assert "through a latch" in result.reason


@pytest.mark.slow
def test_the_enable_of_an_or_gate_has_half_a_period(measured):
    def period(gate):
        source = f"""module m(input clk, input [7:0] a, b, output logic [7:0] q);
            wire en = a < b; {gate} always_ff @(posedge gclk) q <= a; endmodule"""
        return measured(source, Trace("clk", {"a": [1, 2], "b": [2, 1]}, {}, (0, 2))).delay

    logic = measured("module m(input [7:0] a, b, output y); assign y = a < b; endmodule").delay
    assert logic < period(GATE) < 2 * logic < period("wire gclk = clk | !en;")


def test_an_or_gate_can_glitch_while_an_and_gate_holds_its_clock_low(measured):
    source = """module m(input clk, en, busy, d, output logic p, q); {}
        always @(posedge gclk) p <= d; wire inner = gclk | {}; always @(posedge inner) q <= d;
        endmodule"""
    assert "can glitch" in measured(source.format(GATE, "busy")).reason
    assert measured(source.format(GATE, "p")).delay
    assert measured(source.format("wire gclk = clk | en;", "busy")).delay


def test_gates_whose_enables_come_from_behind_each_other_are_timed(measured):
    assert measured("""module m(input clk, rst, d, output logic p, q, r);
        wire one = clk | (q & !rst), two = clk | (p & !rst);
        always @(posedge one) p <= d & !rst; always @(posedge two) q <= !d & !rst;
        always @(posedge clk) r <= d; endmodule""").delay


def test_a_gate_behind_a_gate_is_timed(measured):
    def period(clock):
        return measured(f"""module m(input clk, input [7:0] a, b, output logic [1:0] q);
            wire en = a < b; {GATE} always_ff @(posedge gclk) q[0] <= a[0];
            logic second; always_latch if (!{clock}) second = b[0];
            wire inner = {clock} & second; always_ff @(posedge inner) q[1] <= a[1];
            endmodule""").delay

    assert period("gclk") == pytest.approx(period("clk") + 0.144, abs=0.03)


@pytest.mark.slow
def test_a_path_goes_on_through_a_latch_that_data_opens(measured):
    source = """module m(input en, input [4:0] a, b, output [4:0] y); logic [4:0] p;
        always @* if (en) p = a * b; assign y = p * a; endmodule"""
    assert measured(source).delay > measured(source.replace("if (en)", "")).delay


@pytest.mark.slow
def test_a_path_goes_on_through_an_asynchronous_load(measured):
    source = """module m(input clk, load, input [4:0] a, b, output [4:0] y); logic [4:0] p;
        always @(posedge clk or posedge load) if (load) p <= a * b; else p <= b;
        assign y = p * a; endmodule"""
    direct = "module m(input [4:0] a, b, output [4:0] y); assign y = 5'(a * b) * a; endmodule"
    assert measured(source).delay > measured(direct).delay


def test_a_counter_that_resets_itself_asynchronously_gets_no_delay(measured):
    result = measured("""module m(input clk, rst, output logic [3:0] q); wire clear = rst | q == 10;
        always @(posedge clk or posedge clear) if (clear) q <= 0; else q <= q + 1; endmodule""")
    assert result.delay is None
    assert "loops through" in result.reason


@pytest.mark.slow
def test_the_architecture_that_was_written_survives(measured):
    def adder(carries):
        return measured(f"""module m(input [15:0] a, b, output [15:0] y); logic [15:0] g, p;
            always_comb begin g = a & b; p = a ^ b; {carries} end
            assign y = a ^ b ^ (g << 1); endmodule""")

    ripple = adder("for (int i = 1; i < 16; i++) g[i] = g[i] | p[i] & g[i-1];")
    prefix = adder("for (int i = 1; i < 16; i *= 2) begin g |= p & g << i; p &= p << i; end")
    assert prefix.delay < 0.6 * ripple.delay
    assert ripple.area < prefix.area
