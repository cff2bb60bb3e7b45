"""Our own gradebook, and what the exports to Moodle and Canvas share."""

import re
from collections.abc import Iterable, Iterator, Sequence

from exercises.refusal import Refusal
from grader.lms.models import Cell, ExportTable, GradeRow
from grader.translation import join, staff_translator

_ = staff_translator("staff")

UNSCALED = _("The file gives no maximum grade, so the points were not scaled to one.")
_LISTED = 20


def gradebook(grades: Sequence[GradeRow]) -> ExportTable:
    """One row per student, with a column for each item or set. Only graded work has a 0."""
    columns = list(dict.fromkeys(column for grade in grades for column in grade.breakdown))
    rows: list[list[Cell]] = [["id", "name", "email", *columns, "points", "max_points", "status"]]
    for grade in grades:
        student = grade.student
        numbers = [*map(grade.breakdown.get, columns), grade.points_so_far, grade.max_points]
        rounded = [None if number is None else round(number, 4) for number in numbers]
        rows.append([student.id, student.name, student.email, *rounded, _status(grade)])
    if any(grade.student.section for grade in grades):  # last, where it moves no other column
        for row, section in zip(
            rows, ["section", *(g.student.section for g in grades)], strict=True
        ):
            row.append(section)
    return ExportTable(rows, tuple(unfinished_notices(grades)))


def _status(grade: GradeRow) -> str:
    if grade.pending:
        return "pending"
    if grade.provisional:
        return "provisional"
    return "missing" if grade.points is None else "graded"


def scaled(grade: GradeRow, maximum: float | None = None) -> float | None:
    """A grade out of `maximum`, to the two decimals that an LMS shows."""
    if grade.points is None:
        return None
    if maximum is None or not grade.max_points:
        return round(grade.points, 2)
    # Moodle skips a grade above the maximum, which rounding could produce.
    return min(round(grade.points / grade.max_points * maximum, 2), maximum)


def read_maximum(text: str, place: str) -> float:
    """Read a maximum grade. An LMS always writes decimals, so the last . or , starts them."""
    found = re.fullmatch(r"([\d.,]{1,12}?)(?:[.,](\d{1,5}))?", text.strip())
    whole = re.sub(r"[.,]", "", found[1]) if found else ""
    maximum = float(f"0{whole}.{found[2] or 0}") if found else 0
    if not maximum:
        raise Refusal(
            _(
                "{place}: the maximum grade is {text}, and not a number such as 10.00. Give "
                "the assignment a number of points above zero, and download the file again.",
                place=place,
                text=repr(text),
            )
        )
    return maximum


def notice(what: str, who: Iterable[str]) -> list[str]:
    """A one-line notice that lists the people in `who`, or [] if there are none."""
    names = list(who)
    more = _(" and {count} more", count=len(names) - _LISTED) if len(names) > _LISTED else ""
    return [join("", [what, ": ", join(", ", names[:_LISTED]), more, "."])] if names else []


def grade_notices(grades: Sequence[GradeRow], written: set[str], why_not: str) -> list[str]:
    """Notices of the students not `written` to an LMS's file, and of grades that may change."""
    blank = [grade for grade in grades if grade.points is None]
    sent = [grade for grade in grades if grade.points is not None]
    absent = (g.student.id for g in sent if g.student.id not in written)
    missing = (g.student.id for g in blank if not (g.pending or g.provisional))
    return [
        *unfinished_notices(blank, left_out=True),
        *notice(_("No grade to give, so left as they are"), missing),
        *notice(_("Left out, {why_not}", why_not=why_not), absent),
        *unfinished_notices([grade for grade in sent if grade.student.id in written]),
    ]


def unfinished_notices(grades: Sequence[GradeRow], left_out: bool = False) -> Iterator[str]:
    for status, plainly, as_cause in (
        (
            "pending",
            _("Written answers are pending review"),
            _("Left out while written answers are pending review"),
        ),
        (
            "provisional",
            _("The grade is provisional"),
            _("Left out while the grade is provisional"),
        ),
    ):
        who = (grade.student.id for grade in grades if _status(grade) == status)
        yield from notice(as_cause if left_out else plainly, who)
