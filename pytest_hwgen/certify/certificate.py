"""The checks that `hwgen check` makes on one problem."""

from dataclasses import dataclass, field, replace

from pytest_hwgen import judge, scores, similarity
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.certify import figures, variants
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.verdict import Evidence, Status
from pytest_hwgen.judge.deep import guide_for, netlist_of
from pytest_hwgen.netlist import Refused, elaborated
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.figures import Measurements
from pytest_hwgen.problem.sources import is_joined
from pytest_hwgen.problem.stubs import STUBS, stub
from pytest_hwgen.synthesis import load_library

MUTANTS = 40


@dataclass
class Certificate:
    id: str
    faults: list[str] = field(default_factory=list)
    figures: Measurements = field(default_factory=dict)
    gain: dict[str, float | None] = field(default_factory=dict)
    latencies: list[int] = field(default_factory=list)
    """The latencies at which some design passed."""
    caught: int = 0
    equivalent: int = 0
    free: int = 0
    survived: int = 0


def certify(problem: Problem, *, mutants: int = MUTANTS, seed: int = 0) -> Certificate:
    problem, certificate = problem.afresh(), Certificate(problem.id)
    try:
        designs = {name: judge.own_design(problem, name) for name in problem.designs}
        _check_files(problem, certificate)
        _check_designs(problem, designs, certificate)
        if not certificate.faults:
            _check_references(problem, certificate)
            _check_latency(problem, designs["baseline"], certificate)
            _check_mutants(problem, designs["baseline"], certificate, mutants, seed)
    except HwgenError as error:
        certificate.faults.append(str(error))
    return certificate


def _check_files(problem: Problem, certificate: Certificate) -> None:
    """A design under another name would be ignored, and its tasks with it."""
    if is_joined(problem.bench):  # the folder may be that of a whole project
        return
    read = ["baseline.sv", *(f"{metric}.sv" for metric in Metric), "given.sv"]
    for file in [] if problem.in_memory else sorted(problem.folder.glob("[!.]*")):
        if file.suffix.lower() in (".v", ".sv") and file.name not in read:
            certificate.faults.append(
                f"{file.name} is never read. Move it away, or name it one of {', '.join(read)}"
            )


def _check_designs(problem: Problem, designs: dict[str, Design], certificate: Certificate) -> None:
    library = load_library() if problem.metrics else None
    judged = judge.judge(problem, list(designs.values()), library)
    for name, design in designs.items():
        verdict, measurement = judged[design].verdict, judged[design].measurement
        if not verdict.passed:
            certificate.faults.append(f"{name}.sv fails: {verdict.status}: {verdict.message}")
        elif measurement and measurement.reason and problem.needs_figures:
            certificate.faults.append(f"{name}.sv fails as a netlist: {measurement.reason}")
        elif verdict.latency is not None:
            certificate.latencies = sorted({*certificate.latencies, verdict.latency})
    given = problem.interface(problem.task()).given
    if Task.ELABORATE in problem.tasks and not similarity.uses_given(designs["baseline"], given):
        certificate.faults.append("baseline.sv is not really built from every module in given.sv")


def _check_references(problem: Problem, certificate: Certificate) -> None:
    certificate.figures = measured = figures.measured(problem)
    certificate.gain = figures.gains(problem, measured)
    for metric in problem.metrics:
        reference = problem.reference(Task(f"optimize-{metric}"))
        values = {name: scores.scored_value(design, metric) for name, design in measured.items()}
        best, own = scores.best_reference(measured, metric), values[reference]
        if own is None:
            certificate.faults.append(f"{reference}.sv: {measured[reference].missed_clock}")
        elif own != best and problem.has_reference(metric):
            winner = next(name for name, value in values.items() if value == best)
            certificate.faults.append(
                f"{winner}.sv beats {reference}.sv on {metric}: "
                f"{best:g} against {own:g} {metric.unit}"
            )


def _check_latency(problem: Problem, baseline: Design, certificate: Certificate) -> None:
    bench = problem.bench
    if not problem.latency_free or len(certificate.latencies) > 1:
        return
    assert isinstance(bench, ModelBench)
    if bench.latencies[-1] in certificate.latencies:
        certificate.faults.append(
            f"all designs have the longest allowed latency, {certificate.latencies[0]}, so no "
            "other can be tried. Allow one cycle more, or add a quicker design"
        )
        return
    interface = problem.interface(problem.task())
    if isinstance(bench, Clocked):
        slower = variants.registered(interface, baseline, bench.wiring, bench.after_reset)
    else:
        slower = variants.buffered(interface, baseline, bench.wiring)
    [verdict] = judge.verdicts(problem, [slower])
    if verdict.passed and verdict.latency is not None:
        certificate.latencies.append(verdict.latency)
    else:
        certificate.faults.append(
            "the latency is free, but all designs have the same, and the baseline fails with one "
            f"cycle more: {verdict.message}"
        )


def _check_mutants(
    problem: Problem, baseline: Design, certificate: Certificate, count: int, seed: int
) -> None:
    interface = problem.interface(problem.task())
    stubs = {
        value: replace(stub(interface.top, interface.ports, value), others=baseline.others)
        for value in STUBS
    }
    source = problem.designs["baseline"]
    mutants = variants.mutants(interface, source, baseline, count, seed, problem.clocks)
    designs = [baseline, *stubs.values(), *(m.design for m in mutants)]
    # A mutation may leave code that neither Icarus nor Yosys takes, which is no use as a mutant.
    for design, judged in judge.judge(problem, designs).items():
        if judged.verdict.status is Status.ERROR and not all(
            map(elaborated, (design, *design.others))
        ):
            mutants = [mutant for mutant in mutants if mutant.design != design]
    designs = [*stubs.values(), *(mutant.design for mutant in mutants)]
    verdicts = dict(zip(designs, judge.verdicts(problem, designs), strict=True))
    for value, design in stubs.items():
        if verdicts[design].passed:
            certificate.faults.append(f"a stub whose outputs are all {value} passes")

    for mutant in mutants:
        verdict = verdicts[mutant.design]
        place = f" of baseline.sv line {mutant.line}" if mutant.line else ""
        if mutant.text in problem.free and verdict.passed_bench:
            certificate.free += 1
            if not verdict.passed:
                certificate.faults.append(
                    f"a mutant{place} is declared free: {mutant.text} But it {verdict.message}"
                )
        elif not verdict.passed:
            certificate.caught += verdict.status is not Status.COMPILE_ERROR  # no credit for that
        elif _equivalent(problem, baseline, mutant.design):
            certificate.equivalent += 1
        else:
            certificate.survived += 1
            certificate.faults.append(f"a mutant{place} passes: {mutant.text}")


def _equivalent(problem: Problem, baseline: Design, mutant: Design) -> bool:
    """Whether the mutant is proved to behave as the baseline does, at each parameter set."""
    from pytest_hwgen.certify.proof import equivalent  # imports numba

    [verdict] = judge.verdicts(problem, [mutant])
    bench, latency = problem.bench, verdict.latency or 0
    if verdict.evidence is Evidence.PROVED:
        return True
    if isinstance(bench, ModelBench) and isinstance(bench.model, Baseline):
        here = _passes_always(problem, mutant, latency)
    elif isinstance(bench, Clocked):
        here = equivalent(
            baseline, mutant, bench.wiring, latency=latency, defined_early=bench.after_reset
        )
    else:
        here = equivalent(baseline, mutant, bench.wiring if isinstance(bench, ModelBench) else None)
    return here and all(map(_equivalent, problem.others, baseline.others, mutant.others))


def _passes_always(problem: Problem, design: Design, latency: int) -> bool:
    """Unlike plain equivalence, this knows which inputs are allowed and which outputs are free."""
    from pytest_hwgen.search.hunt import insist  # imports numba

    try:
        return insist(problem.script, guide_for(problem), netlist_of(design), latency)
    except Refused:
        return False
