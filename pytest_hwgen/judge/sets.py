"""Joins a design's verdicts at each of a problem's parameter sets into one."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_hwgen.core.design import Parameters, described
from pytest_hwgen.core.verdict import Evidence, Status, Verdict


def decisive(verdicts: Sequence[Verdict]) -> int:
    """The first set at which the bench failed, or else the search, or else the first of all."""
    return min(range(len(verdicts)), key=lambda n: (verdicts[n].passed_bench, verdicts[n].passed))


def joined(verdicts: Sequence[Verdict], sets: Sequence[Parameters]) -> Verdict:
    """`verdicts` may stop at the first set whose bench failed. Figures are those of the first."""
    cycles = sum(verdict.cycles_checked or 0 for verdict in verdicts) or None
    number = decisive(verdicts)
    if verdicts[number].passed:
        weakest = max(
            verdicts, key=lambda verdict: list(Evidence).index(verdict.evidence or Evidence.BENCH)
        )
        return replace(
            verdicts[0],
            evidence=weakest.evidence,
            search_note=weakest.search_note,
            cycles_checked=cycles,
            via_netlist=any(verdict.via_netlist for verdict in verdicts),
        )
    failure = verdicts[number]
    if not failure.passed_bench and failure.status is not Status.ERROR:
        failure = replace(failure, checks_passed=(number + failure.checks_passed) / len(sets))
    message = f"with {described(sets[number])}: {failure.message}"
    return replace(failure, message=message, cycles_checked=cycles)
