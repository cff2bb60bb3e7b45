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
"""How often we look for attempts that we failed on, or that another program left unmarked."""
MAX_FAILURES = 5
"""After so many, an attempt waits for a restart or a regrade."""

Files = Mapping[str, bytes]


@dataclass
class TestRun:
    """A run of code that is no attempt. Each student's latest is kept, in memory only."""

    place: str
    """What it was run for."""
    text: str
    marks: Sequence[PartMark] | None = None
    """None while it waits."""


class BackgroundMarker:
    """Use it in a `with`. It runs one job of a student at a time, on any executor's workers."""

    def __init__(self, runner: JobRunner, limits: Limits) -> None:
        self.runner, self._limits = runner, limits
        self.no_sandbox: str | None = None
        """Why code is refused, if it is."""
        try:
            runner.check_sandbox()
        except Refusal as refusal:
            self.no_sandbox = str(refusal)
        self._turns = FairQueue(runner.count)
        self._trials: dict[int | None, TestRun] = {}
        self._failures: Counter[int] = Counter()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._turns.close()

    def require_sandbox(self) -> None:
        """Refuse code where it cannot be run safely."""
        if self.no_sandbox:
            raise Refusal(_("This server cannot run code safely, so it takes none for now."))

    def resume(self, course: Course) -> None:
        """Take up every unmarked attempt now, and go on looking for more."""
        self._take_up(course)
        threading.Thread(target=self._sweep, args=[course], daemon=True).start()

    def mark(self, course: Course, student: int) -> None:
        """Queue a student's unmarked attempts."""
        self._take_up(course, db.attempts.c.student_pk == student)

    def check(self, student: int, place: str, asked: Sequence[CodeItem], files: Files) -> None:
        """Queue a free check on the public cases."""
        self._try(student, place, asked, files, lambda _marks: None, public_only=True)

    def practise(self, learner: Learner, place: str, exercise: Exercise, files: Files) -> None:
        """Queue a practice answer."""
        parts = [part for part in exercise.problem.parts if isinstance(part, Code)]
        keep = partial(record, learner, exercise, {parts[0].id: editable(files)})
        self._try(
            learner.student, place, list(map(CodeItem, parts)), files, keep, public_only=False
        )

    def trial(self, student: int | None, place: str) -> TestRun | None:
        """A student's latest trial, if it was for this place."""
        trial = self._trials.get(student)
        return trial if trial and trial.place == place else None

    def drop_trial(self, student: int | None) -> None:
        """Forget a student's trial, which newer work has made stale."""
        self._trials.pop(student, None)

    def is_trying(self, student: int | None) -> bool:
        """Whether a trial of the student's has yet to finish."""
        return (trial := self._trials.get(student)) is not None and trial.marks is None

    def _try(
        self,
        student: int | None,
        place: str,
        asked: Sequence[CodeItem],
        files: Files,
        keep: Callable[[Sequence[PartMark]], None],
        *,
        public_only: bool,
    ) -> None:
        self.require_sandbox()
        trial = self._trials[student] = TestRun(place, editable(files))

        def chore() -> None:
            note = _("We could not run this code. It has cost you nothing: try again.")
            marks = [PartMark(one.part.id, "error", note=note) for one in asked]
            try:
                run = partial(mark_code, confined=self.runner.confined, public_only=public_only)
                marks = self.runner.submit(run, asked, files, self._limits).result()
                keep(marks)
            finally:
                trial.marks = marks

        self._turns.add(student, "trial", chore)

    def _take_up(self, course: Course, *conditions: ColumnElement[bool]) -> None:
        own = db.attempts.c
        query = select(own.pk, own.student_pk).join(db.answers).where(UNMARKED, *conditions)
        with course.reading() as connection:
            found = connection.execute(query.distinct().order_by(own.pk)).all()
        for attempt, student in found:
            if self._failures[attempt] < MAX_FAILURES:
                self._turns.add(student, attempt, partial(self._mark, course, attempt))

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
            # Whoever stored a fresher attempt is probably marking it.
            stale = db.attempts.c.received_at < now() - timedelta(seconds=SWEEP_SECONDS)
            try:
                self._take_up(course, stale)
            except Refusal as refusal:
                _log.warning("%s", refusal)


def editable(files: Files) -> str:
    """Code as an editor can hold it: the text of a lone file, or nothing. Refuses a damaged one."""
    sources = read_program(files).files
    return sources[0].text if len(sources) == 1 else ""
