"""Sends the LMS each grade that differs from what it was last sent.

Grades are derived afresh every time, so a regrade, an override, a restart and an outage need no
code of their own.
"""

import logging
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from sqlalchemy import Connection, select
from sqlalchemy.exc import IntegrityError

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course
from grader.course.lti.cells import UNKNOWN, Cell, load_cells, sets_with_columns
from grader.course.lti.lms_courses import LmsCourse, confirmed_courses, update_lms_course
from grader.course.lti.platforms import Registered, tool_key
from grader.course.lti.reading import ensure_column, read_lms_course
from grader.course.problem_sets.cache import ProblemSetCache
from grader.course.problem_sets.loading import ProblemSet
from grader.lti.services import Services
from grader.lti.transport import PlatformError

PAUSE_SECONDS = 3
CPU_SHARE = 0.02
"""The most of one core that sweeps take, so a large class is swept less often."""
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 5, 900
READ_EVERY, REREAD_AFTER = timedelta(minutes=15), timedelta(minutes=2)

_log = logging.getLogger(__name__)


@dataclass
class Tally:
    enrolled: int = 0
    sent: int = 0


class Sweeper:
    """As a context manager, it sweeps again and again in a thread of its own."""

    def __init__(self, course: Course) -> None:
        self._course, self._cache = course, ProblemSetCache(course)
        self._services: dict[Registered, Services] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lti", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(timeout=2)  # a request that is cut short is sent again at the next start

    def sync(self, only: ProblemSet | None = None, *, resend: bool = False) -> Tally:
        """Read and send now, whatever the back-off. A set that is named gets a column."""
        tally, set_id = Tally(), only.id if only else None
        for lms_course in confirmed_courses(self._course):
            services, sets = self._services_of(lms_course), self._cache.sets().loaded
            tally.enrolled += read_lms_course(self._course, lms_course, services, sets)
            if only:
                ensure_column(self._course, lms_course, services, only)
            if resend:
                self._forget(lms_course, set_id)
            if self._send_all(lms_course, tally, set_id, is_patient=False):
                time.sleep(1)  # Moodle takes only one score a second for each cell
                self._send_all(lms_course, tally, set_id, is_patient=False)
        return tally

    def sweep(self) -> None:
        """Do whatever is due."""
        for lms_course in confirmed_courses(self._course):
            if _is_waiting(lms_course.retry_at):
                continue
            pause = REREAD_AFTER if lms_course.read_error else READ_EVERY
            if not _is_waiting(lms_course.read_at and lms_course.read_at + pause):
                services, sets = self._services_of(lms_course), self._cache.sets().loaded
                read_lms_course(self._course, lms_course, services, sets)
            self._send_all(lms_course, Tally(), None, is_patient=True)

    def _run(self) -> None:
        pause: float = PAUSE_SECONDS
        while not self._stop.wait(pause):
            started = time.thread_time()
            try:
                self.sweep()
                pause = max(PAUSE_SECONDS, (time.thread_time() - started) / CPU_SHARE)
            except IntegrityError:  # a student or an LMS was removed in the middle of it
                continue
            except Exception as error:  # the next sweep starts afresh, so none may be the last
                _log.error("LTI: %s", error, exc_info=not isinstance(error, Refusal))
                pause = min(2 * pause, 60)

    def _services_of(self, lms_course: LmsCourse) -> Services:
        platform = lms_course.platform
        if platform not in self._services:
            self._services[platform] = Services(platform, tool_key(self._course))
        return self._services[platform]

    def _send_all(
        self, lms_course: LmsCourse, tally: Tally, only: str | None, *, is_patient: bool
    ) -> bool:
        """Returns whether the LMS found a score too close in time to its own."""
        had_conflict, failures = False, lms_course.failures
        for set_id in sets_with_columns(self._course, lms_course):
            problem_set = self._cache.sets().loaded.get(set_id)
            if problem_set is None or only not in (None, set_id):
                continue
            cells = load_cells(self._course, lms_course, problem_set)
            due = [cell for cell in cells if cell.user_pk and cell.differs]
            # Those that failed go last, lest one score that the LMS chokes on block all the rest.
            for cell in sorted(due, key=lambda cell: cell.failures):
                if self._stop.is_set() or (is_patient and _is_waiting(cell.retry_at)):
                    continue
                error = self._send(lms_course, cell, failures)
                if error and error.is_outage:
                    return False
                failures = 0
                tally.sent += error is None
                had_conflict |= bool(error and error.status == 409)
        return had_conflict

    def _send(self, lms_course: LmsCourse, cell: Cell, outages: int) -> PlatformError | None:
        services = self._services_of(lms_course)
        with self._course.writing() as connection:
            _store(connection, cell, sent=UNKNOWN)
        error, sent = None, cell.wanted
        try:
            services.send(cell.url, cell.subject, cell.score, cell.as_of)
        except PlatformError as failure:
            error = failure
        was_refused = error and error.status and error.status < 500
        with self._course.writing() as connection:
            held = sent if error is None else cell.sent if was_refused else UNKNOWN
            _store(connection, cell, sent=held, **_back_off(cell.failures, error))
            outage = error if error and error.is_outage else None
            update_lms_course(connection, lms_course.pk, **_back_off(outages, outage))
        return error

    def _forget(self, lms_course: LmsCourse, set_id: str | None) -> None:
        columns = select(db.lti_columns.c.pk).filter_by(course_pk=lms_course.pk)
        if set_id:
            columns = columns.filter_by(set_id=set_id)
        own = db.lti_scores.c
        change = db.lti_scores.update().where(own.column_pk.in_(columns), own.sent.is_not(None))
        with self._course.writing() as connection:
            connection.execute(change.values(sent=UNKNOWN))


def hasten(course: Course) -> None:
    """Have the next sweep read the LMS, and try at once whatever has failed."""
    with course.writing() as connection:
        connection.execute(db.lti_courses.update().values(read_at=None, retry_at=None))
        failed = db.lti_scores.update().where(db.lti_scores.c.retry_at.is_not(None))
        connection.execute(failed.values(retry_at=now()))


def _store(connection: Connection, cell: Cell, **values: object) -> None:
    table, which = db.lti_scores, {"column_pk": cell.column_pk, "user_pk": cell.user_pk}
    if not connection.execute(table.update().filter_by(**which).values(values)).rowcount:
        connection.execute(table.insert().values(**which, **values))


def _back_off(failures: int, error: PlatformError | None) -> dict[str, object]:
    """The columns that say when to try again: twice as late after each failure in a row."""
    if error is None:
        return {"failures": 0, "retry_at": None, "error": None}
    seconds = min(FIRST_RETRY_SECONDS * 2 ** min(failures, 20), LAST_RETRY_SECONDS)
    retry_at = now() + timedelta(seconds=max(seconds, error.retry_after))
    return {"failures": failures + 1, "retry_at": retry_at, "error": str(error)}


def _is_waiting(until: datetime | None) -> bool:
    return until is not None and now() < until
