"""Follows a passed bench with the search, and has the bench judge what the search finds."""

import contextlib
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Evidence, Status, Verdict
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.own import own_design
from pytest_hwgen.netlist import Refused, remembered
from pytest_hwgen.netlist.aig import Aig
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.system.cache import Cache

if TYPE_CHECKING:
    from pytest_hwgen.search.guide import Guide
    from pytest_hwgen.search.hunt import Finding
    from pytest_hwgen.search.scenarios import Trigger

_MORE_SEEDS = 10
_SEARCH_CODE = ("benches", "netlist", "search")
_NO_RULES = "Only inputs from `stimulus` were tried, since the problem does not state its rules."


@dataclass(frozen=True)
class Examined:
    verdict: Verdict
    netlist_fault: str = ""
    """How the netlist fails on inputs that the source passes. Such a netlist earns no figures."""


def examine(
    problem: Problem, design: Design, passed: Verdict, seed: int, waves: Path | None = None
) -> Examined:
    """The verdict on a design that passed the bench. `waves` is for a failure's waveform."""
    if not isinstance(problem.bench, ModelBench):
        seeds = _seeds_for(design, seed, problem.bench.seeds)
        return Examined(_more_seeds(problem, design, passed, seeds, waves))
    try:
        netlist = netlist_of(design)
        if _settled_by_bench(problem, netlist):
            return Examined(replace(passed, evidence=Evidence.PROVED))
        finding = _search(problem, problem.bench, netlist, passed.latency or 0, seed)
    except Refused as refusal:
        return Examined(_more_stimulus(problem, design, passed, seed, str(refusal), waves))
    searched = replace(passed, cycles_checked=(passed.cycles_checked or 0) + finding.cycles)
    if not (found := finding.counterexample):
        evidence = Evidence.PROVED if finding.proved else Evidence.SEARCHED
        note = "" if finding.proved or problem.bench.states_its_rules else _NO_RULES
        return Examined(replace(searched, evidence=evidence, search_note=note))
    [replayed] = simulate(problem.playing(found.script), [design], waves=waves)
    if not replayed.verdict.passed:
        inputs = f". Inputs by cycle: {found.inputs}" if found.inputs else ""
        return Examined(caught(searched, replayed.verdict, inputs))
    cause = "its netlist differs from its simulation"
    verdict = _more_stimulus(problem, design, passed, seed, cause, waves)
    return Examined(verdict, f"{cause}: {found.message}" if finding.exact else "")


def _settled_by_bench(problem: Problem, netlist: Aig) -> bool:
    bench = problem.bench
    if not isinstance(bench, Combinational) or bench.has_state or netlist.storage:
        return False
    return bench.tries_everything(problem.script.inputs)


def _search(
    problem: Problem, bench: ModelBench, netlist: Aig, latency: int, seed: int
) -> "Finding":
    from pytest_hwgen.search.hunt import search  # imports numba

    guide = guide_for(problem)
    with _python_of(problem):
        builder = bench.builder(problem.interface(problem.task()).ports, seed)
        known = partial(_triggers, problem, bench, guide)
        return search(bench, builder, problem.script, guide, netlist, latency, known)


def netlist_of(design: Design) -> Aig:
    """The design's AIG, as synthesis also reads it. Raises `Refused` if it has none."""
    return lower(design, undriven_is_free=True)


def guide_for(problem: Problem) -> "Guide":
    from pytest_hwgen.search.guide import Guide, prepare

    def compute() -> Guide:
        bench = problem.bench
        assert isinstance(bench, ModelBench)
        try:
            baseline = netlist_of(own_design(problem, "baseline"))
        except Refused as refusal:
            raise Refused(f"the problem's baseline has no netlist: {refusal}") from refusal
        with _python_of(problem):
            builder = bench.builder(problem.interface(problem.task()).ports, 2**64)
            return prepare(bench, builder, problem.script, baseline)

    guides = Cache[Guide | str]("guides", Guide | str, _SEARCH_CODE)
    with guides.lock(problem.model_key):
        return remembered(guides, problem.model_key, compute)


def _triggers(problem: Problem, bench: ModelBench, guide: "Guide") -> "list[Trigger]":
    from pytest_hwgen.search.guide import triggers
    from pytest_hwgen.search.scenarios import Trigger

    def compute() -> list[Trigger]:
        netlists = []
        for name in problem.designs:
            with contextlib.suppress(Refused):
                netlists.append(netlist_of(own_design(problem, name)))
        return triggers(guide, bench, problem.script, netlists)

    known = Cache[list[Trigger] | str]("triggers", list[Trigger] | str, _SEARCH_CODE)
    with known.lock(problem.model_key):
        return remembered(known, problem.model_key, compute)


def _python_of(problem: Problem) -> contextlib.AbstractContextManager[None]:
    """Puts the problem's helper modules in reach, if it has any. That makes other threads wait."""
    return contextlib.nullcontext() if problem.self_contained else problem.imports.active()


def _more_stimulus(
    problem: Problem, design: Design, passed: Verdict, seed: int, cause: str, waves: Path | None
) -> Verdict:
    """For a design that the search can't serve: the bench again, under new seeds."""
    longer = problem.seeded(*_seeds_for(design, seed, _MORE_SEEDS))
    [result] = simulate(longer, [design], waves=waves)
    verdict = replace(
        passed,
        cycles_checked=(passed.cycles_checked or 0) + (result.verdict.cycles_checked or 0),
        search_note=f"Not searched: {cause}. It got ten times the bench's stimulus instead.",
    )
    return verdict if result.verdict.passed else caught(verdict, result.verdict)


def _more_seeds(
    problem: Problem, design: Design, passed: Verdict, seeds: list[int], waves: Path | None
) -> Verdict:
    """An author's own tests again, under each seed."""
    for number, seed in enumerate(seeds):
        [result] = simulate(problem.seeded(seed), [design], waves=waves)
        if not result.verdict.passed:
            failed = caught(passed, result.verdict, f" (seed {seed})")
            share = (1 + number + result.verdict.checks_passed) / (1 + len(seeds))
            return replace(failed, checks_passed=share)
    more = f" It passed under {len(seeds)} more seed{'s' * (len(seeds) > 1)}." * bool(seeds)
    return replace(passed, search_note=f"Not searched: the testbench has no Python model.{more}")


def _seeds_for(design: Design, seed: int, count: int) -> list[int]:
    """Stimulus seeds, which change with any edit of the design but a renaming."""
    names: dict[str, int] = {}
    words = re.findall(r"\\\S+|(?<![\w'$])[A-Za-z_][\w$]*|\S", design.source)
    nameless = [names.setdefault(w, len(names)) if len(w) > 1 or w.isalpha() else w for w in words]
    rng = Random(digest(nameless, seed))
    return [rng.getrandbits(64) for _ in range(count)]


def caught(passed: Verdict, failure: Verdict, details: str = "") -> Verdict:
    """The verdict on a design that passed the bench, and then failed on other inputs."""
    if failure.status not in (Status.MISMATCH, Status.TIMEOUT):  # it has just been simulated
        raise HarnessError(f"The search's inputs could not be replayed: {failure.message}")
    return replace(
        passed,
        status=failure.status,
        message=f"passes the bench, but fails on other inputs: {failure.message}{details}",
        checks_passed=1 - 1 / (1 + (passed.cycles_checked or 1)),
        evidence=None,
    )
