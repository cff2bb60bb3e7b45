"""Manual grading of written answers, grouped and ordered so that they are quick to mark."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import select

from db import models as db
from db.database import insert_rows
from exercises.parts import Written
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.text import fold
from grader.batching import chunks
from grader.course.adjustments.overrides import remark
from grader.course.autograding.jobs import later_mark, mark_row
from grader.course.course import Course, user_name
from grader.course.grades.grade import ItemGrade, derive_grade
from grader.course.grades.queries import load_records
from grader.course.grades.records import Answer, Mark
from grader.course.people.roster import enrolled, load_students
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.variants import StoredProblem, load_papers
from grader.marking.job import marked
from grader.marking.marks import PartMark, Verdict

LOOKAHEAD = 250
"""How many groups are searched for the most similar one, so that ordering takes linear time."""


@dataclass
class AnswerGroup:
    """Anonymous answers that differ only in letter case, spacing or a final full stop."""

    text: str
    credit: float | None
    """From 0 to 1, or None if they are not marked yet."""
    comment: str | None
    answers: list[int] = field(default_factory=list)


@dataclass
class GradingQueue:
    """The answers to one written question, in groups."""

    item: Item
    problem: Problem
    part: Written
    groups: list[AnswerGroup] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    """The comments already given on this question, for reuse."""


def grading_queues(
    course: Course, problem_set: ProblemSet, *, again: bool = False
) -> list[GradingQueue]:
    """The written answers left to mark and, with `again`, those already marked too."""
    queues: dict[tuple[str, str, str], GradingQueue] = {}
    groups: dict[tuple[object, ...], AnswerGroup] = {}
    for own, frozen in _written_items(course, problem_set):
        for part in (part for part in frozen.parts if isinstance(part, Written)):
            question = own.item.id, frozen.data, part.id
            if question not in queues:
                queues[question] = GradingQueue(own.item, frozen.problem, part)
            queue = queues[question]
            for answer, mark, given in _part_marks(own, part):
                waiting = given.verdict == "pending"
                if mark.comment and mark.comment not in queue.comments:
                    queue.comments.append(mark.comment)
                if _matters(own, answer) if waiting else again:
                    text = json.loads(answer.typed or "{}")[part.id].strip()
                    credit = None if waiting else given.credit
                    key = question, _normalised(text), credit, mark.comment
                    if key not in groups:
                        groups[key] = AnswerGroup(text, credit, mark.comment)
                        queue.groups.append(groups[key])
                    groups[key].answers.append(answer.pk)
    places = {item.id: place for place, item in enumerate(problem_set.items)}
    left = [
        replace(queue, groups=_order_by_similarity(queue.groups))
        for queue in queues.values()
        if queue.groups
    ]
    return sorted(left, key=lambda queue: places[queue.item.id])


def mark_written(
    course: Course,
    problem_set: ProblemSet,
    part_id: str,
    answers: Sequence[int],
    credit: float,
    *,
    comment: str | None = None,
    author: str | None = None,
) -> int:
    """Give a group's answers a credit from 0 to 1, and a comment that their students will read.

    Returns the number of marks added. Any answer that is not a written one of this set is skipped.
    """
    if not 0 <= credit <= 1:
        raise Refusal("Give a written answer from 0% to 100% of its points.")
    comment, author, rows = remark(comment), author or user_name(), []
    with course.writing() as connection:
        for chunk in map(set, chunks(set(answers))):
            owners = select(db.attempts.c.student_pk).join(db.answers)
            theirs = db.students.c.pk.in_(owners.where(db.answers.c.pk.in_(chunk)))
            records = load_records(connection, problem_set.id, load_students(connection, theirs))
            sent = (a for r in records.values() for own in r.answers.values() for a in own)
            for answer in (answer for answer in sent if answer.pk in chunk):
                if (old := answer.mark) and _is_marked_manually(answer, part_id):
                    parts = [_with_credit(p, credit) if p.id == part_id else p for p in old.parts]
                    mark = later_mark(answer, marked(answer.pk, parts), author, comment)
                    if (mark.stored, mark.comment) != (old.stored, old.comment):
                        rows.append(mark_row(answer, mark))
        insert_rows(connection, db.marks, rows)
    return len(rows)


def _written_items(
    course: Course, problem_set: ProblemSet
) -> Iterator[tuple[ItemGrade, StoredProblem]]:
    for chunk in chunks(enrolled(course)):
        with course.reading() as connection:
            records = load_records(connection, problem_set.id, chunk)
            papers = load_papers(connection, problem_set.id, db.papers.c.holder.in_(records))
        for paper in papers:
            for own in derive_grade(problem_set, records[paper.holder or 0]).items:
                if any(mark.state != "settled" for each in own.eligible for mark in each.marks):
                    yield own, paper.problems[own.item.id]


def _part_marks(own: ItemGrade, part: Written) -> Iterator[tuple[Answer, Mark, PartMark]]:
    for answer in own.eligible:
        if (mark := answer.mark) and _is_marked_manually(answer, part.id):
            yield answer, mark, next(given for given in mark.parts if given.id == part.id)


def _is_marked_manually(answer: Answer, part_id: str) -> bool:
    verdicts = ((part.id, part.verdict) for mark in answer.marks for part in mark.parts)
    return (part_id, "pending") in verdicts


def _matters(own: ItemGrade, answer: Answer) -> bool:
    """Whether marking the answer could change the points, or the feedback shows this answer."""
    decided = own.item.annulled or own.override
    return answer in own.undecided or (answer is own.counting and not decided)


def _with_credit(part: PartMark, credit: float) -> PartMark:
    verdict: Verdict = "correct" if credit == 1 else "partial" if credit else "wrong"
    return replace(part, verdict=verdict, credit=float(credit), note=None)


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(". ")


def _order_by_similarity(groups: Sequence[AnswerGroup]) -> list[AnswerGroup]:
    """Order the groups: the largest first, and after each the one with the most similar words."""
    left = [(group, {fold(word) for word in re.findall(r"\w+", group.text)}) for group in groups]
    left.sort(key=lambda entry: (len(entry[0].answers), _normalised(entry[0].text)))
    chain = [left.pop()]
    while left:
        near = range(max(0, len(left) - LOOKAHEAD), len(left))
        chain.append(left.pop(max(near, key=lambda k: _overlap(chain[-1][1], left[k][1]))))
    return [group for group, _ in chain]


def _overlap(these: set[str], those: set[str]) -> float:
    shared = len(these & those)
    return shared and shared / (len(these) + len(those) - shared)
