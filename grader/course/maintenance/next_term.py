"""Starts a course from the material of another, with its dates moved and none of its people."""

import os
import re
from collections.abc import Iterator, MutableMapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tomlkit

from exercises.refusal import Refusal
from exercises.text import Language
from exercises.validation import validate
from grader.clock import now, read_time
from grader.course.config import CourseConfig, read_config
from grader.course.course import Course
from grader.course.maintenance.backup import named_files, own_files
from grader.course.maintenance.creation import check_unused, write_course
from grader.course.problem_sets.set_files import read_set_file, set_paths
from grader.decoding import decode
from grader.lms.gradebooks import notice
from grader.lms.tables import is_table

_TIMES = ("opens", "due", "release")
_DATE = re.compile(r"\d{4}-?\d\d-?\d\d")


def copy_course(
    source: Path, folder: Path, days: int, lang: Language | None, timezone: str | None
) -> list[str]:
    """Make the course, and return notices. Nothing is written if `source` has a fault."""
    check_unused(folder)
    old = read_config(source)
    zone = validate(CourseConfig, {"timezone": timezone or old.timezone}, "--timezone").timezone
    files, notices = _material(source)
    over = []
    for id, path in set_paths(source).items():
        text, is_over = _shifted(path, days, ZoneInfo(zone))
        files[f"sets/{path.name}"] = text.encode()
        over += [id] if is_over else []
    _check_room(folder, source, files)
    settings = tomlkit.parse(decode((source / "course.toml").read_bytes()))
    if settings.pop("database", None):
        notices.append("`database` was not copied: the new course has a course.db of its own.")
    settings.update(
        {k: v for k, v in {"language": lang, "timezone": timezone and zone}.items() if v}
    )
    write_course(folder, files, tomlkit.dumps(settings))
    if os.environ.get("TREEGRADE_DATABASE"):
        notices.append("TREEGRADE_DATABASE is set. Unset it, or both courses use that database.")
    else:
        with Course(folder):
            pass
    past = "Move their dates, or their solutions may show. Due or released already"
    return [*notices, *notice(past, over)]


def _material(source: Path) -> tuple[dict[str, bytes], list[str]]:
    """What a backup would hold, without what belongs to the term."""
    notices: list[str] = []
    named = set(named_files(source, notices))
    own = {n for n in own_files(source) if not re.match(r"(course\.toml|secret)$|\.handouts/", n)}
    # A roster, a table of points or a download may have been saved among the sets.
    strays = {
        name
        for name in own - named
        if name.startswith("sets/") and (is_table(source / name) or name.lower().endswith(".zip"))
    }
    files = {name: (source / name).read_bytes() for name in sorted((own | named) - strays)}
    return files, [*notices, *notice("Not copied, since no set names them", sorted(strays))]


def _shifted(path: Path, days: int, zone: ZoneInfo) -> tuple[str, bool]:
    """A set's file with its dates moved, and whether it would be due or released already."""
    read_set_file(path)
    document, is_over = tomlkit.parse(decode(path.read_bytes())), False
    for table, key in _times(document):
        written = tomlkit.item(table[key]).as_string()
        try:
            read_time(table[key], zone)
            if not (found := _DATE.search(written)):
                raise Refusal("Write its date as 2027-03-10.")
            day = date.fromisoformat(found[0]) + timedelta(days)
            table[key] = tomlkit.value(written.replace(found[0], day.isoformat(), 1))
            is_over |= read_time(table[key], zone) < now() and key != "opens"
        except Refusal as refusal:
            raise Refusal(f"{path}, `{key}`: {refusal}") from refusal
    return tomlkit.dumps(document), is_over


def _times(document: tomlkit.TOMLDocument) -> Iterator[tuple[MutableMapping[str, Any], str]]:
    for table in (document, *document.get("section", {}).values()):
        yield from ((table, key) for key in _TIMES if key in table)


def _check_room(folder: Path, source: Path, files: dict[str, bytes]) -> None:
    """A file that is already there would be kept, so it must be what we would have written."""
    secret, old = folder / "secret", source / "secret"
    clashes = [n for n in files if (folder / n).exists() and (folder / n).read_bytes() != files[n]]
    if secret.exists() and old.exists() and secret.read_bytes() == old.read_bytes():
        clashes.append("secret")
    if (folder / "course.db").exists():
        clashes.append("course.db")
    if clashes:
        raise Refusal(f"{folder / clashes[0]} is there already. Choose an empty folder.")
