"""The rules that a problem's prompt sets for its answers and its baseline."""

import pytest

from pytest_hwgen import Combinational, Problem
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog import check_reply

PORTS = "(input [3:0] a, output [3:0] y);"
BASELINE = f"module inv {PORTS} assign y = ~a; endmodule\n"
ORIGINAL = BASELINE.replace("inv", "inv_original")
WRAPPER = f"module inv {PORTS} inv_original u(a, y); endmodule\n"


def interface(folder, baseline, task=Task.REWRITE):
    (folder / "baseline.sv").write_text(baseline)
    return Problem("Invert `a`.", Combinational(lambda a: ~a), folder=folder).interface(task)


@pytest.mark.parametrize(
    "reply",
    [
        WRAPPER,
        ORIGINAL + WRAPPER,
        WRAPPER.replace("inv_original", "\\inv_original "),
        WRAPPER.replace("inv ", "shell ") + WRAPPER.replace("inv_original", "shell"),
        "`define OLD(name) name``_original\n" + WRAPPER.replace("inv_original", "`OLD(inv)"),
        "if (1) inv_original u(a, y); endmodule",
    ],
    ids=["wrapper", "with a copy", "escaped", "through a helper", "macro", "body"],
)
def test_a_rewrite_may_not_instantiate_the_original(tmp_path, reply):
    verdict = check_reply(reply, interface(tmp_path, BASELINE))
    assert verdict.status is Status.FORBIDDEN
    assert "forbids instantiating `inv_original`" in verdict.message


def test_a_rewrite_may_quote_the_original_and_compare_with_it_in_a_testbench(tmp_path):
    testbench = "module tb; wire [3:0] a, p, q; inv u(a, p); inv_original v(a, q); endmodule"
    reply = ORIGINAL + BASELINE.replace("~a", "15 - a") + testbench
    assert isinstance(check_reply(reply, interface(tmp_path, BASELINE)), Design)


def test_the_name_is_free_in_other_tasks(tmp_path):
    plain = interface(tmp_path, BASELINE, Task.GENERATE)
    assert isinstance(check_reply(ORIGINAL + WRAPPER, plain), Design)


def test_a_baseline_may_have_local_parameters_and_helpers_with_parameters(tmp_path):
    helper = ORIGINAL.replace("inv_original", "flip #(parameter N = 1)")
    top = f"module inv #(localparam W = 4) {PORTS} parameter N = 2; flip #(N) u(a, y); endmodule"
    assert interface(tmp_path, helper + top).top == "inv"


def test_a_header_with_parameters_may_use_the_macros_of_the_given_modules(tmp_path):
    (tmp_path / "given.sv").write_text("`define W 4\n" + BASELINE.replace("inv", "flip"))
    ports = "(input [N-1:0] a, output [`W-1:0] y);"
    top = f"module inv #(parameter N = `W) {ports} flip u(a, y); endmodule"
    header = interface(tmp_path, top, Task.ELABORATE).header
    assert "parameter N = 4" in header
    assert "[4 - 1:0] y" in header
