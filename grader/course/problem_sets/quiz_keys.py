"""Compares the keys of issued review questions with those of the current bank."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from db import models as db
from exercises.kinds.review import Data, solve
from exercises.quiz.bank import Bank
from exercises.quiz.issued import is_replaced, todays_key
from exercises.refusal import Refusal
from grader.course.config import read_toml
from grader.course.course import Course
from grader.course.problem_sets.loading import CURRENT_PARTS, ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.marking.job import stored_parts
from grader.render.wording import bad_formulas

SAMPLE = 200
"""How many of an item's problems are compared with the bank when its set is opened."""


def with_todays_key(bank: Bank, frozen: dict[str, Any]) -> dict[str, Any]:
    """A review problem's data with the bank's current key."""
    data = Data.model_validate(frozen)
    key = todays_key(data, bank)
    if data.choices and data.type != "order" and not any(note.right for note in key.notes):
        raise Refusal("some students were shown no choice that is now right, so annul it")
    return data.model_copy(update={"key": key}).model_dump(mode="json")


def question_edits(course: Course, problem_set: ProblemSet) -> Iterator[str]:
    """For the instructor: what `questions.toml` says that the set's students do not get."""
    path = course.folder / "questions.toml"
    items = [item for item in problem_set.items if item.words.bank and not item.annulled]
    if not (items and path.is_file()):
        return
    # Not refused: a text from before formulas existed may look like one, and is shown as typed.
    yield from bad_formulas(read_toml(path), str(path))
    for item in items:
        replaced, rekeyed, bank = set(), set(), item.words.bank or {}
        for data, stored in _issued(course, problem_set.id, item.id):
            today = data.model_copy(update={"key": todays_key(data, bank)})
            if is_replaced(data, bank):
                replaced.add(data.question)
            elif data.type != "written" and tuple(solve(today)) != stored_parts(stored):
                rekeyed.add(data.question)
        for name in () if policy_for(None, problem_set).released else sorted(replaced):
            yield (
                f"{path}: `{name}` no longer has the form that {problem_set.id} issued as "
                f"{item.id}. Students keep their choices and keys. Undo the edit, or give the item "
                "a new id to issue it afresh."
            )
        for name in sorted(rekeyed):
            yield (
                f"{path}: the key of `{name}` changed after {problem_set.id} issued it as "
                f"{item.id}. The old key still marks and explains. To see what the new one would "
                f"change: treegrade regrade {problem_set.id}"
            )


def _issued(course: Course, set_id: str, item: str) -> list[tuple[Data, str]]:
    query = select(db.problems.c.data, CURRENT_PARTS).select_from(db.problems.join(db.items))
    query = query.where(db.items.c.set_id == set_id, db.items.c.id == item)
    with course.reading() as connection:
        rows = connection.execute(query.order_by(db.problems.c.pk).limit(SAMPLE)).all()
    return [(Data.model_validate(json.loads(data)), parts) for data, parts in set(map(tuple, rows))]
