"""Area, delay and power under an author's own cocotb tests."""

import json
import shutil
from pathlib import Path

import pytest
from small_problems import edit

from pytest_hwgen import grade

pytestmark = pytest.mark.slow

PROBLEMS = Path(__file__).with_name("cocotb_problems")

DELAY = """\
module delay (input logic clock, reset_n, valid, input logic [3:0] d, output logic full,
              output logic [3:0] q);
  always_ff @(posedge clock) begin
    full <= reset_n && valid;
    if (valid) q <= d + 4'd1;
  end
endmodule
"""
DELAY_TESTS = """
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge, Timer

from pytest_hwgen import Cocotb, Problem


@cocotb.test()
@cocotb.parametrize(impl=["py", "gpi"], late_ns=[0, 3, 5, 8])
async def delays(dut, impl, late_ns):
    Clock(dut.clock, 10, "ns", impl=impl).start(start_high=False)
    dut.valid.value, dut.reset_n.value = 0, 1
    await Timer(1, "ns")
    print(dut.full.value, dut.q.value)  # before any reset
    dut.reset_n.value = 0
    await RisingEdge(dut.clock)
    dut.reset_n.value, sent = 1, None
    for cycle in range(8):
        if late_ns:
            await Timer(late_ns, "ns")
        word = random.getrandbits(4) if cycle % 3 else None
        dut.valid.value, dut.d.value = word is not None, "XXXX" if word is None else word
        await RisingEdge(dut.clock)
        assert dut.full.value == (sent is not None)
        assert sent is None or dut.q.value == (sent + 1) % 16
        sent = word


test_delay = Problem("Delay.", Cocotb(seeds=0))
"""


def design(problem, name):
    return (PROBLEMS / problem / f"{name}.sv").read_text()


def write(folder, baseline, tests):
    (folder / "baseline.sv").write_text(baseline)
    (folder / "test_delay.py").write_text(tests)
    return folder


def test_a_dual_clock_fifo_and_a_register_block_get_every_score(pytester):
    shutil.copytree(PROBLEMS, "problems")
    answers = [  # renamed, as a copy of a reference earns nothing
        {"task_id": problem, "task": task, "completion": design(problem, name).replace("_q", "_r")}
        for problem, name in (("dual_clock_fifo", "area"), ("axil_registers", "power"))
        for task in ("generate", "optimize-area", "rewrite")
    ]
    pytester.makefile(".jsonl", answers="\n".join(map(json.dumps, answers)))
    options = ["--hwgen-model=file:answers.jsonl", "--hwgen-depth=bench", "--hwgen-k=1"]
    result = pytester.runpytest_subprocess("problems", *options, "--hwgen-out=run")
    result.assert_outcomes(passed=6)
    scores = ["generate +2 +1.000", ".*eff@1", "optimize-area +2 +1.000", "fluency +2 +1.000"]
    result.stdout.re_match_lines([*scores, r"flexibility +2 +\d", r"originality +2 +0\.\d"])


def test_a_clock_gate_saves_energy_and_being_slow_gains_nothing():
    plain, gated = (design("axil_registers", name) for name in ("baseline", "power"))
    slow = edit(plain, "!s_bvalid && !s_rvalid", "!s_bvalid && !s_rvalid && turn_q[3]")
    ring = "always_ff @(posedge aclk) turn_q <= aresetn ? {turn_q[2:0], turn_q[3]} : 4'd1;"
    slow = edit(slow, "logic write, read;", f"logic write, read; logic [3:0] turn_q; {ring}")
    plain, gated, slow = grade(PROBLEMS / "axil_registers", [plain, gated, slow], depth="bench")
    assert gated.power < 0.6 * plain.power
    assert gated.e["power"] == 1
    # The master takes three cycles for an access. The slow design takes a pair in every eight.
    assert (plain.interval, gated.interval) == (3, 3)
    assert slow.interval == pytest.approx(4, abs=0.1)
    assert slow.power > 1.2 * plain.power
    assert (slow.gain["power"], slow.gain["delay"]) == (0, 0)


def test_the_figures_are_the_same_under_every_seed():
    answers = [design("dual_clock_fifo", "area")]
    usual, other = (
        grade(PROBLEMS / "dual_clock_fifo", answers, depth="bench", seed=seed)[0] for seed in (0, 7)
    )
    assert usual.measurement == other.measurement
    assert usual.interval > 1.4  # cycles of the faster clock, at the pace of the slower
    assert None not in (usual.area, usual.delay, usual.power)


def test_the_netlist_must_repeat_only_what_the_tests_read_after_the_reset(tmp_path):
    harmless = edit(DELAY, "  always_ff", "  initial {full, q} = 0;\n  always")
    unreset = edit(DELAY, "  always_ff", "  logic [3:0] one = 1;\n  always")
    unreset = edit(unreset, "d + 4'd1;", "d + one; one <= {one[2:1], one[3], one[0]};")
    # A simulator takes `else` on X, where a gate takes whatever the flop holds.
    lucky = edit(DELAY, "  always_ff", "  logic off;\n  always_ff")
    lucky = edit(lucky, "if (valid)", "off <= off ^ valid; if (off) q <= 0; else if (valid)")
    harmless, unreset, lucky = grade(
        write(tmp_path, DELAY, DELAY_TESTS), [harmless, unreset, lucky]
    )
    assert [each.passed for each in (harmless, unreset, lucky)] == [True] * 3
    assert (harmless.synthesis_note, harmless.interval) == ("", 71)  # 8 tests of 9 cycles, less one
    assert "relies on initial values" in unreset.synthesis_note
    assert "its netlist differs from its simulation: q" in lucky.synthesis_note


def test_an_output_may_rely_on_initial_values_only_where_the_baselines_does(tmp_path):
    tests = edit(DELAY_TESTS, "        sent = word", "        sent, _ = word, dut.q.value")
    baseline = edit(DELAY, "  always_ff", "  initial q = 0;\n  always")
    sticky = edit(baseline, "  initial q = 0;", "  logic [1:0] on = 1; initial q = 0;")
    sticky = edit(sticky, "reset_n && valid;", "reset_n && valid && ^on; on <= {on[0], on[1]};")
    same, other = grade(write(tmp_path, baseline, tests), [baseline, sticky])
    assert same.power
    assert "From another power-up state, full is wrong" in other.synthesis_note


@pytest.mark.parametrize(("word", "lag"), [("d", 0), ("late", 1)])
def test_an_input_that_changes_on_the_edge_is_taken_as_the_simulator_took_it(tmp_path, word, lag):
    baseline = f"""module delay (input logic clock, input logic [3:0] d, output logic [3:0] q);
      logic [3:0] early, late; always_comb early = ~d; always_comb late = ~early;
      always_ff @(posedge clock) q <= {word}; endmodule"""
    tests = (
        DELAY_TESTS[: DELAY_TESTS.index("@cocotb.parametrize")]
        + f"""\
async def races(dut):
    for number in range(8):
        dut.clock.value, dut.d.value = 1, number
        await Timer(5, "ns")
        assert number == 0 or dut.q.value == number - {lag}
        dut.clock.value = 0
        await Timer(5, "ns")

test_delay = Problem("Delay.", Cocotb(seeds=0))
"""
    )
    [result] = grade(write(tmp_path, baseline, tests), [baseline])
    assert (result.passed, result.synthesis_note) == (True, "")


def test_a_baseline_that_cannot_be_measured_still_gives_verdicts(tmp_path):
    real = edit(DELAY, "d + 4'd1", "d === 4'bx ? 0 : d + 4'd1")
    [result] = grade(write(tmp_path, real, DELAY_TESTS), [DELAY])
    assert (result.passed, result.gain) == (True, {})
