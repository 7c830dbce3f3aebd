import pytest
from small_problems import ADDER, write_adder

from pytest_hwgen import grade

DEFAULTS = "always_comb begin carry = 0; if (a[0] && b[0]) carry = 1; end"
CHAINS = [
    """always_comb begin sum = 0; if (a | b) sum = 9'(a[7:1]) + b[7:1] + carry; end
    always_comb y = {sum[7:0], a[0] ^ b[0]};""",
    """always_comb begin y = 9'(a[7:1]) + b[7:1] + carry; y = {y[7:0], a[0] ^ b[0]}; end""",
]


@pytest.mark.slow
@pytest.mark.parametrize("later", CHAINS)
def test_a_block_does_not_wake_those_before_it(tmp_path, later):
    header = ADDER.partition(";")[0]
    source = f"{header}; logic carry; logic [8:0] sum; {DEFAULTS} {later} endmodule"
    [result] = grade(write_adder(tmp_path / "adder"), [source], efficiency=False, depth="bench")
    assert (result.status, result.via_netlist) == ("pass", False)


@pytest.mark.slow
def test_blocks_with_the_same_inputs_all_wake(tmp_path):
    blocks = "always_comb low = a + b; always_comb carry = 9'(a) + b > 255;"
    body = f"logic carry; logic [7:0] low; {blocks} assign y = {{carry, low}};"
    source = f"{ADDER.partition(';')[0]}; {body} endmodule"
    [result] = grade(write_adder(tmp_path / "adder"), [source], efficiency=False, depth="bench")
    assert (result.status, result.via_netlist) == ("pass", False)
