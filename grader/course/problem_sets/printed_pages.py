"""The layout of every page that was printed, found again by the page's QR code."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from db import models as db
from db.database import insert_new
from grader.course.course import Course
from grader.paper_layout import PageLayout, Printing, qr_text


@dataclass(frozen=True)
class PrintedPage:
    set_id: str
    paper_pk: int
    variant: str
    page: int
    """Counts from 1 within its paper."""
    pages: int
    layout: PageLayout
    printing: str
    """Shared by the pages of one paper in one layout: `qr_text(printing, n)` finds page n."""


def paper_key(course: Course, set_id: str, variant: str) -> int:
    query = select(db.papers.c.pk).filter_by(set_id=set_id, variant=variant)
    with course.reading() as connection:
        return int(connection.execute(query).scalar_one())


def store_pages(course: Course, printings: Iterable[tuple[int, Printing]]) -> None:
    """Record each printing with the key of its paper. One that is known already adds nothing."""
    rows = [
        {
            "paper_pk": paper_pk,
            "code": qr_text(printing.name, page),
            "printing": printing.name,
            "page": page,
            "pages": len(printing.pages),
            "layout": layout.to_json(),
        }
        for paper_pk, printing in printings
        for page, layout in enumerate(printing.pages, start=1)
    ]
    with course.writing() as connection:
        insert_new(connection, db.printed_pages, rows)


def find_page(course: Course, qr_text: str) -> PrintedPage | None:
    """The page whose QR code says this, or None if this course never printed it."""
    p, papers = db.printed_pages.c, db.papers.c
    query = (
        select(papers.set_id, papers.pk, papers.variant, p.page, p.pages, p.layout, p.printing)
        .select_from(db.printed_pages.join(db.papers))
        .where(p.code == qr_text)
    )
    with course.reading() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    layout = PageLayout.from_json(row.layout)
    return PrintedPage(row.set_id, row.pk, row.variant, row.page, row.pages, layout, row.printing)
