"""Judging from Python, without a pytest session: the reward of a training loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path

from pytest_hwgen import judge, scores, verilog
from pytest_hwgen.core.answers import Answer
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Checking, Depth, Status
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.run.evaluation import evaluate
from pytest_hwgen.store.records import Sample
from pytest_hwgen.suites import builtin
from pytest_hwgen.synthesis import LibertyPaths, load_library
from pytest_hwgen.system import process

_loaded: dict[Path, Problem] = {}


@dataclass(frozen=True)
class Grade(Sample):
    """The result for one reply: the fields of a row of samples.jsonl, and how far it got.

    Attributes:
        status: The verdict, a `Status`. `passed` says whether that is a pass. `error` means
            that a tool failed on this reply, so it was not judged: never use it as a reward of 0.
        message: The first fault, short enough to feed back to a model.
        extracted: The reply held a design.
        compiled: The design is legal, has the right ports, and was simulated.
        checks_passed: The share of the testbench's checks that held, from 0 to 1.
        passed_bench: The problem's own testbench passed, whatever the search then found.
        evidence: What a pass rests on, an `Evidence`: proved, searched or bench.
        cycles_checked: The number of cycles or vectors that were compared.
        synthesised: Its netlist passes too. If not, `synthesis_note` says why.
        area, delay, power: In µm², ns and µW, or None.
        e: The efficiency score, from 0 to 1, for each metric that has a reference. It is empty
            with `efficiency=False`.
        gain: The saving over the baseline, from 0 to 1, for each of the problem's metrics.

    Example:
        reward = result.checks_passed + result.passed + result.e["area"]
    """

    compiled: bool = False
    e: Mapping[str, float] = field(default_factory=dict)
    gain: Mapping[str, float] = field(default_factory=dict)

    @property
    def sample(self) -> Sample:
        return Sample(**{known.name: getattr(self, known.name) for known in fields(Sample)})

    @property
    def extracted(self) -> bool:
        return self.status is not Status.NO_CODE

    @property
    def passed(self) -> bool:
        return self.status is Status.PASS

    @property
    def synthesised(self) -> bool:
        return self.area is not None


def grade(
    problem: BaseProblem | str | Path,
    answers: Sequence[str],
    *,
    task: Task | str | None = None,
    efficiency: bool = True,
    liberty: LibertyPaths | None = None,
    cores: int | None = None,
    depth: Depth | str = Depth.DEEP,
    seed: int = 0,
) -> list[Grade]:
    """Judge a group of replies to one problem. Safe to call from several threads.

    Args:
        problem: A `Problem`, a built-in problem's id, or a problem's folder. A folder is read
            again in each call, so an edit counts at once.
        answers: The replies, each a model's whole text or plain Verilog.
        task: Matters only for `rewrite` and `elaborate`, whose prompts give modules to the model.
        efficiency: False skips synthesis.
        liberty: A cell library to use in place of sky130: a .lib or .lib.gz file, a folder of
            them, or a list of either.
        cores: A group of more than eight is spread over up to this many cores, by default all.
        depth: "deep" searches each reply that passes the testbench for an input on which it
            fails. "bench" runs only the testbench.
        seed: Another seed checks with other stimulus. The workload for power stays the same.

    Returns:
        One `Grade` for each reply, in the same order. If a tool fails on one reply alone, its
        status is `error` and the others are graded. Drop that reply or grade it again: its zeros
        are no reward.

    Raises:
        InputError: An argument or a file is wrong.
        HarnessError: A tool or the problem failed, so that no reply can be judged.

    Example:
        results = grade("popcount", replies)
        rewards = [None if r.status == "error" else float(r.passed) for r in results]
    """
    if isinstance(answers, str) or not all(isinstance(answer, str) for answer in answers):
        raise InputError("`answers` must be a list of strings, one for each reply.")
    if cores is not None and not (isinstance(cores, int) and cores >= 1):
        raise InputError(f"`cores` is {cores!r}. Give a whole number from 1, or None for all.")
    checking = _checking(depth, seed)
    if not isinstance(problem, BaseProblem):
        problem = _reused(builtin.find(problem))
    task = problem.task(task)
    if fault := judge.fault(problem):
        raise HarnessError(f"{problem.id} is broken: {fault}")
    measured = problem.metrics if efficiency else []
    library = load_library(liberty) if measured else None
    given = [Answer(answer) for answer in answers]
    cores = cores or process.usable_cores()
    evaluation = evaluate(problem, task, given, library, checking=checking, cores=cores)
    scales = [scale for m in measured if (scale := scores.Scale.of(evaluation.references, m))]
    referenced = [scale for scale in scales if problem.has_reference(scale.metric)]
    checked = verilog.check_replies(answers, problem.interface(task))
    return [
        Grade(
            **vars(sample),
            compiled=isinstance(design, Design) and sample.status is not Status.COMPILE_ERROR,
            e={scale.metric.value: scale.e(sample.measurement) for scale in referenced},
            gain={scale.metric.value: scale.gain(sample.measurement) for scale in scales},
        )
        for sample, design in zip(evaluation.samples, checked, strict=True)
    ]


def _reused(problem: Problem) -> Problem:
    """An unchanged problem from an earlier call, which has its stimulus ready."""
    if not problem.self_contained:
        return problem
    if _loaded.setdefault(problem.file, problem).version != problem.version:
        _loaded[problem.file] = problem
    return _loaded[problem.file]


def _checking(depth: Depth | str, seed: object) -> Checking:
    if depth not in list(Depth):
        raise InputError(f"The depth is {depth!r}. Choose from {', '.join(Depth)}.")
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to 2**64 - 1.")
    return Checking(Depth(depth), int(seed))
