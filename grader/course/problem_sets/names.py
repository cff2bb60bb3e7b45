"""A set's name joins its file to its records. This module renames both, and finds strays."""

import re
import uuid
from pathlib import Path

from sqlalchemy import Connection, func, select, union

from db import models as db
from db.amended import IS_VOID, OVERRIDE_IS_VOID
from exercises.refusal import Refusal
from exercises.text import fold
from exercises.validation import suggest
from grader.course.config import rename_in_final
from grader.course.course import Course, decision
from grader.course.problem_sets.set_files import set_paths
from grader.file_names import local_name

_TABLES = [table for table in db.metadata.sorted_tables if "set_id" in table.c]
_DISCARDED = "discarded/"
"""Begins the name of records that were set aside. No file's name has a slash."""


def rename_set(course: Course, old: str, new: str) -> tuple[str, str]:
    """Rename a set's file and its records, or only the records if the file has the new name.

    Returns the two names in full.
    """
    old, new = (name.removeprefix("sets/").removesuffix(".toml") for name in (old, new))
    paths = set_paths(course.folder)
    with course.writing() as connection:
        old = _exact_name(old, {*paths, *_recorded(connection)})
        if old not in paths:
            if new not in paths:
                raise Refusal(
                    f"Neither sets/{old}.toml nor sets/{new}.toml exists. As the new name, give "
                    f"that of the file which was {old}.toml."
                )
        elif not re.fullmatch(r"\w[\w.-]{0,59}", new):
            raise Refusal(
                "Name a set with up to 60 letters, digits, hyphens, points or underscores."
            )
        elif local_name(f"{new}.toml") != f"{new}.toml":
            raise Refusal(f"Windows keeps the name `{new}` for a device. Choose another.")
        elif new == old or any(fold(id) == fold(new) for id in paths.keys() - {old}):
            raise Refusal(f"There is already a set `{new}`. Choose another name.")
        for table in (db.attempts, db.overrides):
            if connection.scalar(select(table.c.pk).filter_by(set_id=new).limit(1)):
                raise Refusal(
                    f"Work is already stored under the name `{new}`, and two sets' records cannot "
                    f"be merged. To have both, keep a file for each: sets/{old}.toml and "
                    f"sets/{new}.toml."
                )
        # Problems may have been issued under the new name since the file was renamed by hand.
        _move(connection, new, f"{_DISCARDED}{uuid.uuid4()}")
        _move(connection, old, new)
        connection.execute(db.renames.insert(), {"set_id": new, "former_id": old, **decision()})
        if old in paths:  # last: if the commit fails, running the command again finishes the job
            paths[old].rename(paths[old].with_stem(new))
    rename_in_final(course.folder, old, new)
    return old, new


def former_ids(connection: Connection, set_id: str) -> tuple[str, ...]:
    return tuple(connection.scalars(select(db.renames.c.former_id).filter_by(set_id=set_id)))


def seed_name(connection: Connection, set_id: str) -> str:
    """The set's name, varied if a renamed set once had it, so that they draw other problems."""
    uses = connection.scalar(select(func.count()).where(db.renames.c.former_id == set_id))
    return f"{set_id}/{uses}" if uses else set_id


def has_work(connection: Connection, set_id: str) -> bool:
    """Whether the set has an attempt or an override that is not void."""
    attempts = select(db.attempts.c.pk).filter_by(set_id=set_id).where(~IS_VOID)
    overrides = select(db.overrides.c.pk).filter_by(set_id=set_id).where(~OVERRIDE_IS_VOID)
    return any(connection.scalar(query.limit(1)) for query in (attempts, overrides))


def orphans(connection: Connection, folder: Path) -> list[str]:
    """The names that have records, but no file."""
    return sorted(_recorded(connection) - set_paths(folder).keys())


def stray_records(set_id: str) -> str:
    return (
        f"The set `{set_id}` has records, but there is no sets/{set_id}.toml. If you renamed the "
        f"file, run `treegrade rename {set_id} NEW`, and its problems and grades will follow it."
    )


def rename_notices(course: Course, set_id: str) -> list[str]:
    """If this set has no work, a notice of each set that has work but no file."""
    with course.reading() as connection:
        lost = [] if has_work(connection, set_id) else orphans(connection, course.folder)
        return [stray_records(id) for id in lost if has_work(connection, id)]


def _recorded(connection: Connection) -> set[str]:
    tables = [db.items, db.imports, db.overrides, db.extensions, db.annulments, db.releases]
    tables += [db.teams, db.extra_time]
    names = connection.scalars(union(*(select(table.c.set_id) for table in tables)))
    return {name for name in names if not name.startswith(_DISCARDED)}


def _exact_name(name: str, known: set[str]) -> str:
    alike = [name] if name in known else [id for id in known if fold(id) == fold(name)]
    if len(alike) != 1:
        raise Refusal(f"There is no set `{name}`. {suggest(name, sorted(known))}")
    return alike[0]


def _move(connection: Connection, old: str, new: str) -> None:
    for table in _TABLES:
        connection.execute(table.update().filter_by(set_id=old).values(set_id=new))
