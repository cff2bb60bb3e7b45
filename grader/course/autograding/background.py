"""Marks code in the background, for a server: graded attempts, free checks and practice.

The database is the only record of what is left to mark, so a restart loses nothing. Two servers,
or a server and a batch, may mark the same answer; only the first mark is stored.
"""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Self

from sqlalchemy import ColumnElement, select

from db import models as db
from exercises.parts import Code
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.autograding.executors import JobRunner
from grader.course.autograding.fair_queue import FairQueue
from grader.course.autograding.jobs import UNMARKED, mark_pending
from grader.course.course import Course
from grader.course.people.teams import sent_by
from grader.course.practice.store import Learner, record
from grader.course.practice.topics import Exercise
from grader.marking.code.marker import CodeItem, mark_code
from grader.marking.marks import PartMark
from grader.sandbox.limits import Limits
from grader.sandbox.program import read_program
from grader.translation import translator

_ = translator("web")
_log = logging.getLogger(__name__)

SWEEP_SECONDS = 30
"""How often to look for attempts that failed to be marked, or that another process left."""
MAX_FAILURES = 5
"""After this many failures to mark it, an attempt waits for a restart or a regrade."""

Files = Mapping[str, bytes]


@dataclass
class TestRun:
    """A free check or a practice run. It spends no attempt, and is kept in memory only."""

    place: str
    """The set or practice problem that it was run for."""
    text: str
    version: str = ""
    """The key of the draft's version that a free check ran."""
    marks: Sequence[PartMark] | None = None
    """None until the run finishes."""


class BackgroundMarker:
    """A context manager that marks on the runner's workers, one job per student at a time."""

    def __init__(self, runner: JobRunner, limits: Limits) -> None:
        self.runner, self._limits = runner, limits
        self.no_sandbox: str | None = None
        """Why the sandbox is unavailable, or None if it works."""
        try:
            runner.check_sandbox()
        except Refusal as refusal:
            self.no_sandbox = str(refusal)
        self._queue = FairQueue(runner.count)
        self._test_runs: dict[int | None, TestRun] = {}
        self._failures: Counter[int] = Counter()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._queue.close()

    def require_sandbox(self) -> None:
        if self.no_sandbox:
            raise Refusal(_("This server cannot run code safely, so it takes none for now."))

    def resume(self, course: Course) -> None:
        """Queue every unmarked attempt, and start a thread that keeps looking for more."""
        self._queue_unmarked(course)
        threading.Thread(target=self._sweep, args=[course], daemon=True).start()

    def mark(self, course: Course, student: int) -> None:
        """Queue a student's unmarked attempts."""
        self._queue_unmarked(course, sent_by([student]))

    def check(
        self, student: int, place: str, version: str, asked: Sequence[CodeItem], files: Files
    ) -> None:
        """Queue a free check on the public cases."""
        trial = TestRun(place, editable(files), version)
        self._queue_test_run(student, trial, asked, files, lambda _marks: None, public_only=True)

    def practise(self, learner: Learner, place: str, exercise: Exercise, files: Files) -> None:
        parts = [part for part in exercise.problem.parts if isinstance(part, Code)]
        trial = TestRun(place, editable(files))
        keep = partial(record, learner, exercise, {parts[0].id: trial.text})
        self._queue_test_run(
            learner.student, trial, list(map(CodeItem, parts)), files, keep, public_only=False
        )

    def trial(self, student: int | None, place: str) -> TestRun | None:
        """The student's latest test run, if it was for this `place`."""
        trial = self._test_runs.get(student)
        return trial if trial and trial.place == place else None

    def drop_trial(self, student: int | None) -> None:
        """Forget the student's test run, once newer work has made it stale."""
        self._test_runs.pop(student, None)

    def is_trying(self, student: int | None) -> bool:
        """Whether the student's test run has yet to finish."""
        return (trial := self._test_runs.get(student)) is not None and trial.marks is None

    def _queue_test_run(
        self,
        student: int | None,
        trial: TestRun,
        asked: Sequence[CodeItem],
        files: Files,
        keep: Callable[[Sequence[PartMark]], None],
        *,
        public_only: bool,
    ) -> None:
        self.require_sandbox()
        self._test_runs[student] = trial

        def work() -> None:
            note = _("We could not run this code. It has cost you nothing: try again.")
            marks = [PartMark(one.part.id, "error", note=note) for one in asked]
            try:
                run = partial(mark_code, confined=self.runner.confined, public_only=public_only)
                marks = self.runner.call(run, asked, files, self._limits)
                keep(marks)
            finally:
                trial.marks = marks

        self._queue.add(student, "trial", work)

    def _queue_unmarked(self, course: Course, *conditions: ColumnElement[bool]) -> None:
        own = db.attempts.c
        query = select(own.pk, own.student_pk).join(db.answers).where(UNMARKED, *conditions)
        with course.reading() as connection:
            found = connection.execute(query.distinct().order_by(own.pk)).all()
        for attempt, student in found:
            if self._failures[attempt] < MAX_FAILURES:
                self._queue.add(student, attempt, partial(self._mark, course, attempt))

    def _mark(self, course: Course, attempt: int) -> None:
        try:
            marks = list(mark_pending(course, [attempt], self.runner))
            faults = [
                mark.reason or "the sandbox failed" for mark in marks if mark.state == "error"
            ]
        except Refusal as refusal:
            faults = [str(refusal)]
        if faults and not self._closing.is_set():
            self._failures[attempt] += 1
            _log.warning("An attempt is stored but could not be marked: %s", faults[0])

    def _sweep(self, course: Course) -> None:
        while not self._closing.wait(SWEEP_SECONDS):
            # A newer attempt is probably being marked by the process that stored it.
            stale = db.attempts.c.received_at < now() - timedelta(seconds=SWEEP_SECONDS)
            try:
                self._queue_unmarked(course, stale)
            except Refusal as refusal:
                _log.warning("%s", refusal)


def editable(files: Files) -> str:
    """The text for the site's editor; empty unless there is one file. Refuses a damaged file."""
    sources = read_program(files).files
    return sources[0].text if len(sources) == 1 else ""
