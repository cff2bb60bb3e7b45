"""Compares issued review questions with the current bank. Only keys, not wording, can change."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from db import models as db
from exercises.kinds.review import Data, Note, ReviewKey, solve
from exercises.library import Library
from exercises.quiz.question import ClosedForm, Question, Statement
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.problem_sets.loading import CURRENT_PARTS, ProblemSet
from grader.marking.job import stored_parts

SAMPLE = 200
"""How many of an item's problems are compared with the bank when its set is opened."""


def with_todays_key(library: Library, frozen: dict[str, Any]) -> dict[str, Any]:
    """A review problem's data with the bank's current key, unless the question was reworded."""
    data = Data.model_validate(frozen)
    if (key := _todays_key(library, data)) is None:
        return frozen
    if data.type not in ("written", "order") and not any(note.right for note in key.notes):
        raise Refusal("some students were shown no choice that is now right, so annul it")
    return data.model_copy(update={"key": key}).model_dump(mode="json")


def question_edits(course: Course, problem_set: ProblemSet) -> Iterator[str]:
    """For the instructor: how `questions.toml` now differs from what a set has issued."""
    path = course.folder / "questions.toml"
    for item in problem_set.items:
        if item.spec.kind != "review" or not path.is_file():
            continue
        reworded, rekeyed = set(), set()
        for data, stored in _issued(course, problem_set.id, item.id):
            if (key := _todays_key(course.library, data)) is None:
                reworded.add(data.question)
            elif tuple(solve(data.model_copy(update={"key": key}))) != stored_parts(stored):
                rekeyed.add(data.question)
        for name in sorted(reworded):
            yield (
                f"{path}: `{name}` was reworded after {problem_set.id} issued it as {item.id}. "
                "Students keep their problems and keys, and only newcomers get the new words. "
                "Undo the edit, or give the item a new id to issue it afresh."
            )
        for name in sorted(rekeyed):
            yield (
                f"{path}: the key of `{name}` changed after {problem_set.id} issued it as "
                f"{item.id}. The old key still marks. To see what the new one would change: "
                f"treegrade regrade {problem_set.id}"
            )


def _issued(course: Course, set_id: str, item: str) -> list[tuple[Data, str]]:
    query = select(db.problems.c.data, CURRENT_PARTS).select_from(db.problems.join(db.items))
    query = query.where(db.items.c.set_id == set_id, db.items.c.id == item)
    with course.reading() as connection:
        rows = connection.execute(query.order_by(db.problems.c.pk).limit(SAMPLE)).all()
    return [(Data.model_validate(json.loads(data)), parts) for data, parts in set(map(tuple, rows))]


def _todays_key(library: Library, data: Data) -> ReviewKey | None:
    """The bank's current key, or None if the bank no longer has the wording that was issued."""
    question: Question | None = library.kind("review").options.bank().get(data.question)
    if question is None or question.ask.text != data.ask:
        return None
    notes: tuple[Note, ...] | None = ()
    if data.closed_form is not None:
        form = question.closed.get(data.closed_form)
        notes = _notes(form, data) if form and form.type == data.type else None
    if notes is None:
        return None
    rubric = tuple(point.text for point in question.rubric)
    return ReviewKey(answer=question.answer.text, rubric=rubric, notes=notes)


def _notes(form: ClosedForm, data: Data) -> tuple[Note, ...] | None:
    if form.numbers:  # its text holds random numbers, so it cannot be matched to the bank
        return data.key.notes
    known = {statement.text: statement for statement in form.statements}
    read = [data.claim] if data.claim else data.choices
    if (form.ask and form.ask.text) != data.prompt or any(text not in known for text in read):
        return None
    if data.claim:
        holds = known[data.claim] in form.right
        return tuple(_note(form, known[data.claim], right) for right in (holds, not holds))
    return tuple(_note(form, known[text], known[text] in form.right) for text in data.choices)


def _note(form: ClosedForm, statement: Statement, right: bool) -> Note:
    return Note(
        right=right,
        place=form.order.index(statement) if form.order else 0,
        why=statement.why.text if statement.why else None,
        mistakes=(statement.mistake,) if statement.mistake and not right else (),
    )
