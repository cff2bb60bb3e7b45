"""A set's code items with their test cases, and checking code against them without submitting."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sqlalchemy import select

from db import models as db
from exercises.parts import Code, Part
from exercises.refusal import Refusal
from exercises.tasks.catalogue import TASKS
from grader.course.course import Course
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.variants import draw_cases
from grader.marking.code import local_check
from grader.marking.code.marker import CodeItem
from grader.marking.code.presence import presence
from grader.marking.results import ItemResult, Result


def code_items(
    course: Course, problem_set: ProblemSet, items: Sequence[Item] | None = None
) -> dict[str, CodeItem]:
    """Each code item's part and cases, by its id. An item not yet issued is drawn, not stored."""
    query = select(db.items.c.id, db.items.c.cases).where(db.items.c.set_id == problem_set.id)
    with course.reading() as connection:
        cases = {row.id: row.cases for row in connection.execute(query)}
    return {
        item.id: CodeItem(
            item.code,
            cases.get(item.id) or draw_cases(course, problem_set, item),
        )
        for item in (problem_set.items if items is None else items)
        if item.is_code
    }


def check_set(course: Course, problem_set: ProblemSet, paths: Sequence[Path]) -> Result:
    """The result that `submit` would give these files, with nothing stored and no deadline."""
    files = local_check.read_files(paths).all
    marked = _mark(course, problem_set, problem_set.items, files)
    return Result(None, problem_set.id, tuple(marked), released=False)


def check_in_course(course: Course, sets: Sequence[ProblemSet], paths: Sequence[Path]) -> Result:
    """Mark each function out of 1: as the sets that ask for it do, or else as a built-in task."""
    files = local_check.read_files(paths)
    found: dict[Part, tuple[str, ItemResult]] = {}
    for problem_set in sets:
        items = [item for item in problem_set.items if item.is_code]
        states = presence([item.code for item in items], files.all)
        written = [item for item, state in zip(items, states, strict=True) if state != "absent"]
        for result in _mark(course, problem_set, written, files.all):
            found.setdefault(result.parts[0], (f"{problem_set.id}/{result.id}", result))
    names = [part.id for part in found]
    results = [
        ItemResult(
            place if names.count(part.id) > 1 else part.id, r.marks[0].credit, 1, r.parts, r.marks
        )
        for part, (place, r) in found.items()
    ]
    others = [entry for name, entry in TASKS.items() if name not in names]
    results += local_check.check_tasks(others, files)
    if not results:
        asked = [item.code for each in sets for item in each.items if item.is_code]
        raise local_check.nothing_to_check(files, [*asked, *(entry.part() for entry in others)])
    return Result(None, None, tuple(results), released=True)


def _mark(
    course: Course, problem_set: ProblemSet, items: Sequence[Item], files: Mapping[str, bytes]
) -> Iterator[ItemResult]:
    asked = code_items(course, problem_set, items)
    starter = problem_set.starter.code if problem_set.starter else ""
    marks = local_check.mark_locally(list(asked.values()), files, course.limits, starter)
    for (id, one), mark in zip(asked.items(), marks, strict=True):
        points = problem_set.item(id).points
        yield ItemResult(id, points * mark.credit, points, (one.part,), (mark,))


def starter_gaps(problem_set: ProblemSet) -> Iterator[str]:
    """A notice for each item whose function the instructor's starter never mentions."""
    if starter := problem_set.starter:
        for item in problem_set.items:
            if item.is_code and not re.search(rf"\b{item.code.id}\b", starter.code):
                yield f"The starter has no `{item.code.id}`, which item {item.id} asks for."


def task_edits(problem_set: ProblemSet) -> Iterator[str]:
    """A notice for each of the course's own tasks that was edited after it was issued."""
    for item in problem_set.items:
        if item.issued and item.code.spec.returns == "value":
            start = (
                f"tasks/{item.code.task}.py changed after {problem_set.id} issued it as {item.id}."
            )
            try:
                [today] = item.recipe.draw(0).parts
            except Refusal as refusal:
                yield f"{start} The old model still marks, and the new one fails: {refusal}"
                continue
            old = item.code
            if isinstance(today, Code) and (today.answer, today.spec) != (old.answer, old.spec):
                yield (
                    f"{start} The old model still marks. To see what the new one would change: "
                    f"treegrade regrade {problem_set.id}"
                )
