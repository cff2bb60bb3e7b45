"""What has reached the LMS, what is waiting, and why."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from db import models as db
from exercises.text import Text
from grader.course.course import Course
from grader.course.lti.accounts import Account, Matcher, load_accounts
from grader.course.lti.cells import Cell, load_cells, sets_with_columns
from grader.course.lti.lms_courses import LmsCourse, load_lms_courses
from grader.course.lti.matching import explain
from grader.course.lti.platforms import Registered, load_platforms
from grader.course.people.roster import EnrolledStudent, load_students
from grader.course.people.staff import load_staff
from grader.course.problem_sets.loading import ProblemSet
from grader.translation import translator

_ = translator("lti")

Reason = Literal["failed", "queued", "provisional", "withheld", "no-account"]


@dataclass(frozen=True)
class Waiting:
    student: EnrolledStudent
    reason: Reason
    error: str | None = None
    retry_at: datetime | None = None

    @property
    def why(self) -> Text:
        return {
            "failed": _("The LMS did not take it. It will be sent again."),
            "queued": _("About to be sent."),
            "provisional": _("The grade is provisional."),
            "withheld": _("The marks are withheld from the student."),
            "no-account": _("The student has no matched account in the LMS's course."),
        }[self.reason]


@dataclass(frozen=True)
class SetStatus:
    id: str
    sent: int = 0
    waiting: tuple[Waiting, ...] = ()
    fault: Literal["no-column", "no-file"] | None = None

    @property
    def why(self) -> Text:
        if self.fault == "no-file":
            return _("The set's file is missing or cannot be read, so nothing is sent.")
        return _("It has no activity or column in the LMS, so nothing is sent.")

    @property
    def by_reason(self) -> list[list[Waiting]]:
        groups: dict[object, list[Waiting]] = {}
        for each in self.waiting:
            groups.setdefault((each.reason, each.error), []).append(each)
        return list(groups.values())


@dataclass(frozen=True)
class AccountStatus:
    account: Account
    matched_to: str | None
    """A student's id, or the email of a member of staff."""
    candidates: tuple[str, ...]

    @property
    def why(self) -> Text | None:
        return explain(self.account.doubt) if self.account.doubt else None


@dataclass(frozen=True)
class PlatformStatus:
    platform: Registered
    course: LmsCourse | None
    unconfirmed: list[LmsCourse]
    accounts: list[AccountStatus]
    sets: list[SetStatus]

    @property
    def doubtful(self) -> list[AccountStatus]:
        return [each for each in self.accounts if each.account.doubt]

    @property
    def students(self) -> int:
        return sum(bool(each.account.student_pk) for each in self.accounts)

    @property
    def groups(self) -> dict[str, int]:
        """How many students each of Moodle's groups has, of those who have launched."""
        people = (each.account.person for each in self.accounts if each.account.student_pk)
        return dict(Counter(group for person in people for group in person.groups or ()))

    @property
    def has_failed(self) -> bool:
        refused = any(each.reason == "failed" for own in self.sets for each in own.waiting)
        return refused or bool(self.course and self.course.read_error)


def lti_status(course: Course, sets: Mapping[str, ProblemSet]) -> list[PlatformStatus]:
    with course.reading() as connection:
        platforms, lms_courses = load_platforms(connection), load_lms_courses(connection)
    found = []
    for platform in platforms:
        own = [each for each in lms_courses if each.platform.pk == platform.pk]
        confirmed = next((each for each in own if each.confirmed), None)
        found.append(
            PlatformStatus(
                platform,
                confirmed,
                [each for each in own if not each.confirmed],
                _accounts(course, platform),
                _sets(course, confirmed, sets) if confirmed else [],
            )
        )
    return found


def _accounts(course: Course, platform: Registered) -> list[AccountStatus]:
    with course.reading() as connection:
        matcher = Matcher(course, connection, platform.pk)
        names: dict[int | None, str] = {each.pk: each.id for each in load_students(connection)}
        names |= {-each.pk: each.email for each in load_staff(connection)}
        return [
            AccountStatus(
                account,
                names.get(account.user_key),
                tuple(s.id for s in matcher.candidates(account.person)) if account.doubt else (),
            )
            for account in load_accounts(connection, db.lti_users.c.platform_pk == platform.pk)
        ]


def _sets(course: Course, lms_course: LmsCourse, sets: Mapping[str, ProblemSet]) -> list[SetStatus]:
    linked, found = sets_with_columns(course, lms_course), []
    for id in sorted({*sets, *linked}):
        if id not in sets or id not in linked:
            found.append(SetStatus(id, fault="no-column" if id in sets else "no-file"))
            continue
        cells = list(load_cells(course, lms_course, sets[id]))
        waiting = {each.student: each for each in filter(None, map(_waiting, cells))}
        graded = {cell.student for cell in cells if cell.score.points is not None}
        found.append(SetStatus(id, len(graded - waiting.keys()), tuple(waiting.values())))
    return found


def _waiting(cell: Cell) -> Waiting | None:
    if cell.differs and not cell.user_pk:
        return Waiting(cell.student, "no-account")
    if cell.differs and cell.error:
        return Waiting(cell.student, "failed", cell.error, cell.retry_at)
    if cell.hold or cell.differs:
        return Waiting(cell.student, cell.hold or "queued")
    return None
