"""Reading a roster as Moodle, Canvas, SIGAA, Google or a spreadsheet gives it."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.columns import IDENTITY, Columns, Identity, fold, words
from grader.lms.gradebooks import notice
from grader.lms.models import Roster, Student
from grader.lms.spreadsheets import DateCell
from grader.lms.student_matching import id_key, name_key
from grader.lms.tables import OVERFLOW, Row, Spreadsheet, read_table
from grader.translation import join, staff_translator

_ = staff_translator("staff")

_ID_BYTES = 200
_SECTION_LENGTH = 200
_EXPONENT = re.compile(r"\d+[.,]\d+e[+-]?\d+|\de[+-]\d+", re.IGNORECASE)
_TEST_STUDENTS = {
    name_key(name)
    for name in (
        "Test Student",
        "Aluno de teste",
        "Aluno teste",
        "Estudante de teste",
        "Testar aluno",
    )
}
# The first words of the summary rows that gradebooks add above and below the students.
_SUMMARIES = {"date", "data", "points", "pontos", "total", "average", "media", "class"}
_TEACHERS = _(
    "Moodle's list of participants includes teachers, and does not say who they "
    "are. Take any off with `treegrade roster remove ID`. For students alone, "
    "filter that list by the role Student (Papéis: Estudante) before you download "
    "it, or import Grades > Export (Notas > Exportar)."
)


def read_roster(
    path: Path,
    named: Mapping[str, str] | None = None,
    section: str | None = None,
    staff: Iterable[str] = (),
) -> Roster:
    """The students in a file. The id is the student number, else email, login or Canvas id.

    `named` gives the headers of the id, name or email columns. `section` is everyone's section.
    From Moodle's list of participants, which has teachers too, the emails in `staff` are dropped.
    """
    table, columns = _read(path, named or {})
    students: dict[str, tuple[Student, Row]] = {}
    notices, has_teachers = [], _is_participants(path, table, columns)
    teachers = set(map(id_key, staff)) if has_teachers else set()
    for row in table.rows:
        who = columns.identity(row)
        if row.cells == table.header or (
            columns.has("canvas_id") and not who.canvas_id and not who.id
        ):
            continue  # a header repeated on each page, or Canvas's posting and points rows
        if reason := no_student(who, row, columns):
            notices.append(_("{place}: left out {reason}.", place=table.place(row), reason=reason))
            continue
        if id_key(who.email) in teachers:
            notices.append(
                _(
                    "{place}: left out {email}, who is on the staff.",
                    place=table.place(row),
                    email=who.email,
                )
            )
            continue
        student = _student(who, row, table, columns)
        first, first_row = students.setdefault(id_key(student.id), (student, row))
        if first_row is not row:
            _check_repeat(
                student,
                first,
                _("{place} and row {number}", place=table.place(row), number=first_row.number),
            )
            notices.append(
                _(
                    "{place}: {id} repeats row {number}.",
                    place=table.place(row),
                    id=student.id,
                    number=first_row.number,
                )
            )
    if not students:
        raise Refusal(_("{file} has a header but no students.", file=table.name))
    if has_teachers:
        groupless = [s.id for s, row in students.values() if not columns.get(row, "section")]
        notices.append(_TEACHERS)
        if len(groupless) < len(students):
            notices += notice(_("In no group, as teachers often are"), groupless)
    if section:
        columns.at.pop("section", None)
    cells = {student: columns.get(row, "section") for student, row in students.values()}
    alone = set(cells.values())
    found = [replace(s, section=_section(section or cell, alone)) for s, cell in cells.items()]
    doubtful = (
        s.id for s, cell in zip(found, cells.values(), strict=True) if cell and not s.section
    )
    notices += notice(_("In several groups, so give their section with --section"), doubtful)
    notices += notice(_("Ignored the columns"), _ignored(table, columns))
    return Roster(tuple(found), tuple(notices))


def _read(path: Path, named: Mapping[str, str]) -> tuple[Spreadsheet, Columns]:
    if named:
        wanted = {fold(title) for title in named.values()}
        titles = ", ".join(f"`{title}`" for title in named.values())
        table = read_table(path, lambda cells: wanted <= set(map(fold, cells)), titles)
    else:
        table = read_table(
            path,
            _is_header,
            _(
                "an id (or matrícula) or an email column, such as id,name,email. If yours has "
                "another header, name it with --id COLUMN"
            ),
        )
    columns, headers = Columns(table.header), list(map(fold, table.header))
    chosen = {meaning: headers.index(fold(title)) for meaning, title in named.items()}
    columns.at = {m: at for m, at in columns.at.items() if at not in chosen.values()} | chosen
    if _takes_code_for_id(columns):
        columns.at["id"] = columns.at.pop("code")
    return table, columns


def _is_participants(path: Path, table: Spreadsheet, columns: Columns) -> bool:
    """Whether this is the download of a Moodle course's Participants page."""
    has_groups = fold(table.header[-1]) in ("groups", "grupos")
    return columns.has("last") and (has_groups or "_participants" in path.stem)


def _takes_code_for_id(columns: Columns) -> bool:
    """Beside an email, a bare "Código" may be the course's, and is not what names the student."""
    return columns.has("code") and not columns.has("id", "email", "login", "canvas_id")


def _section(cell: str, alone: Container[str]) -> str | None:
    """A student's section. Moodle lists all their groups, of which one may be a section.

    That is the one with such a name, or else one that some student is in `alone`.
    """
    if len(cell) > _SECTION_LENGTH:
        raise Refusal(
            _(
                "The section {cell}… has over {section_length} characters.",
                cell=repr(cell[:40]),
                section_length=_SECTION_LENGTH,
            )
        )
    groups = ["".join(filter(str.isprintable, group)).strip() for group in cell.split(", ")]
    if len(groups) > 1:
        titled = [group for group in groups if set(words(group)) & {"turma", "section", "secao"}]
        groups = titled or [group for group in groups if group in alone]
    return groups[0] or None if len(groups) == 1 else None


def _ignored(table: Spreadsheet, columns: Columns) -> list[str]:
    used = {columns.at.get(meaning) for meaning in (*IDENTITY, "canvas_id", "section")}
    return [title[:40] for at, title in enumerate(table.header) if title and at not in used]


def _is_header(cells: Sequence[str]) -> bool:
    columns = Columns(cells)
    if not columns.has("id", "email", "login", "canvas_id"):
        return columns.has("code") and columns.has("name", "first")
    # A title such as "E-mail: | teacher@example.edu" has one known cell, beside its value.
    known = sum(columns.has(meaning) for meaning in (*IDENTITY, "canvas_id"))
    return known > 1 or not any(re.search(r"[@:]|^\d+$", cell) for cell in cells)


def no_student(who: Identity, row: Row, columns: Columns) -> str:
    """A description of a row that is not a student, such as a total, or "" for a student's row."""
    filled = [cell for cell in row.cells if cell]
    if who.canvas_id and not (who.id or who.email) and name_key(who.name) in _TEST_STUDENTS:
        return _("Canvas's test student ({name})", name=repr(who.name))
    if who.email or who.canvas_id or not filled:
        return ""
    summary = (words(filled[0]) or [""])[0] in _SUMMARIES and fold(who.id).isalpha() == bool(who.id)
    note = len(filled) == 1 and " " in who.id and len(row.cells) > 1
    if summary or note or not (who.id or who.name or who.login):
        return _("{filled}, which names no student", filled=repr(filled[0][:60]))
    return ""


def _student(who: Identity, row: Row, table: Spreadsheet, columns: Columns) -> Student:
    place = table.place(row)
    student_id = unicodedata.normalize("NFC", who.id or who.email or who.login or who.canvas_id)
    if not student_id:
        raise Refusal(
            _(
                "{place}: {name} has no id and no email. Add one, or delete the row.",
                place=place,
                name=repr(who.name),
            )
        )
    if who.id and isinstance(row.cells[columns.at["id"]], DateCell):
        raise Refusal(
            _(
                "{place}: the id became a date. Format the column as text and retype it.",
                place=place,
            )
        )
    if fault := id_fault(student_id):
        raise Refusal(
            _(
                "{place}: the id {student_id} {fault}.",
                place=place,
                student_id=repr(student_id[:60]),
                fault=fault,
            )
        )
    if table.overflows(row) and not who.email and any("@" in cell for cell in row.cells):
        raise Refusal(join("", [place, " ", OVERFLOW, "."]))
    name = "".join(c for c in unicodedata.normalize("NFC", who.name) if c.isprintable())
    email = who.email if who.email.isprintable() else ""
    return Student(student_id, name or student_id, email or None, who.canvas_id or None)


def id_fault(student_id: str) -> str:
    """Why an id cannot name a folder, and the fix."""
    if _EXPONENT.fullmatch(student_id):
        return _("was rounded by a spreadsheet. Export the roster again, with the column as text")
    if re.search(r"[/\\]|\.\.|^\.", student_id):
        return _("cannot name a folder. Remove any slash, two dots in a row or leading dot")
    if not student_id.isprintable():
        return _("holds a control character. Retype it")
    if len(student_id.encode("utf-8")) > _ID_BYTES:
        return _("is longer than {id_bytes} bytes. Shorten it", id_bytes=_ID_BYTES)
    return ""


def _check_repeat(student: Student, first: Student, places: str) -> None:
    if student.id != first.id and "@" not in student.id:
        raise Refusal(
            _(
                "{places}: the ids {id} and {other} differ only in letter case, so they would "
                "share a folder. Change one.",
                places=places,
                id=repr(student.id),
                other=repr(first.id),
            )
        )
    same_email = id_key(student.email or "") == id_key(first.email or "")
    if name_key(student.name) != name_key(first.name) or not same_email:
        raise Refusal(
            _(
                "{places}: two students have the id {id}. Change or delete one.",
                places=places,
                id=repr(student.id),
            )
        )
