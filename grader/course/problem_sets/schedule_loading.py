"""Reads a set's times from its file, and the decisions about them from the database."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from db import models as db
from db.amended import IS_VOID, OVERRIDE_IS_VOID
from exercises.refusal import Refusal
from grader.clock import read_deadline, read_time
from grader.course.course import Course
from grader.course.people.teams import load_teams
from grader.course.problem_sets.policy import Policy
from grader.course.problem_sets.schedule import Extension, Schedule, Sitting
from grader.course.problem_sets.set_files import SetFile, Times
from grader.lms.enrolment import section_key

_read_start = partial(read_time, clock=time())
_READERS: Mapping[str, Any] = {"opens": _read_start, "due": read_deadline, "release": _read_start}


def read_schedule(
    course: Course, path: Path, top: SetFile, limits: Mapping[str, int | None]
) -> Schedule:
    """What the file alone says. `limits` has each item's attempt limit."""
    blank = Policy(None, None, (), None, top.keep, limits, top.delivery, top.feedback)
    written = _apply(course, blank, top, str(path))
    inherited = replace(written, release=None)
    sections = {
        section_key(name): _apply(course, inherited, own, f"{path}, [section.{name}]")
        for name, own in top.section.items()
    }
    policies = {"": written, **sections}
    if top.late and not any(policy.due for policy in policies.values()):
        raise Refusal(f"{path}: `late` counts from a due time. Add `due`, or remove `late`.")
    is_timed = any(policy.minutes for policy in policies.values())
    if is_timed and top.teams:
        raise Refusal(f"{path}: each student sits a timed set alone. Remove `minutes` or `teams`.")
    if is_timed and top.delivery != "site":
        raise Refusal(
            f'{path}: only the site can keep time. Remove `minutes`, or use `delivery = "site"`.'
        )
    if top.feedback == "due" and not any(policy.due for policy in policies.values()):
        raise Refusal(f'{path}: `feedback = "due"` needs a due time. Add `due`, or use "release".')
    for name, own in top.section.items():
        if own.late and not sections[section_key(name)].due:
            raise Refusal(f"{path}, [section.{name}]: `late` counts from a due time. Add `due`.")
    only_for = None if top.sections is None else set(map(section_key, top.sections))
    return Schedule(written, sections, only_for)


def with_decisions(connection: Connection, set_id: str, schedule: Schedule) -> Schedule:
    """The schedule with today's roster, extensions, `release` commands and clocks."""
    section = db.students.c.section
    releases: list[datetime] = []
    for row in connection.execute(db.releases.select().filter_by(set_id=set_id).order_by("pk")):
        releases = [] if row.withdrawn else [*releases, row.made_at]
    schedule = replace(
        schedule,
        enrolled=connection.scalars(select(section).filter_by(is_team=False).distinct()).all(),
        has_work=students_with_work(connection, set_id) if schedule.only_for else (),
        extensions=list(_extensions(connection, set_id)),
        releases=releases,
        teams=load_teams(connection, set_id),
    )
    return with_sittings(connection, set_id, schedule) if schedule.is_timed else schedule


def with_sittings(connection: Connection, set_id: str, schedule: Schedule) -> Schedule:
    """The schedule with today's clocks."""
    query = select(db.sittings, db.students.c.section.label("section_now")).join(db.students)
    sittings = {}
    for row in connection.execute(query.where(db.sittings.c.set_id == set_id)):
        # A section that neither the roster nor the file names any more has been renamed.
        is_known = section_key(row.section) in schedule.sections_in_use
        section = row.section if is_known else row.section_now
        times = row.started_at, row.finished_at, row.collected_at
        sittings[row.student_pk] = Sitting(section, *times)
    return replace(schedule, sittings=sittings)


def students_with_work(connection: Connection, set_id: str) -> set[int]:
    """Those with an attempt, their team's included, or points that were not taken back."""
    attempts = select(db.attempts.c.student_pk).filter_by(set_id=set_id).where(~IS_VOID)
    holders = set(connection.scalars(attempts.distinct()))
    overrides = db.overrides.select().filter_by(set_id=set_id).where(~OVERRIDE_IS_VOID)
    rows = connection.execute(overrides.order_by(db.overrides.c.pk))
    latest = {(row.student_pk, row.item_id): row.points for row in rows}
    given = {student for (student, _item), points in latest.items() if points is not None}
    teams = load_teams(connection, set_id)
    return holders | given | {student for student, team in teams.items() if team.pk in holders}


def _extensions(connection: Connection, set_id: str) -> Iterator[Extension]:
    """Each decision on a student's due time or extra minutes, with the other as it then stood."""
    rows: list[Any] = []
    for table in (db.extensions, db.extra_time):
        query = select(table, db.students.c.section).join(db.students).order_by(table.c.pk)
        rows += connection.execute(query.where(table.c.set_id == set_id))
    latest: dict[int, Extension] = {}
    for row in sorted(rows, key=lambda row: row.made_at):
        own = latest.get(row.student_pk, Extension(row.student_pk, row.section, None, row.made_at))
        if hasattr(row, "minutes"):
            own = replace(own, minutes=row.minutes, made_at=row.made_at)
        else:
            own = replace(own, until=None if row.withdrawn else row.until, made_at=row.made_at)
        latest[row.student_pk] = own
        yield own


def schedule_notices(course: Course, path: Path, top: SetFile, schedule: Schedule) -> Iterator[str]:
    """Times and names that are probably slips."""
    if schedule.teams and not top.teams:
        yield (
            f"{path} has no `teams = true`, but the teams that you imported still apply. Put it "
            "back, or import a table whose team column is empty."
        )
    enrolled = set(map(section_key, schedule.enrolled))
    for name in dict.fromkeys([*top.section, *(top.sections or ())]):
        if enrolled and section_key(name) not in enrolled:
            known = ", ".join(sorted(filter(None, schedule.enrolled))) or "none"
            yield (
                f"{path}: no student is in section `{name}`. Spell it as the roster does. "
                f"Its sections are: {known}."
            )
    in_file = replace(schedule, extensions=(), releases=(), sittings={})
    policies = [in_file.for_section(key) for key in schedule.sections_in_use]
    release = min((policy.release for policy in policies if policy.release), default=None)
    closes = max((policy.closes for policy in policies if policy.closes), default=None)
    if release and closes and release < closes:
        yield (
            f"{path}: `release` ({course.clock(release).en}) comes while work still earns "
            f"points (until {course.clock(closes).en}). What students send through the site once "
            "they see the solutions earns nothing. Move `release` later, or remove it."
        )


def printing_notices(connection: Connection, path: Path, top: SetFile) -> Iterator[str]:
    printed = select(db.printings.c.pk).filter_by(set_id=path.stem).limit(1)
    if "delivery" not in top.model_fields_set and connection.scalar(printed):
        yield f'{printed_but_on_site(path)} If you mean both, put `delivery = "site"`.'


def printed_but_on_site(path: Path) -> str:
    return (
        f"{path} has been printed, but students can also see it and answer it on the site. For an "
        'exam, put `delivery = "paper"` at its top.'
    )


def _apply(course: Course, policy: Policy, keys: Times, where: str) -> Policy:
    """The policy with the keys that the top of the file, or one section's table, gives."""
    changes = {key: getattr(keys, key) for key in keys.model_fields_set & Times.model_fields.keys()}
    for key in changes.keys() & _READERS.keys():
        try:
            changes[key] = _READERS[key](changes[key], course.zone)
        except Refusal as refusal:
            raise Refusal(f"{where}, `{key}`: {refusal}") from refusal
    policy = replace(policy, **changes)
    if policy.opens and policy.due and policy.opens > policy.due:
        raise Refusal(f"{where}: the set is `due` before it `opens`. Correct one of the two.")
    return policy
