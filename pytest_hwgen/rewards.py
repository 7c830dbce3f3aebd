"""Reward functions in the signatures of TRL and veRL, for the rows that `hwgen export` prints."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.run.grading import Grade, submit
from pytest_hwgen.run.messages import Reply

__all__ = ["compute_score", "compute_score_async", "trl_reward"]

_OPTIONS = ("liberty", "cores", "depth", "seed")


def trl_reward(
    completions: Sequence[Reply],
    task_id: Sequence[str] | None = None,
    task: Sequence[str | None] | None = None,
    suite: Sequence[str | None] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    **_: object,
) -> list[float | None]:
    """`Grade.reward` for each completion, as a reward function of TRL's `GRPOTrainer`.

    Args:
        completions: Texts, or lists of chat messages.
        task_id, task, suite: The data set's columns, which TRL passes on. Only the first is needed.
        options: Any of `grade()`'s `liberty`, `cores`, `depth` and `seed`.

    Returns:
        The rewards, with None for a completion that could not be judged. TRL leaves that out.

    Raises:
        InputError: A column is missing or names an unknown problem, or an option is unknown.
        HarnessError: A tool or a problem is broken.

    Example:
        GRPOTrainer(model, reward_funcs=trl_reward, train_dataset=problems)
    """
    unset = [None] * len(completions)
    columns = (task_id, unset if task is None else task, unset if suite is None else suite)
    if any(c is None or isinstance(c, str) or len(c) != len(completions) for c in columns):
        raise InputError(
            "trl_reward needs a `task_id` for each completion. Train on the rows of "
            "`hwgen export`, and keep their columns."
        )
    if unknown := [name for name in options or {} if name not in _OPTIONS]:
        raise InputError(
            f"trl_reward has no option {unknown[0]!r}. Choose from {', '.join(_OPTIONS)}."
        )
    groups: dict[tuple[Any, ...], list[int]] = {}
    for number, row in enumerate(zip(*columns, strict=True)):  # type: ignore[arg-type]
        groups.setdefault(row, []).append(number)
    pending = [
        (numbers, _submit([completions[n] for n in numbers], *row, options=options or {}))
        for row, numbers in groups.items()
    ]
    rewards: list[float | None] = list(unset)
    for numbers, future in pending:
        for number, result in zip(numbers, future.result(), strict=True):
            rewards[number] = result.reward
    return rewards


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    **options: Any,
) -> float:
    """`Grade.reward` of one reply, as veRL's custom reward function.

    Args:
        data_source: The suite.
        solution_str: The model's reply.
        ground_truth: The problem's id.
        extra_info: Its key `task` names the task.
        options: Any of `grade()`'s `liberty`, `cores`, `depth` and `seed`. Others are ignored.

    Raises:
        InputError: The suite has no such problem.
        HarnessError: The reply could not be judged. veRL has no way to leave a sample out.

    Example:
        compute_score("builtin", reply, "popcount", {"task": "optimize-area"})
    """
    task = (extra_info or {}).get("task")
    future = _submit([solution_str], ground_truth, task, data_source, options=options)
    return _required(*future.result())


async def compute_score_async(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    **options: Any,
) -> float:
    """`compute_score` for asyncio. It needs no thread for each call, so more calls can join."""
    task = (extra_info or {}).get("task")
    future = _submit([solution_str], ground_truth, task, data_source, options=options)
    return _required(*await asyncio.wrap_future(future))


def _submit(
    replies: Sequence[Reply],
    task_id: str,
    task: str | None,
    suite: str | None,
    *,
    options: Mapping[str, Any],
) -> Future[list[Grade]]:
    if not isinstance(task, str | None):
        raise InputError(f"The task is {task!r}. Give its name, such as 'generate', or None.")
    chosen = {name: options[name] for name in _OPTIONS if name in options}
    # Only these tasks' rewards depend on a synthesis.
    measured = task is None or task.startswith(("design-", "optimize-"))
    return submit(task_id, replies, suite or "builtin", task, measured, **chosen)


def _required(result: Grade) -> float:
    if result.reward is None:
        raise HarnessError(f"A reply to {result.task_id} could not be judged: {result.message}")
    return result.reward
