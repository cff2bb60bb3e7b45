"""Reads an LMS course's members into the roster, and finds its gradebook's columns."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course
from grader.course.lti.accounts import Matcher, load_accounts
from grader.course.lti.launches import set_named
from grader.course.lti.lms_courses import LmsCourse, store_column
from grader.course.people.staff import load_staff
from grader.course.problem_sets.loading import ProblemSet
from grader.lti.launch import column
from grader.lti.people import Person
from grader.lti.services import Services
from grader.lti.transport import PlatformError


def read_lms_course(
    course: Course, lms_course: LmsCourse, services: Services, sets: Mapping[str, ProblemSet]
) -> int:
    """Read both lists, and note any failure. Returns how many students were enrolled."""
    errors, enrolled = [], 0
    try:
        enrolled = _read_members(course, lms_course, services)
    except PlatformError as error:
        errors.append(str(error))
    try:
        _read_columns(course, lms_course, services, sets)
    except PlatformError as error:
        errors.append(str(error))
    with course.writing() as connection:
        message = "; ".join(dict.fromkeys(errors)) or None
        # If a launch has brought a new address meanwhile, the course is still to be read.
        unchanged = db.lti_courses.update().filter_by(
            pk=lms_course.pk, members_url=lms_course.members_url, columns_url=lms_course.columns_url
        )
        connection.execute(unchanged.values(read_at=now(), read_error=message))
    return enrolled


def _read_members(course: Course, lms_course: LmsCourse, services: Services) -> int:
    """Nobody is dropped from the roster. Staff are added only when they launch."""
    if not lms_course.members_url:
        return 0
    with course.reading() as connection:  # whoever first launches after this may not be listed yet
        earlier = set(connection.scalars(select(db.lti_users.c.pk)))
    members = {each.subject: each for each in services.members(lms_course.members_url)}
    for subject, detailed in _by_activity(lms_course, services).items():
        if subject in members:
            members[subject] = replace(
                members[subject], groups=detailed.groups, sections=detailed.sections
            )
    students = {key: person for key, person in members.items() if person.role == "student"}
    with course.writing() as connection:
        matcher = Matcher(course, connection, lms_course.platform.pk)
        table, emails = db.lti_users, {each.email for each in load_staff(connection)}
        known = load_accounts(connection, table.c.platform_pk == lms_course.platform.pk)
        # Moodle lists a non-editing teacher as a learner, so a launch and our own staff outrank it.
        teachers = {a.person.subject for a in known if a.staff_pk or a.person.role != "student"}
        matched = {a.person.subject for a in known if a.student_pk}
        for subject, person in students.items():
            is_staff = person.email.lower() in emails and subject not in matched
            if not (is_staff or subject in teachers):
                matcher.account(person)
        for account in (each for each in known if each.pk in earlier):
            if account.student_pk and account.person.subject not in students:
                connection.execute(table.update().filter_by(pk=account.pk).values(active=False))
            elif not account.user_key and account.person.subject not in members:
                connection.execute(table.delete().filter_by(pk=account.pk))
    return matcher.enrolled


def _by_activity(lms_course: LmsCourse, services: Services) -> dict[str, Person]:
    """The members of one activity, since only that list can carry their sections."""
    if not (lms_course.members_url and lms_course.link_id):
        return {}
    try:
        return {p.subject: p for p in services.members(lms_course.members_url, lms_course.link_id)}
    except PlatformError as error:
        if error.is_outage:
            raise
        return {}  # the activity was deleted


def _read_columns(
    course: Course, lms_course: LmsCourse, services: Services, sets: Mapping[str, ProblemSet]
) -> None:
    """Find the columns of activities that are new or have another set, and forget deleted ones.

    A set typed into an activity shows only in its launches, while the list keeps the old name.
    So the list moves a column only when the name that it gives has changed.
    """
    if not lms_course.columns_url:
        return
    listed = {item.id: item for item in services.columns(lms_course.columns_url)}
    table = db.lti_columns
    with course.writing() as connection:
        query = select(table).filter_by(course_pk=lms_course.pk)
        known = {row.url: row for row in connection.execute(query)}
        for url, item in listed.items():
            name = item.resource if set_named(item.resource, sets) else item.tag
            if not (named := set_named(name, sets)):
                continue
            if url not in known or known[url].listed_as not in (None, name):
                store_column(connection, lms_course.pk, url, named.id)
            own = table.update().filter_by(course_pk=lms_course.pk, url=url)
            connection.execute(own.values(listed_as=name))
        # A column that is not listed, but still takes scores, may be newer than the list.
        failing = select(db.lti_scores.c.column_pk).where(db.lti_scores.c.error.is_not(None))
        gone = [row.pk for url, row in known.items() if url not in listed]
        connection.execute(table.delete().where(table.c.pk.in_(gone), table.c.pk.in_(failing)))


def ensure_column(
    course: Course, lms_course: LmsCourse, services: Services, problem_set: ProblemSet
) -> None:
    """Give a set that has no activity, such as an exam on paper, a column in the gradebook."""
    query = select(db.lti_columns).filter_by(course_pk=lms_course.pk, set_id=problem_set.id)
    with course.reading() as connection:
        if connection.execute(query).first():
            return
    if not lms_course.columns_url:
        raise Refusal(
            f"{problem_set.id} has no column in the LMS, which has not said where to add one. "
            "Open one of the tool's activities there, then run this again."
        )
    wanted = column(problem_set.id, problem_set.title, problem_set.max_points)
    try:
        item = services.add_column(lms_course.columns_url, wanted)
    except PlatformError as error:
        raise Refusal(f"The LMS did not add a column for {problem_set.id}: {error}") from error
    with course.writing() as connection:
        store_column(connection, lms_course.pk, item.id, problem_set.id)
