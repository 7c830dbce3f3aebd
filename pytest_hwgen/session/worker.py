"""The side of a run that collects and judges: each xdist worker, or the only process."""

from collections.abc import Container, Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pytest

from pytest_hwgen import judge, suites
from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.conversation import Feedback, Turn
from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.judge import Judgement
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import DIFFICULTIES, Problem
from pytest_hwgen.run.evaluation import Evaluation, evaluate, row
from pytest_hwgen.run.feedback import feedback_on
from pytest_hwgen.run.reviews import Review
from pytest_hwgen.run.samples import joined, with_copies_flagged
from pytest_hwgen.session import link, options
from pytest_hwgen.session.items import TaskItem, task_items
from pytest_hwgen.session.settings import Settings
from pytest_hwgen.store import places
from pytest_hwgen.store.records import Item, Sample

_PAYLOAD = pytest.StashKey[str]()


class SuiteProblem(pytest.Collector):
    """A problem that comes from a suite, and not from a file that pytest was pointed at."""

    def __init__(self, *, problem: BaseProblem, named: Container[Task], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.problem, self._named = problem, named

    def collect(self) -> Iterable[TaskItem]:
        return task_items(self, self.problem.id, self.problem, self._named)


class Worker:
    def __init__(self, settings: Settings, controller: link.Link) -> None:
        self._settings = settings
        self._controller = controller
        self._problems: dict[str, BaseProblem] = {}
        self._suite_problems = 0

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        """Adds the suite before -k and -m select items, and picks the shard after that."""
        refusal, counts = "", {}
        try:
            counts = self._add_suite(session, items)
        except HwgenError as error:
            refusal = str(error)
        yield
        if session.testsfailed and not session.config.getoption("continue_on_collection_errors"):
            refusal = refusal or "A test file could not be collected. Fix it, and run again."
        try:
            collection = link.Collection(refusal=refusal) if refusal else self._shard(items, counts)
        except HwgenError as error:
            collection = link.Collection(refusal=str(error))
        if collection.refusal:
            items.clear()
        self._controller.collected(collection).result()

    def _add_suite(self, session: pytest.Session, items: list[pytest.Item]) -> dict[TaskItem, int]:
        settings = self._settings
        suite = suites.load(settings.suite)
        kind = settings.suite.partition(":")[0]
        # An imported suite is scored alone, so that its scores compare with published ones.
        own = [item for item in items if isinstance(item, TaskItem) and not settings.imported]
        problems = _by_id(own)
        known = self._problems = {problem.id: problem for problem in suite} | problems
        recorded = self._controller.counts(list(known)).result()
        named = {
            *(settings.tasks or ()),
            *(task for of in (recorded or {}).values() for task in of),
        }
        paths_named = session.config.args_source is pytest.Config.ArgsSource.ARGS
        if options.text(session.config, "suite") or not paths_named:
            for problem in suite:
                if problem.id not in problems:
                    name = f"{kind}/{problem.id}"
                    node = SuiteProblem.from_parent(
                        session, name=name, nodeid=name, problem=problem, named=named
                    )
                    added = [item for item in session.genitems(node) if isinstance(item, TaskItem)]
                    items += added
                    own += added
                elif problems[problem.id].version != problem.version:
                    raise InputError(
                        f"Your problem {problem.id} has the name of a built-in one. Rename it, or "
                        "name its folder on the command line to run it without the built-in suite."
                    )

        # A run on the user's own problems alone is no part of the built-in suite.
        taken = {item.problem.id for item in own}
        of_suite = any(p.id in taken and known[p.id].version == p.version for p in suite)
        self._suite_problems = len(known if of_suite else taken)
        _check_tasks(settings, known, recorded)
        counts = {
            item: count
            for item in own
            if settings.wants(item.task) and (count := _count(item, recorded, settings.samples))
        }
        if own and not counts:
            raise InputError(
                "No problem has a task that the model's file, --hwgen-tasks and --hwgen-scores all "
                "ask for. Leave one of them out."
            )
        _keep_tasks(items, counts)
        return counts

    def _shard(self, items: list[pytest.Item], counts: Mapping[TaskItem, int]) -> link.Collection:
        # Sorted, so that shards agree even where a plugin shuffles the tests.
        chosen = sorted((item for item in items if isinstance(item, TaskItem)), key=_rank)
        questions = {item: self._question(item) for item in chosen}
        number, count = self._settings.shard or (1, 1)
        _keep_tasks(items, set(chosen[number - 1 :: count]))
        return link.Collection(
            items=tuple(
                Item(
                    item.problem.id,
                    item.task,
                    counts[item],
                    question.prompt.prefix if self._settings.base_model else question.prompt.text,
                    item.problem.version,
                    item.problem.difficulty,
                    item.problem.topics,
                    bool(item.task.metric and not item.problem.has_reference(item.task.metric)),
                    question.prompt.system,
                    item.problem.category,
                    family=item.problem.family,
                )
                for item, question in questions.items()
            ),
            suite_problems=self._suite_problems,
            questions=tuple(questions[item] for item in items if isinstance(item, TaskItem)),
            tools=self._settings.tools({item.task for item in chosen}),
            files=tuple(
                str(path)
                for problem in self._problems.values()
                if isinstance(problem, Problem)
                for path in (problem.file, *[problem.folder] * (not problem.in_memory))
            ),
        )

    def _question(self, item: TaskItem) -> Question:
        problem, task, settings = item.problem, item.task, self._settings
        own_library = task.metric and settings.liberty
        prompt = problem.prompt_for(task, settings.library) if own_library else problem.prompt(task)
        return Question(problem.id, task, prompt, problem.designs, problem.reference(task))

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not isinstance(item, TaskItem) or options.dry_run(item.config):
            return
        outcome = self._judge(item)
        item.stash[_PAYLOAD] = link.encode(outcome)
        if outcome.broken and not self._settings.keep_broken:
            pytest.skip(f"left out of the scores: {outcome.broken}")
        item.conclude(outcome.evaluation.samples, outcome.error)

    def _judge(self, item: TaskItem) -> link.ItemOutcome:
        settings, problem, task = self._settings, item.problem, item.task
        conversations: list[list[Turn]] = []
        replies: list[Turn] = []
        try:
            if isinstance(item.parent, SuiteProblem):
                places.remember(problem.id, problem.version, settings.absolute_suite, problem.id)
            else:
                places.remember(problem.id, problem.version, "builtin", str(item.path))
            broken = judge.fault(problem)
            if broken and not settings.keep_broken:
                return link.ItemOutcome(problem.id, task, Evaluation(()), broken)
            name, feedback = getattr(item.config, "workerinput", {}).get("workerid", ""), None
            while review := self._controller.review(name, problem.id, task, feedback).result():
                feedback = self._feedback(review)
            conversations = self._controller.conversations(problem.id, task).result()
            replies = [turn for turns in conversations for turn in turns]
            library = settings.library if settings.measures(task) else None
            scorer = settings.scorer if settings.compares(task) else None
            judged = evaluate(problem, task, replies, library, scorer, checking=settings.checking)
            rows: Sequence[Sample] = judged.samples
            if not settings.gives_own_designs:
                rows = with_copies_flagged(problem, task, rows)
            # Only feedback needs a measurement's details.
            references = {
                name: replace(measured, critical_path=None, area_by_kind={})
                for name, measured in judged.references.items()
            }
            judged = Evaluation(joined(conversations, rows), references)
            return link.ItemOutcome(problem.id, task, judged, broken)
        except HwgenError as error:
            if not isinstance(error, HarnessError):  # such as a bad key: every item would fail
                item.session.shouldstop = str(error)
            unjudged = Judgement(Verdict(Status.ERROR, str(error).partition("\n")[0]))
            samples = joined(
                conversations, (row(problem.id, task, 0, r, unjudged) for r in replies)
            )
            return link.ItemOutcome(problem.id, task, Evaluation(samples), error=str(error))

    def _feedback(self, review: Review) -> list[Feedback]:
        settings, problem, task = self._settings, self._problems[review.task_id], review.task
        try:
            judge.fault(problem)  # raises if the problem is at fault, so no more is paid for it
            library = settings.library if settings.measures(task) else None
            level = settings.dialogue.level
            return feedback_on(problem, task, review.replies, level, settings.checking, library)
        except HwgenError as error:
            return [Feedback(str(error).partition("\n")[0], error=True)] * len(review.replies)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if _PAYLOAD in item.stash:
            vars(report)[link.REPORT_KEY] = item.stash[_PAYLOAD]
            del item.stash[_PAYLOAD]
        return report


def _keep_tasks(items: list[pytest.Item], kept: Container[TaskItem]) -> None:
    """Deselect every other task. A project's ordinary tests stay."""
    dropped = {item: None for item in items if isinstance(item, TaskItem) and item not in kept}
    if dropped:
        items[0].config.hook.pytest_deselected(items=list(dropped))
        items[:] = [item for item in items if item not in dropped]


def _by_id(items: Iterable[TaskItem]) -> dict[str, BaseProblem]:
    first: dict[tuple[str, Task], TaskItem] = {}
    for item in items:
        other = first.setdefault((item.problem.id, item.task), item)
        if other is not item:
            raise InputError(
                f"{other.nodeid} and {item.nodeid} are both the problem {item.problem.id}. "
                "Give each problem a file test_<name>.py with a name of its own."
            )
    return {task_id: item.problem for (task_id, _), item in first.items()}


def _check_tasks(
    settings: Settings, problems: Mapping[str, BaseProblem], recorded: link.Counts | None
) -> None:
    offered = [
        task for task in Task if any(task in p.tasks + p.extra_tasks for p in problems.values())
    ]
    for task in settings.tasks or ():
        if task not in offered:
            raise InputError(
                f"--hwgen-tasks: no problem has {task}. Choose from {', '.join(offered)}."
            )
    for task_id, tasks in (recorded or {}).items():
        for task in tasks:
            try:
                problems[task_id].task(task)
            except InputError as error:
                raise InputError(f"In the recorded answers: {error}") from None


def _count(item: TaskItem, recorded: link.Counts | None, default: int) -> int:
    return default if recorded is None else recorded.get(item.problem.id, {}).get(item.task, 0)


def _rank(item: TaskItem) -> tuple[int, str, int]:
    levels = [*DIFFICULTIES, item.problem.difficulty]
    return levels.index(item.problem.difficulty), item.problem.id, list(Task).index(item.task)
