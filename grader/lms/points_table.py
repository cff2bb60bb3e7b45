"""Points that a person gave, as one table: a student a row, and an item a column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import grouped, plain
from grader.lms.class_table import row_owner
from grader.lms.columns import IDENTITY, Columns, fold
from grader.lms.gradebooks import notice
from grader.lms.mapping import read_mapping
from grader.lms.models import Cell, ExportTable, Student
from grader.lms.roster import no_student
from grader.lms.spreadsheets import DateCell
from grader.lms.student_matching import Directory
from grader.lms.tables import OVERFLOW, Row, Spreadsheet, read_table
from grader.translation import join, staff_translator

_ = staff_translator("staff")

_NO_POINTS = ("", "-", "–", "—")
# Stricter than for a student's answer: 3/5 could be three points out of five, or 0.6.
_NUMBER = re.compile(
    r"\+?((?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]+)?)\s*(?:pts?|pontos?|points?)?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\s*[(\[].*", re.DOTALL)
_FAULTS_SHOWN = 10
_SETTLE = _("Correct or delete the row, or say whose it is with --map.")


@dataclass(frozen=True)
class PointsTable:
    points: Mapping[tuple[str, str], float]
    """By the student's id and the item's."""
    notices: Sequence[str]


def blank_points_table(students: Sequence[Student], items: Sequence[str]) -> ExportTable:
    rows: list[list[Cell]] = [
        [student.id, student.name, *[""] * len(items)] for student in students
    ]
    return ExportTable([["id", "name", *items], *rows])


def read_points_table(
    path: Path, students: Sequence[Student], worth: Mapping[str, float], mapping: Path | None = None
) -> PointsTable:
    """Read every filled cell, or refuse the whole table. `worth` is each item's maximum."""
    table = read_table(
        path,
        lambda cells: Columns(cells).has(*IDENTITY) and any(_item(c, worth) for c in cells),
        _("an id, email or name column, and a column for any of {list}", list=", ".join(worth)),
    )
    items = _item_columns(table, worth)
    columns = Columns(["" if at in items else title for at, title in enumerate(table.header)])
    directory = Directory(students)
    mapped = read_mapping(mapping, directory)
    found: dict[tuple[str, str], tuple[float, Row]] = {}
    faults, notices = [], _unread_columns(table, {*items, *columns.at.values()})
    for row in table.rows:
        place, who = table.place(row), columns.identity(row)
        filled = [at for at in items if row.cells[at] not in _NO_POINTS]
        if row.cells == table.header or not filled:
            continue
        if not (match := row_owner(row, place, columns, directory, mapped)):
            continue
        if match.student is None:
            named = " ".join(repr(cell[:60]) for cell in (who.id, who.email, who.name) if cell)
            if named and (reason := no_student(who, row, columns)):
                notices.append(_("{place}: left out {reason}.", place=place, reason=reason))
            else:
                faults.append(
                    join(
                        "",
                        [
                            place,
                            ": ",
                            named or _("a row with no name"),
                            " ",
                            match.doubt,
                            ". ",
                            _SETTLE,
                        ],
                    )
                )
            continue
        if table.overflows(row):
            faults.append(join("", [place, " ", OVERFLOW, "."]))
            continue
        notices += [join("", [place, ": ", match.warning, "."])] if match.warning else []
        for at in filled:
            try:
                given = _points(row.cells[at], worth[items[at]]), row
                _check_repeat(given, found.setdefault((match.student.id, items[at]), given))
            except Refusal as fault:
                faults.append(
                    _(
                        "{place}, column {header}: {fault}",
                        place=place,
                        header=repr(table.header[at]),
                        fault=fault,
                    )
                )
    _refuse(faults)
    return PointsTable({key: points for key, (points, _row) in found.items()}, notices)


def _item(title: str, worth: Mapping[str, float]) -> str | None:
    """The item that heads a column, as in `Q1` or `q1 (2,5 pts)`. A lone item may be `Nota`."""
    if title in worth:
        return title
    name = fold(_REMARK.sub("", title))
    if len(worth) == 1 and name in ("nota", "grade", "pontos", "points") and name not in worth:
        return next(iter(worth))
    return next((id for id in worth if fold(id) == name), None)


def _item_columns(table: Spreadsheet, worth: Mapping[str, float]) -> dict[int, str]:
    columns: dict[str, int] = {}
    for at, title in enumerate(table.header):
        if (item := _item(title, worth)) and columns.setdefault(item, at) != at:
            raise Refusal(
                _(
                    "{file}: the columns {header} and {title} both hold the points of {item}. "
                    "Rename or delete one.",
                    file=table.name,
                    header=repr(table.header[columns[item]]),
                    title=repr(title),
                    item=item,
                )
            )
    return {at: item for item, at in columns.items()}


def _unread_columns(table: Spreadsheet, known: set[int]) -> list[str]:
    unread = (
        repr(title[:60])
        for at, title in enumerate(table.header)
        if at not in known and any(row.cells[at] for row in table.rows)
    )
    return notice(_("These columns name no item, and were not read"), unread)


def _points(cell: str, most: float) -> float:
    if isinstance(cell, DateCell):
        raise Refusal(
            _(
                "the points became the date {cell}. Format the column as text, and retype.",
                cell=cell,
            )
        )
    found = _NUMBER.fullmatch(cell)
    if not found or (points := round(float(found[1].replace(",", ".")), 6)) > most:
        raise Refusal(
            _(
                "{cell} is not a number of points from 0 to {most}. Correct it, or empty the "
                "cell to change nothing.",
                cell=repr(cell[:60]),
                most=plain(most),
            )
        )
    return points


def _check_repeat(given: tuple[float, Row], first: tuple[float, Row]) -> None:
    if given[0] != first[0]:
        raise Refusal(
            _(
                "row {number} gives this student {first}, and this one {given}. Correct or "
                "delete one.",
                number=first[1].number,
                first=plain(first[0]),
                given=plain(given[0]),
            )
        )


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = (
            [_("And {count} more.", count=grouped(len(faults) - _FAULTS_SHOWN))]
            if faults[_FAULTS_SHOWN:]
            else []
        )
        raise Refusal(join("\n", [*faults[:_FAULTS_SHOWN], *more, _("Nothing was stored.")]))
