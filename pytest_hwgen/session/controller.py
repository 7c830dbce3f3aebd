"""The side of a run that asks the model, keeps the run's folder, and reports."""

import os
from collections.abc import Generator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_hwgen import models, reports, suites
from pytest_hwgen.core.conversation import Feedback, Turn
from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.agent import Agent
from pytest_hwgen.models.recorded import Recorded
from pytest_hwgen.reports import floors, terminal
from pytest_hwgen.reports.blocks import plain
from pytest_hwgen.reports.series import count
from pytest_hwgen.run.requests import Requests
from pytest_hwgen.run.reviews import Review
from pytest_hwgen.run.sampler import Sampler
from pytest_hwgen.session import banner, hiding, link, options
from pytest_hwgen.session.progress import Progress
from pytest_hwgen.session.settings import Settings, overridden, parsed
from pytest_hwgen.store import folder, history, rows
from pytest_hwgen.store.answers import AnswerLog
from pytest_hwgen.store.records import Item, ItemResult, Plan, Run

_DEFAULT_ROOT = "hwgen-runs"


class Controller:
    """The pytest plugin of the main process. Workers call it through `link.Link`."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config = config
        self._settings = settings
        view = {
            "ks": parsed(config, "k", reports.parse_ks),
            "threshold": parsed(config, "threshold", reports.parse_threshold),
        }
        self._view = overridden(reports.View(), view)
        self._floors = tuple(map(floors.parse, options.lines(config, "fail-under")))
        # Check the suite and the tools now, so that a mistake stops the run before workers start.
        suite = suites.load(settings.suite)
        settings.tools(
            {task for problem in suite for task in problem.tasks if settings.wants(task)}
        )
        self._source = settings.source
        self._identity = {**self._source.identity, **settings.dialogue.identity}
        # An imported problem may be broken, so it is checked before its answers are paid for.
        all_asked = settings.keep_broken or isinstance(self._source, Recorded)
        self._unchecked = {p.id: p for p in suite} if settings.imported and not all_asked else {}

        self._collections: list[link.Collection] = []
        self._folder: folder.RunFolder | None = None
        self._requests: Requests | None = None
        self._plan: Plan | None = None
        self._items: dict[tuple[str, Task], Item] = {}
        self._designs: dict[str, Mapping[str, str]] = {}
        self._results: list[ItemResult] = []
        self._run: Run | None = None
        self._report: reports.Report | None = None
        self._save_error = ""
        self._progress = Progress(0)
        self._open = ExitStack()
        config.add_cleanup(self._open.close)

    def counts(self, known_ids: list[str]) -> "Future[link.Counts | None]":
        def recorded() -> link.Counts | None:
            if not isinstance(self._source, Recorded):
                return None
            self._source.align(known_ids)
            counts: dict[str, dict[Task, int]] = {}
            for (task_id, task), samples in self._source.counts.items():
                counts.setdefault(task_id, {})[task] = samples
            return counts

        return link.settled(recorded)

    def collected(self, collection: link.Collection) -> "Future[None]":
        self._collections.append(collection)
        return link.settled(lambda: None)

    def review(
        self, worker: str, task_id: str, task: Task, feedback: list[Feedback] | None
    ) -> "Future[Review | None]":
        assert self._requests is not None
        ended = self._requests.conversations(task_id, task)
        return self._requests.sampler.reviews.next(worker, (task_id, task), ended, feedback)

    def conversations(self, task_id: str, task: Task) -> "Future[list[list[Turn]]]":
        assert self._requests is not None
        return self._requests.conversations(task_id, task)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if self._requests:
            self._requests.sampler.reviews.release(node.gateway.id)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.workerinput["hwgen"] = node.gateway.newchannel()
        link.serve(channel, self)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._begin()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        self._begin()

    def _begin(self) -> None:
        """Called as each worker finishes collecting, before it is given anything to run."""
        try:
            while self._collections:
                collection = self._collections.pop(0)
                if collection.refusal:
                    raise InputError(collection.refusal)
                items = tuple(map(self._settings.dialogue.planned, collection.items))
                collection, first = replace(collection, items=items), self._plan is None
                self._plan = self._plan or self._make_plan(collection)
                _check_agreement(collection, self._plan)
                if first:
                    self._start(self._plan, collection)
        except HwgenError as error:
            raise pytest.UsageError(str(error)) from None

    def _start(self, plan: Plan, collection: link.Collection) -> None:
        settings = self._settings
        root = self._config.invocation_params.dir / _DEFAULT_ROOT
        # --lf and --sw select part of an earlier run, and their results complete that run.
        out, whole = settings.out, plan
        if plan.items and options.reruns_failures(self._config):
            out, whole = history.whole_run(root, out, plan) or (out, plan)
        floors.check_possible(self._floors, whole, self._view)
        if not plan.items:
            return
        self._items = {(item.task_id, item.task): item for item in plan.own_items}
        self._designs = {question.task_id: question.designs for question in collection.questions}
        wanted = [(q, self._items[q.task_id, q.task].samples) for q in collection.questions]
        if options.dry_run(self._config):
            self._say(banner.lines(plan, [], None))
            return
        path = out or history.default_path(root, plan)
        reuses = settings.live and not out and not path.exists()
        earlier = history.unfinished_last_run(root, plan) if reuses else None
        self._folder = self._open.enter_context(closing(folder.RunFolder.open(path, whole)))
        log = AnswerLog(path)
        reused = history.copy_answers(*earlier, log, plan) if earlier else 0
        if isinstance(self._source, Agent):
            self._source.hide(hiding.places(settings.suite, collection.files, [root, path]))
        sampler = Sampler(self._source, log, settings.concurrency, settings.dialogue)
        self._requests = self._open.enter_context(closing(Requests(sampler, wanted)))
        stored = [log.count(q.task_id, q.task, i) for q, samples in wanted for i in range(samples)]
        lines = banner.lines(plan, stored, self._shown(path))
        if earlier and reused:
            source = self._shown(earlier[0])
            lines.append(f"hwgen reuses {count(reused, 'answer')} of the unfinished run {source}")
        if isinstance(self._source, Recorded):
            lines += [f"hwgen takes {a} for {b}" for a, b in self._source.renamed.items()]
        self._say(lines)
        self._progress = Progress(sum(samples for _, samples in wanted))
        self._requests.start(self._unchecked)

    def _make_plan(self, collection: link.Collection) -> Plan:
        settings, items = self._settings, collection.items
        return Plan(
            model=models.label(settings.model),
            settings=self._identity,
            suite=settings.suite_label,
            scores=settings.scores,
            tools=settings.tools({item.task for item in items}),
            items=items,
            shard=settings.shard,
            keep_broken=settings.keep_broken,
            name=settings.name,
            depth=settings.checking.depth,
            stimulus_seed=settings.checking.seed,
            suite_problems=collection.suite_problems,
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # pytest keeps every report to the end, and with it a second copy of the answers.
        payload = vars(report).pop(link.REPORT_KEY, None)
        if payload is None:
            return
        outcome: link.ItemOutcome = link.decode(payload, link.ItemOutcome)
        item, judged = self._items[outcome.task_id, outcome.task], outcome.evaluation
        designs = self._designs[item.task_id] if judged.references else {}
        self._results.append(
            ItemResult(
                item, judged.samples, judged.references, outcome.broken, outcome.error, designs
            )
        )
        if self._requests:
            self._requests.sampler.forget(outcome.task_id, outcome.task)
        if line := self._progress.advance(item.samples):
            self._say([line])

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Runs before other plugins do, so that their reports get the scores and exit status."""
        if self._folder and self._plan and self._requests:
            self._requests.close(wait=bool(session.shouldfail or session.shouldstop))
            self._run = self._folder.updated(self._results)
            self._report = reports.build(self._run, self._view)
            try:
                # The results go last: once they are complete, the same command starts a new run.
                with rows.writing(self._folder.path):
                    reports.write(self._folder.path, self._run, self._report)
                self._folder.save(self._run)
            except InputError as error:
                self._save_error = str(error)
            # More shards than items leave some with nothing to do, which is no failure.
            if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                sound = self._report.complete and not self._failures()
                session.exitstatus = pytest.ExitCode.OK if sound else pytest.ExitCode.TESTS_FAILED
        return (yield)

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        if self._run and self._report:
            samples = list(map(rows.sample_row, self._run.samples))
            json_report["hwgen"] = {"report": reports.as_json(self._report), "samples": samples}

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not (self._report and self._folder):
            return
        writer = self._config.get_terminal_writer()
        terminalreporter.write_sep("=", "hwgen scores")
        # Line by line, since pytest escapes all of a text that the terminal can't encode.
        for line in terminal.brief(self._report, writer.fullwidth, writer.hasmarkup).split("\n"):
            writer.line(line)
        writer.line()
        for line in self._failures():
            writer.line(plain(line), red=True)
        if not self._save_error:
            writer.line(plain(f"Report: {self._shown(self._folder.path / 'report.html')}"))

    def _failures(self) -> list[str]:
        missed = floors.missed(self._floors, self._report) if self._report else []
        return [*missed, self._save_error] if self._save_error else missed

    def _shown(self, path: Path) -> str:
        here = self._config.invocation_params.dir
        return os.fspath(path.relative_to(here) if path.is_relative_to(here) else path)

    def _say(self, lines: list[str]) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter:
            reporter.write_line("")
            for line in [*lines, ""]:
                reporter.write_line(plain(line))


def _check_agreement(collection: link.Collection, plan: Plan) -> None:
    """A worker on another machine could otherwise judge by other rules, unnoticed."""
    for name, version in plan.tools.items():
        if collection.tools.get(name) != version:
            raise InputError(
                f"A worker has {name} {collection.tools.get(name)}, and this machine {version}. "
                "Install the same on all."
            )
    if differing := set(collection.items) ^ set(plan.items):
        name = min(item.task_id for item in differing)
        raise InputError(f"The workers' copies of the problem {name} differ. Use one copy on all.")
