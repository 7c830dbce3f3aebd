import pytest

from pytest_hwgen.certify.proof import equivalent
from pytest_hwgen.verilog import read_design

pytestmark = pytest.mark.slow

REGISTER = "always @(posedge clk) q <= rst ? 0 : d;"


def design(body):
    return read_design(f"module m(input clk, rst, en, d, output reg q); {body} endmodule")


@pytest.mark.parametrize(
    "other",
    [
        "always @(posedge clk) q <= d & !rst;",
        "always @(posedge clk or posedge rst) if (rst) q <= 0; else q <= d;",
        "reg m; always @* if (!clk) m = d & !rst; always @* if (clk) q = m;",
    ],
)
def test_another_kind_of_register_is_proved_equivalent(other):
    assert equivalent(design(REGISTER), design(other))


@pytest.mark.parametrize(
    "other",
    [
        "always @(posedge clk) q <= rst ? 0 : !d;",
        REGISTER.replace("posedge", "negedge"),
        REGISTER.replace("posedge", "edge"),
        REGISTER.replace("clk", "en"),
        REGISTER.replace("clk", "g") + " wire g = clk & en;",
        REGISTER.replace("clk", "g") + " wire g = !clk;",
        REGISTER.replace("clk", "g") + " wire g = 0;",
        "always @* if (clk) q = rst ? 0 : d;",
    ],
)
def test_other_clocking_is_not_proved_equivalent(other):
    assert not equivalent(design(REGISTER), design(other))


def test_a_missing_reset_is_not_hidden_by_a_lucky_power_up_state():
    with_reset = design("always @(posedge clk) q <= !rst & (q ^ d);")
    without = design("always @(posedge clk) q <= q ^ (d & !rst);")
    sticky = "reg s; always @(posedge clk) begin s <= {}; q <= !rst & (d | s & en); end"
    assert not equivalent(with_reset, without)
    assert not equivalent(design(sticky.format("!rst & s")), design(sticky.format("s & en")))
