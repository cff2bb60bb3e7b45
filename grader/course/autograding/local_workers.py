"""Worker processes on this machine. This module imports little, so that they can start early."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.context import BaseContext
from multiprocessing.queues import SimpleQueue
from typing import Any, TypeVar

from exercises.refusal import Refusal

T = TypeVar("T")

SITE_NICENESS = 10
WINDOWS_WORKERS = 61
"""The most processes that a pool can wait for there."""


class LocalWorkers(Executor):
    """A pool of spawned processes, which is restarted if one of them dies.

    With `for_a_site` they run at a lower priority than the pages, and are killed mid-job on
    shutdown: an endless loop is not worth waiting for, and the answer is marked at the next start.
    """

    def __init__(self, count: int, *, warm: bool, for_a_site: bool = False) -> None:
        self._count = min(count, WINDOWS_WORKERS) if sys.platform == "win32" else count
        self._warm, self._for_a_site, self._stopped = warm, for_a_site, False
        self._lock = threading.Lock()
        self._pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        niceness = SITE_NICENESS if self._for_a_site else 0
        cores = _a_core_each(context, self._count) if self._warm and not self._for_a_site else None
        pool = ProcessPoolExecutor(
            self._count, context, _start_worker, (self._warm, niceness, cores)
        )
        for _ in range(self._count):  # a pool starts its processes only when work is queued
            pool.submit(int)
        return pool

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._stopped:
            raise Refusal("The workers are stopping.")
        with self._lock:
            try:
                return self._pool.submit(fn, *args, **kwargs)
            except BrokenExecutor:
                self._pool.shutdown()
                self._pool = self._start()
                return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._stopped = True
        if self._for_a_site:
            for worker in multiprocessing.active_children():  # a site has no other children
                worker.kill()
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _a_core_each(context: BaseContext, count: int) -> "SimpleQueue[int] | None":
    """The cores for workers to take, if there is exactly one for each.

    A worker and its sandbox take turns, and go a tenth faster on one core than across two.
    """
    if sys.platform != "linux" or len(available := os.sched_getaffinity(0)) != count:
        return None
    cores: SimpleQueue[int] = context.SimpleQueue()
    for core in available:
        cores.put(core)
    return cores


def _start_worker(warm: bool, niceness: int, cores: "SimpleQueue[int] | None") -> None:
    """Prepare a worker process, which exits with its parent even if the parent is killed."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(20_000)  # marking leaves little garbage in cycles, and imports leave none
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    if niceness and hasattr(os, "nice"):  # Windows has none
        os.nice(niceness)
    if cores:
        with suppress(OSError):  # some containers forbid it
            os.sched_setaffinity(0, {cores.get()})
    if warm:  # first, so that the sandbox gets ready during the slow import below
        from grader.sandbox.runner import warm_sandbox

        warm_sandbox()
    importlib.import_module("grader.marking.job")
    gc.freeze()  # imported objects live for good, so the garbage collector can skip them
