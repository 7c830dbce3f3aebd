"""What the page's scripts draw. Every score is computed here, and none in the browser."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.reports import series, summary
from pytest_hwgen.reports.blocks import one_line, plain
from pytest_hwgen.reports.comparison import Comparison
from pytest_hwgen.reports.report import Report, as_json
from pytest_hwgen.reports.view import Threshold, parse_threshold
from pytest_hwgen.scores.intervals import mean
from pytest_hwgen.store.records import Item, ItemResult, Run, Sample
from pytest_hwgen.store.rows import sample_row

UNITS = {metric.value: metric.unit for metric in Metric}
MOST_CHANGES = 500

_CURVE_KS = (*range(1, 11), 15, 20, 30, 50, 100, 200, 500, 1000)


def overview(run: Run, report: Report) -> dict[str, Any]:
    document, threshold = as_json(report), report.view.threshold
    plotted = {
        "pass": list(report.tasks),
        "bench-pass": [name for name, task in report.tasks.items() if task.departs_from_bench],
        "eff": list(report.baseline),
        "gain": list(report.baseline),
    }
    return {
        "scores": document["scores"],
        "baseline": document["baseline"],
        "k": report.k,
        "tasks": list(report.tasks),
        "units": UNITS,
        "curves": {
            score: {task: _curve(run, task, score, threshold) for task in tasks}
            for score, tasks in plotted.items()
        },
        "byTurn": [
            [group, name, [stage.scores[group][name].value for stage in report.by_turn]]
            for group, name in summary.scores_by_turn(report)
        ],
        "statuses": {
            "task": _statuses(run, lambda item: [item.task]),
            "difficulty": _statuses(run, lambda item: filter(None, [item.difficulty])),
            "topic": _statuses(run, lambda item: item.topics),
        },
        "problems": _problems(run, report),
    }


def details(run: Run, report: Report) -> Iterator[dict[str, Any]]:
    """For each problem, what the page parses only once the problem is opened."""
    threshold = report.view.threshold
    for results in _by_problem(run).values():
        texts: dict[str, int] = {}  # over half of a real model's answers are repeats
        items = {result.item.task.value: _item(result, threshold, texts) for result in results}
        yield {"items": items, "texts": [plain(text) for text in texts]}


def changed_answers(
    comparison: Comparison, runs: Mapping[str, Run]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Both runs' answers to each item that was won or lost, with their id in the page."""
    threshold = parse_threshold(comparison.threshold)
    results = {(name, r.item.name): r for name, run in runs.items() for r in run.results}
    for number, pair in enumerate(comparison.pairs):
        for change in (*pair.won[:MOST_CHANGES], *pair.lost[:MOST_CHANGES]):
            texts: dict[str, int] = {}
            sides = [
                _item(results[name, f"{change.task_id}[{change.task}]"], threshold, texts)
                | {"run": plain(name)}
                for name in (pair.run, pair.against)
            ]
            shown = {"sides": sides, "texts": [plain(text) for text in texts]}
            yield f"{number} {change.task_id} {change.task}", shown


def _by_problem(run: Run) -> dict[str, list[ItemResult]]:
    problems = defaultdict(list)
    for result in run.planned:
        problems[result.item.task_id].append(result)
    return problems


def _curve(run: Run, task: str, kind: str, threshold: Threshold) -> dict[int, float]:
    most = min(item.samples for item in run.plan.items if item.task == task)
    ks = sorted({k for k in (*_CURVE_KS, most) if 1 <= k <= most})
    points = ((k, series.of_score(run, task, f"{kind}@{k}", threshold)) for k in ks)
    return {k: mean(values.parts) for k, values in points if values.parts}


def _statuses(run: Run, groups: Callable[[Item], Iterable[str]]) -> list[tuple[str, Counter[str]]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for result in series.scored(run):
        for group in groups(result.item):
            counts[one_line(group)].update(sample.status.value for sample in result.samples)
    return [(group, statuses) for group, statuses in counts.items() if statuses]


def _problems(run: Run, report: Report) -> list[dict[str, Any]]:
    efficiency = {
        Task(task): series.of_score(run, task, "eff@1", report.view.threshold).parts
        for task in report.baseline
    }

    def cell(result: ItemResult) -> dict[str, Any]:
        parts = efficiency.get(result.item.task)
        return {
            "correct": len(series.correct(result)),
            "judged": len(series.judged(result)),
            "eff": parts[0].get(result.item.task_id) if parts else None,
            "complete": result.complete,
            "leftOut": bool(result.broken) and not run.plan.keep_broken,
        }

    return [
        {
            "id": one_line(task_id),
            "difficulty": one_line(results[0].item.difficulty or ""),
            "topics": [one_line(topic) for topic in results[0].item.topics],
            "cells": {result.item.task.value: cell(result) for result in results},
        }
        for task_id, results in _by_problem(run).items()
    ]


def _item(result: ItemResult, threshold: Threshold, texts: dict[str, int]) -> dict[str, Any]:
    found = (series.scale(result, threshold), series.gain_scale(result))
    scale, gain = (None if isinstance(ends, str) else ends for ends in found)

    def scored(figures: Measurement) -> dict[str, float | None]:
        e = {"e": scale.e(figures)} if scale else {}
        return e | ({"scored": gain.value(figures), "g": gain.gain(figures)} if gain else {})

    def shown(sample: Sample) -> dict[str, Any]:
        row = sample_row(replace(sample, earlier=()) if sample.earlier else sample)
        del row["task_id"], row["task"]
        row["completion"] = texts.setdefault(sample.completion, len(texts))
        row |= scored(sample.measurement)
        if sample.earlier:
            row["earlier"] = list(map(shown, sample.earlier))
        return {key: plain(v) if isinstance(v, str) else v for key, v in row.items()}

    references = {
        name: msgspec.to_builtins(figures) | scored(figures)
        for name, figures in result.references.items()
    }
    for name in filter(result.designs.__contains__, references):
        references[name]["completion"] = texts.setdefault(result.designs[name], len(texts))
    return {
        "prompt": plain(result.item.prompt),
        "system": plain(result.item.system),
        "fault": plain(result.error or result.broken),
        "replay": shlex.join([one_line(result.item.task_id), result.item.task]),
        "references": references,
        "scale": msgspec.to_builtins(scale),
        "samples": list(map(shown, result.samples)),
    }
