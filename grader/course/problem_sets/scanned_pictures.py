"""Finds the stored pictures of scanned papers, for the pages that show them."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from db import models as db
from db.amended import SCAN_IS_VOID
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_holder
from grader.render.images import Image

PictureKind = Literal["page", "box", "second"]

_COLUMNS = {
    "page": db.scanned_pages.c.picture,
    "box": db.scanned_boxes.c.picture,
    "second": db.scanned_boxes.c.second_picture,
}


@dataclass(frozen=True)
class ScannedPage:
    pk: int
    number: int
    source: str
    void: bool


def scanned_pages(
    course: Course, set_id: str, student: EnrolledStudent, *, with_void: bool = False
) -> list[ScannedPage]:
    """The pages of a student's paper, or of their team's."""
    p, s = db.scanned_pages.c, db.scanned_papers.c
    query = select(p.pk, p.number, p.source, SCAN_IS_VOID).join_from(
        db.scanned_pages, db.scanned_papers
    )
    with course.reading() as connection:
        own = s.set_id == set_id, s.student_pk == load_holder(connection, set_id, student.pk)
        rows = connection.execute(query.where(*own).order_by(s.pk, p.number, p.pk))
        return [page for row in rows if not (page := ScannedPage(*row)).void or with_void]


def drawn_box(course: Course, answer: int, part_id: str) -> tuple[int, bool] | None:
    """The key of the box in which an answer was drawn, and whether it has a second picture."""
    a, b, s = db.answers.c, db.scanned_boxes.c, db.scanned_papers.c
    query = (
        select(b.pk, b.second_picture.is_not(None))
        .select_from(db.answers.join(db.problems))
        .join(db.scanned_papers, s.paper_pk == db.problems.c.paper_pk)
        .join(db.scanned_boxes, b.scanned_paper_pk == s.pk)
        .where(a.pk == answer, b.part_id == part_id, b.kind == "drawn")
        .where(b.text != "", a.typed.contains(b.text))
    )
    with course.reading() as connection:
        row = connection.execute(query).first()
    return (row[0], row[1]) if row else None


def load_picture(course: Course, kind: PictureKind, key: int) -> Image | None:
    column = _COLUMNS[kind]
    with course.reading() as connection:
        content = connection.scalar(select(column).where(column.table.c.pk == key))
    if not content:
        return None
    return Image(f"{kind}-{key}", content, "png" if content.startswith(b"\x89PNG") else "jpg")


def has_scans(course: Course, set_id: str) -> bool:
    with course.reading() as connection:
        query = select(db.scanned_papers.c.pk).filter_by(set_id=set_id).limit(1)
        return connection.scalar(query) is not None


def has_unnamed_scans(course: Course, set_id: str) -> bool:
    """Whether a scanned paper is still nobody's, because its name has not been read."""
    unnamed = select(db.scanned_papers.c.pk).filter_by(set_id=set_id, student_pk=None)
    with course.reading() as connection:
        return connection.scalar(unnamed.where(~SCAN_IS_VOID).limit(1)) is not None
