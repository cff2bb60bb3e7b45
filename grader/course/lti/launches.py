"""Lets in the person of a launch whose signature has been checked."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection, select

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course
from grader.course.lti.accounts import Matcher, load_accounts
from grader.course.lti.lms_courses import load_lms_courses, note_launch, store_column
from grader.course.lti.matching import same_email
from grader.course.lti.platforms import Registered, tool_key
from grader.course.people.login_links import User, load_user
from grader.course.people.staff import load_staff
from grader.course.problem_sets.loading import ProblemSet
from grader.lti.launch import Launch
from grader.lti.people import Person
from grader.lti.services import Services
from grader.lti.transport import PlatformError
from grader.translation import translator

_ = translator("lti")
_log = logging.getLogger(__name__)

LAUNCH_SECONDS = 600
"""From the start of a launch to its end."""


def spend_nonce(course: Course, nonce: str) -> None:
    """Refuse a value that was used before. It is kept until its launch is too old anyway."""
    table = db.lti_nonces
    with course.writing() as connection:
        connection.execute(table.delete().where(table.c.until < now()))
        if connection.scalar(select(table.c.pk).filter_by(nonce=nonce)):
            raise Refusal(_("The LMS's message was already used."))
        until = now() + timedelta(seconds=2 * LAUNCH_SECONDS)
        connection.execute(table.insert().values(nonce=nonce, until=until))


def set_named(name: str | None, sets: Mapping[str, ProblemSet]) -> ProblemSet | None:
    """The set that has this name, or had it when an activity was made."""
    renamed = (each for each in sets.values() if name in each.former_ids)
    return sets.get(name or "") or next(renamed, None)


def admit_launch(
    course: Course, platform: Registered, launch: Launch, problem_set: ProblemSet | None
) -> User:
    """Who is launching, or a refusal. What the instructor must decide is stored either way."""
    person = launch.person
    if person.role == "instructor" and _may_only_assist(course, platform, launch):
        person = replace(person, role="assistant")
    with course.writing() as connection:
        outcome = _admit(course, connection, platform, launch, person, problem_set)
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome


def _may_only_assist(course: Course, platform: Registered, launch: Launch) -> bool:
    """Whether the list of members contradicts an instructor who is not on our staff yet.

    Moodle launches a non-editing teacher just as it does a teacher. Only the list tells them apart.
    """
    person, theirs, users = launch.person, db.lti_courses.c, db.lti_users.c
    with course.reading() as connection:
        which = theirs.platform_pk == platform.pk, theirs.context == launch.context
        confirmed = load_lms_courses(connection, *which, theirs.confirmed)
        own = users.platform_pk == platform.pk, users.subject == person.subject
        is_staff = load_accounts(connection, *own, users.staff_pk.is_not(None)) or any(
            same_email(person.email, each.email) for each in load_staff(connection)
        )
    if is_staff or not confirmed or not (url := launch.members_url or confirmed[0].members_url):
        return False
    try:
        members = Services(platform, tool_key(course)).members(url)
    except PlatformError as error:
        _log.warning("LTI: %r is taken for an assistant: %r", person.label, str(error))
        return True
    return any(each.subject == person.subject and each.role != "instructor" for each in members)


def _admit(
    course: Course,
    connection: Connection,
    platform: Registered,
    launch: Launch,
    person: Person,
    problem_set: ProblemSet | None,
) -> User | Refusal:
    lms_course = note_launch(connection, platform, launch)
    if lms_course is None:
        return Refusal(_("This tool belongs to another course of the LMS."))
    if problem_set and launch.column_url:
        store_column(connection, lms_course.pk, launch.column_url, problem_set.id)
    if person.role is None:
        return Refusal(_("Only the students and teachers of the course can open this."))
    if not lms_course.confirmed:
        if person.role == "student":
            return Refusal(_("Your instructor has not finished setting this up. Try again later."))
        return Refusal(
            _(
                "This LMS course, whose id is {id}, is not confirmed yet. Open treegrade with the "
                "instructor's link and confirm it under “LMS”, or run: treegrade lti confirm {id}",
                id=launch.context,
            )
        )
    account = Matcher(course, connection, platform.pk).account(person)
    if account.doubt == "role":
        return Refusal(
            _(
                "Your role in the LMS is not the one that you have here. If you switched roles, "
                "switch back. Otherwise tell the instructor, who can put it right."
            )
        )
    if account.doubt or not account.user_key:
        return Refusal(
            _(
                "We could not tell for certain who you are in this course. Tell your instructor, "
                "who has your name on a list to confirm."
            )
        )
    user = load_user(connection, account.user_key)
    return user or Refusal(_("The instructor has withdrawn your access to this course."))
