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
from grader.translation import staff_translator

_ = staff_translator("staff")

LEAVE_OUT = "-"
SETTLE = _("Say whose it is in a mapping file (--map).")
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
    table = read_table(
        path, lambda cells: sum(map(bool, cells)) > 1, _("two columns: path,student")
    )
    lines = [(table.place(row), row.cells) for row in table.rows]
    titles = [fold(cell) for cell in table.header[:2]]
    if titles[1] in _PATH_HEADERS and Columns(titles[:1]).has("id", "name", "email"):
        lines = [(place, cells[1::-1]) for place, cells in lines]
    elif titles[0] not in _PATH_HEADERS:
        lines.insert(0, (_("{file}, first row", file=table.name), table.header))
    assignments: Assignments = {}
    for place, (listed, student_id, *_rest) in lines:
        if not listed:
            raise Refusal(_("{place} has no path. Give one, or delete the row.", place=place))
        match = directory.find(Identity(id=student_id))
        if match.student is None and student_id != LEAVE_OUT:
            raise Refusal(
                _(
                    "{place}: {student_id} {doubt}. Give a student's id, or {leave_out} to leave "
                    "{listed} out.",
                    place=place,
                    student_id=repr(student_id),
                    doubt=match.doubt,
                    leave_out=LEAVE_OUT,
                    listed=repr(listed),
                )
            )
        if assignments.setdefault(path_key(listed), match.student) != match.student:
            raise Refusal(
                _(
                    "{place}: {listed} is given to two students. Keep one row.",
                    place=place,
                    listed=repr(listed),
                )
            )
    return assignments


def by_lms_number(mapped: Assignments, read: Callable[[str], Label | None]) -> dict[str, Student]:
    """The students whose files the mapping file lists, by the LMS's number in those names."""
    labels = ((read(listed.rpartition("/")[2]), student) for listed, student in mapped.items())
    return {label.number: student for label, student in labels if label and student}


def leaves_out(listed: str, path: str) -> bool:
    """Whether `listed`, a whole path or a pattern such as `*.pdf`, matches this file's path."""
    return fnmatchcase(path_key(path), listed.replace("[", "[[]"))
