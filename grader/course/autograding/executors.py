"""Runs marking jobs on an executor: this process, local workers, or anything else that is one."""

import multiprocessing
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from exercises.refusal import Refusal
from grader.marking.job import Job, MarkedAnswer, failed, run_jobs, start_worker
from grader.sandbox.runner import why_no_sandbox

T = TypeVar("T")

MAX_BUNDLE = 10
"""Jobs sent to a worker together: enough to hide the cost of sending, few enough to share out."""
MAX_IN_FLIGHT = 16
"""Chunks of a class that are with the workers, and so in our memory, at the most."""


class Inline(Executor):
    """Runs each call at once, which for a few jobs beats starting workers."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class LocalWorkers(Executor):
    """Processes that share nothing with this one, and are replaced if one of them dies."""

    def __init__(self, count: int, *, warm: bool, niceness: int = 0) -> None:
        self._count, self._setup = count, (warm, niceness)
        self._lock = threading.Lock()
        self._pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(self._count, context, start_worker, self._setup)
        for _ in range(self._count):  # a pool starts a process only for work that waits
            pool.submit(int)
        return pool

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        with self._lock:
            try:
                return self._pool.submit(fn, *args, **kwargs)
            except BrokenExecutor:
                self._pool.shutdown()
                self._pool = self._start()
                return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def outcome(future: Future[T]) -> T:
    """The result of a call that is not worth trying again."""
    try:
        return future.result()
    except BrokenExecutor as error:
        raise Refusal("A worker process died. Check the free memory, and try again.") from error


@dataclass(frozen=True)
class Bundle:
    """Jobs that are with a worker."""

    jobs: Sequence[Job]
    future: Future[list[MarkedAnswer]]


class JobRunner:
    """An executor with `count` workers. Use it in a `with`, which shuts the executor down.

    A `vetted` executor sees to it by itself that its workers have a sandbox.
    """

    def __init__(
        self,
        executor: Executor | None = None,
        count: int = 1,
        *,
        confined: bool = True,
        vetted: bool = False,
    ) -> None:
        self.executor = executor or Inline()
        self.count = count
        self.confined = confined
        self._may_run_code = vetted or not confined

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown(cancel_futures=True)

    def check_sandbox(self) -> None:
        """Refuse code that the workers could not confine."""
        if self._may_run_code:
            return
        if reason := outcome(self.executor.submit(why_no_sandbox)):
            raise Refusal(
                f"Students' code cannot be confined on this machine: {reason}. Grade it on Linux, "
                "in WSL2 or in a container, or pass --no-sandbox to run it with your own rights."
            )
        self._may_run_code = True

    def start(self, jobs: Sequence[Job]) -> list[Bundle]:
        """Hand jobs to the workers."""
        if any(job.files for job in jobs):
            self.check_sandbox()
        size = max(1, min(MAX_BUNDLE, len(jobs) // (4 * self.count)))
        return [self._send(jobs[at : at + size]) for at in range(0, len(jobs), size)]

    def collect(self, bundles: Sequence[Bundle]) -> list[MarkedAnswer]:
        """Wait for the marks. The jobs of a lost worker are tried again, one by one."""
        done = []
        for bundle in bundles:
            try:
                done += bundle.future.result()
            except Exception:  # each kind of executor has its own way to say so
                done += [mark for job in bundle.jobs for mark in self._retry(job)]
        return done

    def _retry(self, job: Job) -> list[MarkedAnswer]:
        try:
            return self._send([job]).future.result()
        except Refusal:  # no worker is left, which is no fault of this job's
            raise
        except Exception as error:
            return failed(job, error)

    def _send(self, jobs: Sequence[Job]) -> Bundle:
        return Bundle(jobs, self.executor.submit(run_jobs, jobs, self.confined))


def local_runner(count: int, *, code: bool, confined: bool) -> JobRunner:
    """Start `count` workers now, so that they are ready when the first jobs are."""
    return JobRunner(LocalWorkers(count, warm=code and confined), count, confined=confined)
