"""The checks that `treegrade doctor` runs on a course."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from exercises.refusal import Refusal
from grader.course.config import read_config
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.names import has_work, orphans, stray_records
from grader.course.problem_sets.quiz_keys import question_edits
from grader.course.problem_sets.set_files import set_paths


@dataclass(frozen=True)
class Check:
    """The outcome of one check, with what was found or how to fix it."""

    name: str
    ok: bool
    detail: str


def check_course(folder: Path) -> Iterator[Check]:
    """Check the settings, database, secret and sets. Stops if either of the first two fails."""
    yield (settings := _check("course.toml", partial(_settings, folder)))
    if settings.ok:
        yield (database := _check("database", partial(_database, folder)))
        if database.ok:
            with Course(folder) as course:
                if not (writing := _check("writing", partial(_writing, course))).ok:
                    yield writing
                if course.database.shared_folder:
                    yield _shared_folder(course)
                yield _check("secret", lambda: f"{len(course.secret)} bytes")
                for name, path in set_paths(folder).items():
                    yield _check(f"sets/{path.name}", partial(_set, course, name))
                yield from _records_without_a_file(course)


def _check(name: str, attempt: Callable[[], str]) -> Check:
    try:
        return Check(name, True, attempt())
    except (Refusal, OSError) as fault:
        return Check(name, False, str(fault))


def _settings(folder: Path) -> str:
    settings = read_config(folder)
    return f"in {folder.resolve()} ({settings.language}, {settings.timezone})"


def _database(folder: Path) -> str:
    with Course(folder) as course:
        return f"{course.database.name}; students: {len(enrolled(course)):,}"


def _shared_folder(course: Course) -> Check:
    advice = "Use the course from one computer at a time, and let syncing end before you change."
    if conflict := course.sync_conflict():
        return Check("folder", False, f"{conflict} {advice}")
    return Check("folder", True, f"{course.database.shared_folder}. {advice}")


def _writing(course: Course) -> str:
    course.check_writable()
    return "allowed"


def _set(course: Course, name: str) -> str:
    problem_set = load_set(course, name)
    size = f"items: {len(problem_set.items)}; points: {problem_set.max_points:g}"
    return "\n".join([size, *problem_set.notices, *question_edits(course, problem_set)])


def _records_without_a_file(course: Course) -> list[Check]:
    """A failure if students' work is among them. Trying a set and deleting it is no fault."""
    with course.reading() as connection:
        return [
            Check(f"sets/{id}.toml", not has_work(connection, id), stray_records(id))
            for id in orphans(connection, course.folder)
        ]
