"""Joins the calls that arrive together, since starting a simulation is much of its cost."""

import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from pytest_hwgen.system import process

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
R = TypeVar("R")

_QUIET_S = 0.01
_MOST_WAITS = 10


class Batcher(Generic[K, T, R]):
    """Runs `work(key, items)` once for all the items that are submitted together under one key.

    A batch is open until it has a core to run on, and nothing has joined it for a moment.
    """

    def __init__(self, work: Callable[[K, list[T]], list[R]]) -> None:
        self._work = work
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def submit(self, key: K, items: Sequence[T]) -> Future[list[R]]:
        future: Future[list[R]] = Future()
        future.set_running_or_notify_cancel()  # others share the work, so it can't be cancelled
        with self._lock:
            calls = self._open.setdefault(key, [])
            calls.append((items, future))
            if len(calls) == 1:
                # Python waits for an executor's threads at exit, and Ctrl-C must not wait.
                threading.Thread(target=self._run, args=[key], daemon=True).start()
        return future

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[K, list[tuple[Sequence[T], Future[list[R]]]]] = {}
        self._cores = threading.Semaphore(process.usable_cores() + 1)  # one may be waiting

    def _run(self, key: K) -> None:
        with self._cores:
            calls = self._open[key]
            for _ in range(_MOST_WAITS):
                before = len(calls)
                time.sleep(_QUIET_S)
                if len(calls) == before:
                    break
            with self._lock:
                del self._open[key]
            try:
                results = iter(self._work(key, [item for items, _ in calls for item in items]))
                shares = [[next(results) for _ in items] for items, _ in calls]
            except BaseException as error:
                for _, future in calls:
                    future.set_exception(error)
            else:
                for (_, future), share in zip(calls, shares, strict=True):
                    future.set_result(share)
