"""Runs marking jobs in this process, on local workers or on any other `Executor`."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from exercises.refusal import Refusal
from grader.batching import chunks
from grader.course.autograding.local_workers import LocalWorkers
from grader.marking.job import Job, MarkedAnswer, failed, run_jobs
from grader.sandbox.runner import how_to_confine, why_no_sandbox

T = TypeVar("T")

MAX_BUNDLE = 10
"""Jobs sent to a worker together: enough to hide the cost of sending, few enough to share out."""
MAX_IN_FLIGHT = 16
"""The most chunks of students that are being marked, and so held in memory, at once."""

StartedJobs = list[tuple[Sequence[Job], Future[list[MarkedAnswer]]]]


def outcome(future: Future[T]) -> T:
    """The future's result, with no retry: a dead worker becomes a refusal."""
    try:
        return future.result()
    except BrokenExecutor as error:
        raise Refusal("A worker process died. Check the free memory, and try again.") from error


class JobRunner:
    """A context manager that runs jobs on an executor's `count` workers, or else in this process.

    Leaving it shuts the executor down. A `vetted` executor checks its workers' sandboxes itself.
    """

    def __init__(
        self,
        executor: Executor | None = None,
        count: int = 1,
        *,
        confined: bool = True,
        vetted: bool = False,
    ) -> None:
        self._executor = executor
        self.count = count
        self.confined = confined
        self._may_run_code = vetted or not confined

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        """Call a function on a worker, or at once if there are none."""
        if self._executor:
            return self._executor.submit(function, *args)
        future: Future[T] = Future()
        future.set_result(function(*args))
        return future

    def call(self, function: Callable[..., T], *args: Any) -> T:
        """Call a function on a worker and wait for it, trying once more if the worker is killed."""
        try:
            return self.submit(function, *args).result()
        except BrokenExecutor:
            return outcome(self.submit(function, *args))

    def check_sandbox(self) -> None:
        """Raise a refusal if the workers have no sandbox."""
        if self._may_run_code:
            return
        if reason := self.call(why_no_sandbox):
            raise Refusal(
                f"Students' code cannot be confined on this machine: {reason}. {how_to_confine()}\n"
                "As a last resort, --no-sandbox runs it with your own rights."
            )
        self._may_run_code = True

    def start(self, jobs: Sequence[Job]) -> StartedJobs:
        if any(job.files for job in jobs):
            self.check_sandbox()
        size = max(1, min(MAX_BUNDLE, len(jobs) // (4 * self.count)))
        return [(bundle, self._send(bundle)) for bundle in chunks(jobs, size)]

    def collect(self, started: StartedJobs) -> list[MarkedAnswer]:
        """Wait for the marks. The jobs of a lost worker are tried again, one by one."""
        done = []
        for jobs, future in started:
            try:
                done += future.result()
            except Exception:  # each executor has its own exception for a lost worker
                done += [mark for job in jobs for mark in self._retry(job)]
        return done

    def _retry(self, job: Job) -> list[MarkedAnswer]:
        try:
            return self._send([job]).result()
        except Refusal:  # no worker is left, which is no fault of this job's
            raise
        except Exception as error:
            return failed(job, error)

    def _send(self, jobs: Sequence[Job]) -> Future[list[MarkedAnswer]]:
        return self.submit(run_jobs, jobs, self.confined)


class _OneAtATime(ThreadPoolExecutor):
    """Passes calls on to a runner, each only once the one before has ended."""

    def __init__(self, runner: JobRunner) -> None:
        super().__init__(1)
        self._runner = runner

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(self._runner.call, fn, *args)


def one_worker_of(runner: JobRunner) -> JobRunner:
    """A runner for a batch on a site's workers. It leaves all but one of them to the students."""
    return JobRunner(_OneAtATime(runner), confined=runner.confined, vetted=runner._may_run_code)


def local_runner(count: int, *, code: bool, confined: bool) -> JobRunner:
    """Start `count` workers now, so that they are ready when the first jobs are."""
    return JobRunner(LocalWorkers(count, warm=code and confined), count, confined=confined)


def site_runner(jobs: int | None, *, confined: bool) -> JobRunner:
    """Workers for a site: by default at least two, so that one student cannot occupy them all."""
    count = jobs or max(2, min(os.cpu_count() or 1, 8))
    return JobRunner(LocalWorkers(count, warm=confined, for_a_site=True), count, confined=confined)
