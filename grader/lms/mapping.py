"""The mapping file, in which the instructor assigns a file, a folder or a row to a student."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.columns import Columns, Identity, fold
from grader.lms.layouts import Label
from grader.lms.models import Student
from grader.lms.student_matching import Directory, id_key
from grader.lms.tables import read_table

LEAVE_OUT = "-"
SETTLE = "Say whose it is in a mapping file (--map)."
_PATH_HEADERS = {"path", "file", "folder", "name", "caminho", "arquivo", "pasta", "nome"}

Assignments = dict[str, Student | None]
"""Students by `path_key`. None means that the file or row is to be left out."""


def path_key(path: str) -> str:
    """A path or a name normalised for comparing: any letter case, and either kind of slash."""
    return id_key(path).replace("\\", "/").strip("/")


def read_mapping(path: Path | None, directory: Directory) -> Assignments:
    """Read two columns, a path or name and a student's id, with or without a header."""
    if path is None:
        return {}
    table = read_table(path, lambda cells: sum(map(bool, cells)) > 1, "two columns: path,student")
    lines = [(table.place(row), row.cells) for row in table.rows]
    titles = [fold(cell) for cell in table.header[:2]]
    if titles[1] in _PATH_HEADERS and Columns(titles[:1]).has("id", "name", "email"):
        lines = [(place, cells[1::-1]) for place, cells in lines]
    elif titles[0] not in _PATH_HEADERS:
        lines.insert(0, (f"{table.name}, first row", table.header))
    assignments: Assignments = {}
    for place, (listed, student_id, *_) in lines:
        if not listed:
            raise Refusal(f"{place} has no path. Give one, or delete the row.")
        match = directory.find(Identity(id=student_id))
        if match.student is None and student_id != LEAVE_OUT:
            raise Refusal(
                f"{place}: {student_id!r} {match.doubt}. "
                f"Give a student's id, or {LEAVE_OUT} to leave {listed!r} out."
            )
        if assignments.setdefault(path_key(listed), match.student) != match.student:
            raise Refusal(f"{place}: {listed!r} is given to two students. Keep one row.")
    return assignments


def by_lms_number(mapped: Assignments, read: Callable[[str], Label | None]) -> dict[str, Student]:
    """The students whose files the mapping file lists, by the LMS's number in those names."""
    labels = ((read(listed.rpartition("/")[2]), student) for listed, student in mapped.items())
    return {label.number: student for label, student in labels if label and student}


def leaves_out(listed: str, path: str) -> bool:
    """Whether `listed`, a whole path or a pattern such as `*.pdf`, matches this file's path."""
    return fnmatchcase(path_key(path), listed.replace("[", "[[]"))
