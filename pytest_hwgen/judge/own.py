"""A problem's own designs, checked as answers are."""

from pytest_hwgen import verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Verdict
from pytest_hwgen.problem.base import BaseProblem


def own_design(problem: BaseProblem, name: str) -> Design:
    checked = verilog.check_reply(problem.designs[name], problem.interface(problem.task()))
    if isinstance(checked, Verdict):
        raise HarnessError(f"{problem.id}: its {name} design is refused: {checked.message}")
    return checked
