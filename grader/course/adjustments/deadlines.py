"""Giving students more time, and releasing a set's solutions."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from exercises.text import plain
from grader.course.adjustments.overrides import remark
from grader.course.course import Course, decision
from grader.course.grades.gradebook import class_grades
from grader.course.grades.late_penalty import credit_now
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import FOR_THE_TEAM, load_teams
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import every_policy, policy_for, section_policy
from grader.course.problem_sets.set_files import MOST_MINUTES
from grader.translation import staff_translator

_ = staff_translator("staff")


def extend(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    until: datetime | None,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> None:
    """Move students' due time, even for work already sent. None withdraws their extensions.

    A student's team mates get the same decision, without its private reason.
    """
    rows = extension_rows(course, problem_set, students, until, reason=reason, author=author)
    with course.writing() as connection:
        store_extensions(connection, problem_set, rows)


def extension_rows(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    until: datetime | None,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> dict[int, dict[str, object]]:
    """The row that `extend` would store for each student's key, or a refusal."""
    rows, decided = {}, decision(remark(reason), author)
    for student in students:
        whose = _(" for section {section}", section=student.section) if student.section else ""
        if (due := section_policy(student.section, problem_set).due) is None:
            raise Refusal(
                _(
                    "The set {set} has no `due` time{whose}, so nothing can be late.",
                    set=problem_set.id,
                    whose=whose,
                )
            )
        if until and until < due:
            raise Refusal(
                _(
                    "The set {set} is due{whose} on {time}, which is later than that. Give a "
                    "later time, or withdraw the extension.",
                    set=problem_set.id,
                    whose=whose,
                    time=course.clock(due),
                )
            )
        if not (until or policy_for(student, problem_set).extended):
            raise Refusal(_("There is no extension to withdraw for {id}.", id=student.id))
        row = {"student_pk": student.pk, "set_id": problem_set.id, "until": until or due}
        rows[student.pk] = row | {"withdrawn": until is None} | decided
    return rows


def store_extensions(
    connection: Connection, problem_set: ProblemSet, rows: Mapping[int, dict[str, object]]
) -> None:
    """Store the rows of `extension_rows`, and a copy for each team mate."""
    teams = load_teams(connection, problem_set.id, set(rows))
    shared = {
        mate.pk: row | {"student_pk": mate.pk, "reason": FOR_THE_TEAM}
        for key, row in rows.items()
        if key in teams
        for mate in teams[key].members
        if mate.pk not in rows
    }
    insert_rows(connection, db.extensions, [*rows.values(), *shared.values()])


def give_minutes(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    minutes: float,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> None:
    """Set students' extra time on a timed set, in place of any that they had. 0 withdraws it."""
    check_minutes(problem_set, students, minutes)
    given = {"set_id": problem_set.id, "minutes": minutes, **decision(remark(reason), author)}
    with course.writing() as connection:
        insert_rows(connection, db.extra_time, [given | {"student_pk": s.pk} for s in students])


def check_minutes(
    problem_set: ProblemSet, students: Sequence[EnrolledStudent], minutes: float
) -> None:
    if not 0 <= minutes <= MOST_MINUTES:
        raise Refusal(_("Give from 0 to {most_minutes} extra minutes.", most_minutes=MOST_MINUTES))
    for student in students:
        if not policy_for(student, problem_set).minutes:
            raise Refusal(
                _(
                    "The set {set} has no `minutes` for {id}, so there is no clock to add time "
                    "to. To move a due time, use --until.",
                    set=problem_set.id,
                    id=student.id,
                )
            )


def withdraw_time(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    *,
    reason: str | None = None,
) -> None:
    """Take back students' extensions and extra minutes. A student with neither is refused."""
    with_extra = [each for each in students if policy_for(each, problem_set).extra_minutes]
    rest = [s for s in students if s not in with_extra or policy_for(s, problem_set).extended]
    extend(course, problem_set, rest, None, reason=reason)
    give_minutes(course, problem_set, with_extra, 0, reason=reason)


def time_given(course: Course, problem_set: ProblemSet, student: EnrolledStudent) -> str:
    """Where a student's clock stands, to say once they were given extra time."""
    own = policy_for(student, problem_set)
    text = _(
        "{id} has {minutes} min for {set}, of which {extra_minutes} extra.",
        id=student.id,
        minutes=plain(own.minutes or 0),
        set=problem_set.id,
        extra_minutes=plain(own.extra_minutes),
    )
    if own.stage == "missed":
        return _(
            "{text} It is too late for them to start: give them a later due time as well.",
            text=text,
        )
    if not own.clock:
        return text
    if own.stage == "running":
        return _(
            "{text} Their clock runs until {time}.", text=text, time=course.clock(own.clock.ends)
        )
    if own.clock.ends == own.clock.cutoff:
        return _("{text} They chose to finish, so it stays closed for them.", text=text)
    return _(
        "{text} Counted from their start, that ran out on {time}.",
        text=text,
        time=course.clock(own.clock.ends),
    )


def extension_warnings(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[str]:
    """What the instructor should know about solutions, once these students are extended."""
    for grade in class_grades(course, problem_set, students):
        id, own = grade.record.student.id, grade.policy
        if not own.assigned:
            yield _(
                "The section of {id} does not get {set}, and more time does not change that. "
                "See `sections` in sets/{set}.toml.",
                id=id,
                set=problem_set.id,
            )
        if team := grade.record.team:
            yield _("The extension of {id} is for all of team {team}.", id=id, team=team)
        usual = section_policy(grade.record.student.section, problem_set)
        if usual.release and own.release and usual.release < own.release and not own.released:
            since, until = course.clock(usual.release), course.clock(own.release)
            yield (
                _(
                    "Classmates have had the solutions from {since}. They are hidden from {id} "
                    "until {until}, but {id} may have seen them already.",
                    since=since,
                    id=id,
                    until=until,
                )
                if usual.released
                else _(
                    "Classmates get the solutions from {since}. They are hidden from {id} "
                    "until {until}.",
                    since=since,
                    id=id,
                    until=until,
                )
            )
        for attempt in grade.record.attempts:
            if attempt.saw_key:
                yield (
                    _(
                        "{id} sent attempt {number} with the solutions in view, so it still earns "
                        "nothing. To count it, `retime` it.",
                        id=id,
                        number=attempt.number,
                    )
                )


def release(
    course: Course, problem_set: ProblemSet, *, undo: bool = False, author: str | None = None
) -> None:
    """Show keys and worked solutions in all feedback from now on, or take that decision back."""
    if undo and not problem_set.schedule.releases:
        raise Refusal(
            _(
                "You have not released {set}. To hide solutions that came out by themselves, "
                "give the set a later `release` time.",
                set=problem_set.id,
            )
        )
    row = {"set_id": problem_set.id, "withdrawn": undo, **decision(None, author)}
    with course.writing() as connection:
        connection.execute(db.releases.insert(), row)


def still_open(problem_set: ProblemSet) -> bool:
    """Whether the set has a due time, and work that a student sent now could earn points."""
    return any(policy.due and credit_now(policy) for policy in every_policy(problem_set))
