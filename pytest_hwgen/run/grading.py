"""Judging from Python, without a pytest session: the reward of a training loop."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from statistics import fmean

from pytest_hwgen import judge, scores, verilog
from pytest_hwgen.core.answers import Answer
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Checking, Depth, Status
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.run.batching import Batcher
from pytest_hwgen.run.evaluation import evaluate
from pytest_hwgen.run.messages import Reply, text_of
from pytest_hwgen.run.reward import reward
from pytest_hwgen.store.records import Sample
from pytest_hwgen.suites import lookup
from pytest_hwgen.synthesis import LibertyPaths, load_library
from pytest_hwgen.system import process


@dataclass(frozen=True)
class Grade(Sample):
    """The result for one reply: the fields of a row of samples.jsonl, and how far it got.

    Attributes:
        reward: One number for a trainer: 0 for no code, 0.1 for legal code, up to 0.5 for a design
            that is partly right, and 1 plus its gain for a right one. None if it was not judged.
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
        baseline, reference: The baseline's and the best reference's value in each metric that has
            a `gain` and an `e`. As in the scores, delay is the time for each result.

    Example:
        saved_um2 = result.baseline["area"] - result.area if result.synthesised else 0
    """

    compiled: bool = False
    e: Mapping[str, float] = field(default_factory=dict)
    gain: Mapping[str, float] = field(default_factory=dict)
    baseline: Mapping[str, float] = field(default_factory=dict)
    reference: Mapping[str, float] = field(default_factory=dict)
    reward: float | None = None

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
    answers: Sequence[Reply],
    *,
    suite: str = "builtin",
    task: Task | str | None = None,
    efficiency: bool = True,
    liberty: LibertyPaths | None = None,
    cores: int | None = None,
    depth: Depth | str = Depth.DEEP,
    seed: int = 0,
) -> list[Grade]:
    """Judge a group of replies to one problem.

    Calls that several threads make together, with the same problem and options, share their work.

    Args:
        problem: A `Problem` or one from `load()`, an id in `suite`, or a problem's folder. A folder
            is read again in each call, so an edit counts at once.
        answers: The replies. Each is a model's whole text, plain Verilog, a chat message, or a
            list of messages, of which the assistant's last counts.
        suite: Any value of `--hwgen-suite`.
        task: What the prompt asked for. `reward` counts the gain in that task's metric, if it has
            one. Without a task, it counts the mean gain of all metrics.
        efficiency: False skips synthesis.
        liberty: A cell library to use in place of sky130: a .lib or .lib.gz file, a folder of
            them, or a list of either.
        cores: A group of more than eight is spread over up to this many cores, by default all.
        depth: "deep" searches each reply that passes the testbench for an input on which it
            fails. "bench" runs only the testbench.
        seed: Another seed checks with other stimulus. The workload for power stays the same.

    Returns:
        One `Grade` for each reply, in the same order. If a tool fails on one reply alone, its
        status is `error` and the others are graded. Drop that reply or grade it again: its
        `reward` is None.

    Raises:
        InputError: An argument or a file is wrong.
        HarnessError: A tool or the problem failed, so that no reply can be judged.

    Example:
        rewards = [result.reward for result in grade("popcount", replies, task="design-area")]
    """
    return submit(problem, answers, suite, task, efficiency, liberty, cores, depth, seed).result()


def submit(
    problem: BaseProblem | str | Path,
    answers: Sequence[Reply],
    suite: str = "builtin",
    task: Task | str | None = None,
    efficiency: bool = True,
    liberty: LibertyPaths | None = None,
    cores: int | None = None,
    depth: Depth | str = Depth.DEEP,
    seed: int = 0,
) -> Future[list[Grade]]:
    """`grade` without waiting. The rows' `index` counts within the call."""
    if isinstance(answers, str | Mapping) or not isinstance(answers, Iterable):
        raise InputError(
            "`answers` must be a list of strings or chat messages, one for each reply."
        )
    if cores is not None and not (isinstance(cores, int) and cores >= 1):
        raise InputError(f"`cores` is {cores!r}. Give a whole number from 1, or None for all.")
    if not isinstance(problem, BaseProblem | str | PathLike):
        raise InputError(f"{problem!r:.60} is no problem. Give its id, its folder, or a Problem.")
    if isinstance(liberty, Iterable) and not isinstance(liberty, str):
        liberty = tuple(liberty)
    request = _Request(problem, suite, task, efficiency, liberty, cores, _checking(depth, seed))
    return _batcher.submit(request, list(enumerate(map(text_of, answers))))


@dataclass(frozen=True)
class _Request:
    """Calls that agree on all this can be graded as one."""

    problem: BaseProblem | str | Path
    suite: str
    task: Task | str | None
    efficiency: bool
    liberty: LibertyPaths | None
    cores: int | None
    checking: Checking


def _grade(request: _Request, numbered: list[tuple[int, str]]) -> list[Grade]:
    problem, checking = request.problem, request.checking
    if not isinstance(problem, BaseProblem):
        problem = _reused(lookup.find(problem, request.suite))
    task = problem.task(request.task)
    if fault := judge.fault(problem):
        raise HarnessError(f"{problem.id} is broken: {fault}")
    metrics = problem.metrics or list(filter(None, [task.metric]))
    measured = metrics if request.efficiency else []
    library = load_library(request.liberty) if measured else None
    texts = [text for _, text in numbered]
    cores = request.cores or process.usable_cores()
    answers = list(map(Answer, texts))
    evaluation = evaluate(problem, task, answers, library, checking=checking, cores=cores)
    scales = {m.value: s for m in measured if (s := scores.Scale.of(evaluation.references, m))}
    referenced = {name: s for name, s in scales.items() if problem.has_reference(s.metric)}
    rewarded = [name for name in scales if name == task.metric or request.task is None]
    checked = verilog.check_replies(texts, problem.interface(task))

    def graded(index: int, sample: Sample, design: object) -> Grade:
        compiled = isinstance(design, Design) and sample.status is not Status.COMPILE_ERROR
        gain = {name: scale.gain(sample.measurement) for name, scale in scales.items()}
        earned = fmean([gain[name] for name in rewarded] or [0])
        return Grade(
            **vars(replace(sample, index=index)),
            compiled=compiled,
            e={name: scale.e(sample.measurement) for name, scale in referenced.items()},
            gain=gain,
            baseline={name: s.baseline for name, s in scales.items() if s.baseline is not None},
            reference={name: scale.reference for name, scale in referenced.items()},
            reward=reward(problem, sample, compiled=compiled, gain=earned, seed=checking.seed),
        )

    return list(map(graded, (index for index, _ in numbered), evaluation.samples, checked))


_batcher = Batcher(_grade)


def _reused(problem: BaseProblem) -> BaseProblem:
    """An unchanged problem from a recent call, which has its stimulus ready."""
    if isinstance(problem, Problem) and problem.self_contained:
        return _recent(problem.file, problem.version).setdefault("problem", problem)
    return problem


@functools.lru_cache(maxsize=64)
def _recent(file: Path, version: str) -> dict[str, BaseProblem]:
    return {}


def _checking(depth: Depth | str, seed: object) -> Checking:
    if depth not in list(Depth):
        raise InputError(f"The depth is {depth!r}. Choose from {', '.join(Depth)}.")
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to 2**64 - 1.")
    return Checking(Depth(depth), int(seed))
