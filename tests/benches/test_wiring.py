"""Clock, reset and handshake under other names, and each kind of reset."""

import pytest
from searched import edited, problem
from small_problems import TRIPLE, grades

from pytest_hwgen import Clocked, HarnessError, InputError, Reset, Stream, grade, judge
from pytest_hwgen.certify.certificate import certify

pytestmark = pytest.mark.slow

ASYNCHRONOUS = """module total(input clk_i, rst_ni, input [15:0] rst, output logic [15:0] y);
  always_ff @(posedge clk_i or negedge rst_ni) if (!rst_ni) y <= 0; else y <= y + rst;
endmodule"""
SYNCHRONOUS = ASYNCHRONOUS.replace(" or negedge rst_ni", "")
RARE = "y + rst", "rst == 16'h1234 && y == 0 ? 0 : y + rst"


class Total:
    total = 0

    def step(self, rst):  # a data input, in spite of its name
        self.total += rst
        return self.total


def total(kind, baseline, **arguments):
    reset = Reset("rst_ni", active_low=True, kind=kind)
    return problem(Clocked(Total, clock="clk_i", reset=reset, cycles=50, **arguments), baseline)


@pytest.mark.parametrize(
    ("kind", "baseline", "passing"),
    [
        ("either", SYNCHRONOUS, {"synchronous", "asynchronous", "masked"}),
        ("synchronous", SYNCHRONOUS, {"synchronous", "masked"}),
        ("asynchronous", ASYNCHRONOUS, {"asynchronous"}),
    ],
    ids=["either", "synchronous", "asynchronous"],
)
def test_only_the_stated_kind_of_reset_passes(kind, baseline, passing):
    masked = SYNCHRONOUS.replace("y <=", "q <=").replace(
        "y + rst;", "q + rst; assign y = rst_ni ? q : 0;"
    )
    judged = grades(
        total(kind, baseline),
        synchronous=SYNCHRONOUS,
        asynchronous=ASYNCHRONOUS,
        masked=masked.replace("  always_ff", "logic [15:0] q; always_ff"),
        active_high=baseline.replace("!rst_ni", "rst_ni").replace("negedge", "posedge"),
        rare=baseline.replace(*RARE),
    )
    assert {name for name, result in judged.items() if result.passed} == passing
    assert all(judged[name].evidence == "proved" for name in passing)
    assert judged["rare"].passed_bench
    assert "for rst_ni=1, rst='h1234" in judged["rare"].message


def test_a_problem_with_an_asynchronous_reset_is_certified_and_shown_under_its_own_names(tmp_path):
    subject = total("asynchronous", ASYNCHRONOUS, latency=(1, 2), after_reset={"y": 0})
    certificate = certify(subject, mutants=6)
    assert not certificate.faults
    assert certificate.latencies == [1, 2]
    assert certificate.figures["baseline"].power > 0
    text = subject.prompt(subject.task("optimize-area")).text
    assert "rising edge of `clk_i`" in text
    assert "`rst_ni` is an asynchronous reset, active low" in text
    assert "It must run at a clock period" in text
    waves = tmp_path / "waves.vcd"
    judge.simulate(subject, [judge.own_design(subject, "baseline")], waves=waves)
    assert " lane0_rst_ni " in waves.read_text()


def test_a_stream_takes_any_names():
    names = {"in_valid": "s_v", "in_ready": "s_r", "out_valid": "m_v", "out_ready": "m_r"}
    baseline = TRIPLE.replace("(posedge clk)", "(posedge clk, negedge rst)")
    baseline = baseline.replace("if (rst)", "if (!rst)").replace(
        "if (in_ready) y", "end always_ff @(posedge clk) begin if (in_ready) y"
    )
    for old, new in (names | {"clk": "aclk", "rst": "aresetn"}).items():
        baseline = baseline.replace(old, new)
    reset = Reset("aresetn", active_low=True, kind="asynchronous")
    bench = Stream(lambda x: 3 * x, max_latency=2, clock="aclk", reset=reset, **names)
    subject = problem(bench, baseline)
    assert not certify(subject, mutants=4).faults
    right, drops = grade(subject, [baseline, edited(subject, "!m_v || m_r", "1")])
    assert right.evidence == "proved"
    assert "while m_r was low" in drops.message
    assert "m_v=1" in drops.message
    text = subject.prompt(subject.task("optimize-power")).text
    assert not any(name in text for name in (*names, "`clk`", "`rst`"))


def test_a_design_may_have_no_reset():
    source = "module late(input ck, input [15:0] a, output reg [15:0] y);"
    source += " always @(posedge ck) y <= a * 3; endmodule"
    bench = Clocked(lambda a: a * 3, clock="ck", reset=None, latency=(1, 2), cycles=50)
    subject = problem(bench, source)
    assert not certify(subject, mutants=4).faults
    tired = "reg [12:0] n = 0; always @(posedge ck) n <= n + 1; always @(posedge ck) y <= &n ? 0 :"
    right, wrong = grade(subject, [source, edited(subject, "always @(posedge ck) y <=", tired)])
    assert right.evidence == "proved"
    assert wrong.passed_bench
    assert "cycle 8192: for a=" in wrong.message
    assert "There is no reset" in subject.prompt(subject.task()).text


def test_without_a_reset_a_model_keeps_its_state_under_every_seed():
    source = "module total(input clk, input [15:0] rst, output reg [15:0] y = 0);"
    source += " always @(posedge clk) y <= y + rst; endmodule"
    subject = problem(Clocked(Total, reset=None, cycles=50), source)
    answers = [source, source.replace(" = 0", "")]
    assert [result.passed for result in grade(subject, answers, seed=3, efficiency=False)] == [
        True,
        False,
    ]


def test_a_wrong_name_or_kind_is_explained():
    with pytest.raises(HarnessError, match=r"one-bit input named clk\. .* with `clock=`"):
        grade(problem(Clocked(Total), SYNCHRONOUS), [SYNCHRONOUS])
    with pytest.raises(InputError, match="'asynchronous'"):
        Reset("rst_n", kind="async")
