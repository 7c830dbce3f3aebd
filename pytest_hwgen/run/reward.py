"""One number for a trainer. docs/training.md explains the steps."""

from pytest_hwgen import judge
from pytest_hwgen.core.verdict import Checking, Depth, Status
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.stubs import stub
from pytest_hwgen.store.records import Sample

_HAS_CODE = 0.02
_LEGAL = 0.1
_NEARLY_RIGHT = 0.5


def reward(
    problem: BaseProblem, sample: Sample, *, compiled: bool, gain: float, seed: int
) -> float | None:
    if sample.status is Status.ERROR:
        return None
    if sample.status is Status.PASS:
        return 1 + gain
    if compiled:
        return _LEGAL + (_NEARLY_RIGHT - _LEGAL) * _partial_credit(problem, sample, seed)
    return _HAS_CODE if sample.status in (Status.COMPILE_ERROR, Status.WRONG_INTERFACE) else 0.0


def _partial_credit(problem: BaseProblem, sample: Sample, seed: int) -> float:
    """From 0, for what constant outputs achieve, to 1 for passing the bench."""
    if sample.passed_bench:
        return 1.0
    if sample.agreement is not None or not sample.checks_passed:
        return sample.agreement or 0.0
    # This testbench only counts the checks that held, so the best constant's count is taken off.
    interface = problem.interface(sample.task)
    stubs = [stub(interface.top, interface.ports, value) for value in "01"]
    verdicts = judge.verdicts(problem, stubs, Checking(Depth.BENCH, seed))
    free = max(verdict.checks_passed for verdict in verdicts)
    return (sample.checks_passed - free) / (1 - free) if sample.checks_passed > free else 0.0
