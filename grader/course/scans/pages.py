"""Stores one scanned page, and decides which of its boxes need no person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, select

from db import models as db
from db.amended import SCAN_IS_VOID, SCAN_IS_VOID_WITH_IMPORT
from db.database import insert_rows
from exercises.parts import Code, Part, Tree, Written
from exercises.text import Text
from grader.course.course import Course
from grader.course.people.teams import holder
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.printed_pages import PrintedPage
from grader.course.problem_sets.variants import Variant, load_papers
from grader.course.submissions.imports import RunningImport
from grader.files import digest
from grader.marking.on_paper import stand_in
from grader.marking.typed import mark_typed
from grader.paper_layout import Box
from grader.translation import translator

if TYPE_CHECKING:
    from grader.scanning import Reading

_ = translator("scans")

_Values = dict[str, Any]


@dataclass(frozen=True)
class ReadPage:
    printed: PrintedPage
    where: str
    picture: bytes
    readings: Sequence[tuple[Box, "Reading"]]


@dataclass(frozen=True)
class Kept:
    sheet: int
    """The key of its scanned paper."""
    is_new: bool
    why: Text | None = None
    """What the instructor should know about it."""


def keep_page(
    course: Course,
    problem_set: ProblemSet,
    page: ReadPage,
    batch: RunningImport,
    *,
    is_repeat: bool,
) -> Kept:
    """Store a page, unless it adds nothing. `is_repeat` is for a picture seen before in this run.

    Where a second copy of a page shows other writing, a person is given both pictures.
    """
    printed, fingerprint, p = page.printed, digest(page.picture), db.scanned_pages.c
    with course.reading() as connection:
        [paper] = load_papers(connection, problem_set, db.papers.c.pk == printed.paper_pk)
    boxes = _boxes(page, paper)
    names = {"number": printed.page, "code": printed.variant}
    doubled = _("Page {number} of paper {code} came twice. It counts once.", **names)
    with course.writing() as connection:
        last = _last_sheet(connection, printed.paper_pk)
        query = select(p.digest, p.number).filter_by(scanned_paper_pk=last and last.pk)
        known = dict(connection.execute(query).all())
        if last and fingerprint in known and not last.with_import:
            voided = _("Paper {code} was voided. Undo that to have it count.", code=printed.variant)
            return Kept(last.pk, False, voided if last.void else doubled if is_repeat else None)
        if last and not last.void:
            sheet, is_double = last.pk, printed.page in known.values()
        else:
            sheet, is_double = _add_sheet(connection, problem_set, printed), False
        if not _add_boxes(connection, sheet, boxes) and is_double:
            return Kept(sheet, False, doubled)
        row = {"number": printed.page, "source": page.where, "digest": fingerprint}
        connection.execute(
            db.scanned_pages.insert(), row | {"scanned_paper_pk": sheet, "picture": page.picture}
        )
        change, revision = db.scanned_papers.update(), db.scanned_papers.c.revision + 1
        number = batch.record(connection)
        connection.execute(
            change.filter_by(pk=sheet).values(revision=revision, import_number=number)
        )
    differs = _(
        "Page {number} of paper {code} came twice, and the two differ. A person is shown both.",
        **names,
    )
    return Kept(sheet, True, differs if is_double else None)


def _boxes(page: ReadPage, paper: Variant) -> list[tuple[_Values, bool]]:
    """The row of each box, and whether its reading is confident."""
    parts: Mapping[tuple[str, str], Part] = {
        (item, part.id): part for item, problem in paper.problems.items() for part in problem.parts
    }
    rows = []
    for box, reading in page.readings:
        part, text = parts.get((box.item, box.part)), None
        if box.kind == "name":
            kind = "name"
        elif part is None:  # its item has been taken out of the set
            continue
        elif isinstance(part, Tree | Written | Code):
            kind, name = "drawn", f"{box.item} {box.part}".encode()
            text = None if reading.blank else stand_in(digest(page.picture + name))
        else:
            kind = "typed"
            is_right = _is_right(paper.problems[box.item].parts, part.id, reading.text)
            text = reading.text if reading.confident and is_right else None
        row = {"item_id": box.item, "part_id": box.part, "kind": kind, "text": text}
        read = {"proposed": reading.text, "blank": reading.blank, "picture": reading.picture}
        rows.append((row | read, reading.confident))
    return rows


def _is_right(parts: Sequence[Part], id: str, text: str) -> bool:
    """Marked by itself, since following through would rest on readings that nobody has checked."""
    return any(mark.verdict == "correct" for mark in mark_typed(parts, {id: text}))


def _last_sheet(connection: Connection, paper: int) -> Any:
    key = db.scanned_papers.c.pk
    query = select(key, SCAN_IS_VOID.label("void"), SCAN_IS_VOID_WITH_IMPORT.label("with_import"))
    return connection.execute(query.filter_by(paper_pk=paper).order_by(key.desc())).first()


def _add_sheet(connection: Connection, problem_set: ProblemSet, printed: PrintedPage) -> int:
    paper = connection.execute(db.papers.select().filter_by(pk=printed.paper_pk)).one()
    owner = paper.holder or paper.issued_to
    row = {
        "paper_pk": paper.pk,
        "student_pk": owner and holder(problem_set.teams, owner),
        "set_id": problem_set.id,
        "printed_pages": printed.pages,
        **dict.fromkeys(("import_number", "revision", "submitted"), 0),
    }
    adding = db.scanned_papers.insert().returning(db.scanned_papers.c.pk)
    return int(connection.execute(adding, row).scalar_one())


def _add_boxes(connection: Connection, sheet: int, boxes: Sequence[tuple[_Values, bool]]) -> bool:
    """Store the new boxes, and reopen those that differ. Returns whether there were any."""
    b = db.scanned_boxes.c
    query = select(b.pk, b.item_id, b.part_id, b.proposed, b.text, b.blank)
    rows = connection.execute(query.filter_by(scanned_paper_pk=sheet))
    stored = {(row.item_id, row.part_id): row for row in rows}
    fresh, drawn, differing = [], [], []
    for new, is_confident in boxes:
        if (old := stored.get((new["item_id"], new["part_id"]))) is None:
            fresh.append(new | {"scanned_paper_pk": sheet})
        elif new["blank"]:
            continue
        elif old.blank or (is_confident and new["proposed"] not in (old.proposed, old.text)):
            differing.append((old, new))
        elif new["kind"] == "drawn":  # two drawings cannot be compared
            drawn.append((old, new))
    insert_rows(connection, db.scanned_boxes, fresh)
    for old, new in differing + drawn if differing else ():
        values = {
            "text": new["text"] if new["kind"] == "drawn" else None,
            "proposed": new["proposed"] if old.blank else old.proposed,
            "second_picture": new["picture"],
            "checked_by": None,
            "blank": False,
        }
        connection.execute(db.scanned_boxes.update().filter_by(pk=old.pk).values(values))
    return bool(fresh or differing)
