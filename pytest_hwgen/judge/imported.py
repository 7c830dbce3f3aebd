"""Follows a public suite's testbench with a comparison of the design and the suite's reference."""

from dataclasses import replace
from pathlib import Path

from pytest_hwgen import synthesis
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.verdict import Evidence, Status, Verdict
from pytest_hwgen.judge import deep, measuring
from pytest_hwgen.judge.deep import Examined
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.netlist import Refused
from pytest_hwgen.netlist.unknowns import with_unknowns
from pytest_hwgen.suites.comparison import Comparison
from pytest_hwgen.suites.imported import ImportedProblem
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system.cache import Cache

_faults = Cache[str]("comparisons", str, ("benches", "netlist", "search", "simulation", "suites"))


def examine(
    problem: ImportedProblem, design: Design, passed: Verdict, seed: int, waves: Path | None
) -> Examined:
    """The verdict on a design that passed the testbench. Most are settled by a proof alone."""
    try:
        comparison = problem.comparison()
        fitted = comparison.fitted(design)
        if _is_proved(comparison, fitted):
            return Examined(replace(passed, evidence=Evidence.PROVED))
        _require_script(comparison)
        [first] = simulate(comparison.seeded(seed), [fitted], waves=waves)
        if first.verdict.status is Status.COMPILE_ERROR:
            raise Refused(f"it can't be simulated beside the reference: {first.verdict.message}")
        if first.verdict.passed:
            examined = deep.examine(comparison, fitted, first.verdict, seed, waves)
        else:
            examined = Examined(deep.caught(first.verdict, first.verdict))
        if not examined.verdict.passed:
            _require_sound(comparison)
    except Refused as refusal:
        return Examined(replace(passed, search_note=f"Not searched: {refusal}."))
    verdict = examined.verdict
    verdict = replace(
        verdict,
        passed_bench=passed.passed_bench,
        via_netlist=passed.via_netlist,
        evidence=verdict.evidence or Evidence.BENCH if verdict.passed else None,
        agreement=None,
    )
    if comparison.erratum.view and not verdict.passed:
        verdict = replace(verdict, message=f"{verdict.message} ({comparison.erratum.why})")
    return replace(examined, verdict=verdict)


def measure(problem: ImportedProblem, design: Design, library: Library) -> Measurement:
    """Under the comparison's stimulus, since the suite's testbench gives no trace."""
    try:
        comparison = problem.comparison()
        _require_script(comparison)
        _require_sound(comparison)
        fitted = comparison.fitted(design)
    except Refused as refusal:
        return Measurement(reason=f"Not measured: {refusal}.")
    [outcome] = simulate(comparison, [fitted], record=True)
    if not outcome.verdict.passed:
        reason = f"Not measured: it differs from the reference: {outcome.verdict.message}"
        return Measurement(reason=reason)
    if not comparison.erratum.view:
        return measuring.measure(problem, fitted, outcome, library, 0)
    # The view is no part of the design, and hides its ports. So it gets random inputs.
    clock_ns = problem.clock_ns(library)
    return replace(synthesis.measure(design, None, library, clock_ns), clock=float(clock_ns))


def _is_proved(comparison: Comparison, design: Design) -> bool:
    from pytest_hwgen.search import equivalence  # imports numba
    from pytest_hwgen.search.golden import Golden

    bench: ModelBench = comparison.bench
    if not isinstance(bench.model, Baseline):
        return False
    inputs, outputs = bench.buses(comparison.golden_design.ports)
    try:
        netlist = with_unknowns(design, keep_initial=bench.model.initial_values)
        answer = Golden(netlist, bench, inputs, outputs).machine
        return equivalence.is_proved(answer, bench.model.golden.machine, inputs, outputs)
    except Refused:
        return False


def _require_script(comparison: Comparison) -> None:
    if comparison.emptiness:
        raise Refused(f"the reference gives nothing to compare with ({comparison.emptiness})")


def _require_sound(comparison: Comparison) -> None:
    """Raises `Refused` if the golden model disagrees with the reference's own simulation."""

    def fault() -> str:
        [own] = simulate(comparison, [comparison.golden_design])
        return "" if own.verdict.passed else "the reference's netlist differs from its simulation"

    if found := _faults.fetch(comparison.version, fault):
        raise Refused(found)
