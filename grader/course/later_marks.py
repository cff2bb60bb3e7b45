"""A mark that a regrade or a person adds to those that an answer has."""

from typing import Any

from grader import __version__
from grader.course.autograding.jobs import FIRST_MARK
from grader.course.config import now
from grader.course.grades.records import Answer, Mark
from grader.marking.job import MarkedAnswer


def later_mark(
    answer: Answer, new: MarkedAnswer, author: str | None = None, comment: str | None = None
) -> Mark:
    """An answer's next mark: a person's if it has an author, or else this grader's."""
    # Never the first number, which a marker who is still at work may yet store.
    number = max([FIRST_MARK, *(mark.number for mark in answer.marks)]) + 1
    version = None if author else __version__
    return Mark(
        number, new.state, new.credit, version, author, new.reason, comment, now(), new.parts
    )


def mark_row(answer: Answer, mark: Mark) -> dict[str, Any]:
    """A mark as its table holds it."""
    names = ("number", "state", "credit", "version", "author", "reason", "comment", "made_at")
    return {"answer_pk": answer.pk, "parts": mark.stored} | {n: getattr(mark, n) for n in names}
