"""Keeps several cores busy with work that is done in child processes."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_SHARE = 8  # simulating so many typical designs costs what starting another simulation does


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(work: Callable[[Sequence[T]], list[R]], items: Sequence[T], cores: int) -> list[R]:
    """`work(items)`, as the results of working on shares of them at the same time."""
    count = min(cores, math.ceil(len(items) / _SHARE))
    if count < 2:
        return work(items)

    def fulfil(future: Future[list[R]], share: Sequence[T]) -> None:
        try:
            future.set_result(work(share))
        except BaseException as error:
            future.set_exception(error)

    futures: list[Future[list[R]]] = [Future() for _ in range(count)]
    for n, future in enumerate(futures):
        share = items[len(items) * n // count : len(items) * (n + 1) // count]
        # Python waits for an executor's threads at exit, and Ctrl-C must not wait.
        threading.Thread(target=fulfil, args=(future, share), daemon=True).start()
    return [result for future in futures for result in future.result()]
