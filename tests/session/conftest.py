import pytest
from small_problems import ADDER, write_adder


@pytest.fixture
def project(pytester, few_plugins, monkeypatch):
    """A user's project with two problems of its own, under `mine`. Its runs skip the search."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p hwgen -p xdist -o hwgen_depth=bench")
    adder = write_adder(pytester.path / "mine" / "easy" / "adder")
    for metric in ("area", "delay", "power"):
        (adder / f"{metric}.sv").write_text(ADDER)
    built = pytester.mkdir("mine/sum_of_three")
    (built / "given.sv").write_text(ADDER)
    (built / "baseline.sv").write_text("""\
module sum_of_three (input logic [7:0] a, b, c, output logic [9:0] y);
  logic [8:0] partial;
  adder first (.a, .b, .y(partial));
  assign y = partial + c;
endmodule
""")
    (built / "test_sum_of_three.py").write_text("""\
from pytest_hwgen import Combinational, Problem

test_sum = Problem("Add.", Combinational(lambda a, b, c: a + b + c, vectors=200), topics=["sums"])
""")
    return pytester
