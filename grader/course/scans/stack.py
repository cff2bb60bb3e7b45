"""Reads a stack of scanned pages, one at a time, as one import."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from db import models as db
from exercises.refusal import Refusal
from exercises.text import Text
from grader.batching import chunks
from grader.course.course import Course
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.printed_pages import find_page
from grader.course.scans.gaps import Attention, gaps
from grader.course.scans.pages import ReadPage, keep_page
from grader.course.scans.submitting import submit_changed
from grader.course.submissions.imports import RunningImport
from grader.extras import install_command
from grader.files import digest
from grader.translation import in_both, translator

if TYPE_CHECKING:
    from grader.scanning import Fault, Page

_ = translator("scans")


@dataclass
class Scanned:
    pages: int = 0
    """The pages of this set that were found, of which `new` were stored."""
    new: int = 0
    read: int = 0
    """The boxes of their papers that were accepted with no person."""
    to_check: int = 0
    attention: list[Attention] = field(default_factory=list)
    number: int | None = None
    """Of the import, if anything was new."""


def scan_stack(
    course: Course,
    problem_set: ProblemSet,
    paths: Sequence[Path],
    *,
    uploaded_by: str | None = None,
    progress: Callable[[int], object] = lambda _count: None,
) -> Scanned:
    """Store each new page, and submit each paper that changed. A bad page stops no other."""
    try:
        from grader.scanning import Fault, read_box
    except ImportError as error:
        advice = _(
            "Reading scans needs the `scan` extra: {command}", command=install_command("scan")
        )
        raise Refusal(advice) from error
    for path in paths:
        if not path.exists():
            raise Refusal(f"There is no file or folder {path}.")
    source = Path(paths[0].name) if uploaded_by else paths[0]
    batch = RunningImport(
        problem_set.id, source, None, author=uploaded_by, uploaded=bool(uploaded_by)
    )
    scanned, sheets, seen = Scanned(), set[int](), set[str]()
    for count, page in enumerate(_placed(paths), start=1):
        progress(count)
        why: Text | None
        if isinstance(page, Fault):
            why = in_both(page.reason)
        elif (printed := find_page(course, page.qr_text)) is None:
            why = _("It is not a page of this course.")
        elif printed.set_id != problem_set.id:
            why = _("It is a page of another set: {set}.", set=printed.set_id)
        else:
            readings = [(box, read_box(page, box)) for box in printed.layout.boxes]
            read = ReadPage(printed, str(page.where), page.jpeg(), readings)
            kept = keep_page(
                course, problem_set, read, batch, is_repeat=digest(read.picture) in seen
            )
            seen.add(digest(read.picture))
            sheets.add(kept.sheet)
            scanned.pages, scanned.new, why = scanned.pages + 1, scanned.new + kept.is_new, kept.why
        if why:
            scanned.attention.append((in_both(page.where), why))
    submit_changed(course, problem_set)
    scanned.read, scanned.to_check = _count_boxes(course, sheets)
    scanned.attention += gaps(course, problem_set)
    scanned.number = batch.number
    return scanned


def _placed(paths: Sequence[Path]) -> Iterator["Page | Fault"]:
    """Every page, straightened, or why it cannot be. The empty backs of sheets are passed over."""
    from grader.scanning import Fault, is_empty, pictures, place

    for path in paths:
        for picture in pictures(path):
            if isinstance(picture, Fault):
                yield picture
            elif not (isinstance(page := place(picture), Fault) and is_empty(picture)):
                yield page


def _count_boxes(course: Course, sheets: set[int]) -> tuple[int, int]:
    """How many boxes of these papers were accepted, and how many await a person."""
    b, accepted, waiting = db.scanned_boxes.c, 0, 0
    is_accepted = (b.kind == "typed") & b.text.is_not(None) & b.checked_by.is_(None)
    query = select(func.count().filter(is_accepted), func.count().filter(b.text.is_(None)))
    with course.reading() as connection:
        for chunk in chunks(sheets):
            counts = connection.execute(query.where(b.scanned_paper_pk.in_(chunk))).one()
            accepted, waiting = accepted + counts[0], waiting + counts[1]
    return accepted, waiting
