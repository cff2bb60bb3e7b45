"""Tells the instructor that a set was reworded after it was printed: paper shows no erratum."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from sqlalchemy import func, select

from db import models as db
from exercises.text import Text
from grader.course.course import Course
from grader.course.problem_sets.wording import load_wording


def reworded_since_printing(
    course: Course, path: Path, instructions: Text | None, statements: Mapping[str, Text | None]
) -> Iterator[str]:
    """A notice that lasts until the next printing. `statements` are today's, by item.

    Only the words as issued are stored, so the file's time tells whether a printing had today's.
    """
    last = select(func.max(db.printings.c.made_at)).filter_by(set_id=path.stem)
    printed = (
        db.papers.c.set_id == path.stem,
        db.papers.c.pk.in_(select(db.printed_pages.c.paper_pk)),
    )
    of_items = select(db.items.c.id, db.problems.c.statement).select_from(
        db.problems.join(db.items).join(db.papers)
    )
    with course.reading() as connection:
        printed_at = connection.scalar(last)
        if not printed_at or path.stat().st_mtime <= printed_at.timestamp():
            return
        told = connection.scalars(select(db.papers.c.instructions).where(*printed).distinct()).all()
        asked = connection.execute(of_items.where(*printed).distinct()).all()
    changed = ["the instructions"] if any(load_wording(t) != instructions for t in told) else []
    for id, statement in statements.items():
        if any(item == id and load_wording(issued) != statement for item, issued in asked):
            changed.append(id)
    if changed:
        yield (
            f"{path}: you reworded {', '.join(changed)}, and the set has been printed. Sheets "
            "from before that change have the old words. Print them again, or tell the class."
        )
