import pytest

from pytest_hwgen.simulation import icarus
from pytest_hwgen.system import process


@pytest.mark.parametrize("count", [126, 127, 152, 153, 155, 256])
def test_the_number_of_errors_is_not_taken_for_a_signal_or_a_success(count):
    source = f"module m; reg y; initial begin {'y = absent;' * count} end endmodule"
    with process.scratch() as folder, pytest.raises(icarus.CompileError, match="absent"):
        icarus.compile(folder, {"m.sv": source}, "m")
