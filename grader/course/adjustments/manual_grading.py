"""Manual grading of written answers, grouped and ordered so that they are quick to mark."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, select

from db import models as db
from db.database import insert_rows
from exercises.parts import Code, Tree, Written
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.text import fold, plain
from grader.batching import chunks
from grader.course.adjustments.overrides import remark
from grader.course.autograding.jobs import later_mark, mark_row
from grader.course.course import Course, user_name
from grader.course.grades.grade import ItemGrade, derive_grade
from grader.course.grades.queries import load_records
from grader.course.grades.records import Answer, Mark
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_members
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.variants import StoredProblem, load_papers
from grader.marking.job import marked
from grader.marking.marks import PartMark, Verdict
from grader.translation import staff_translator

_ = staff_translator("staff")

LOOKAHEAD = 250
"""How many groups are searched for the most similar one, so that ordering takes linear time."""


@dataclass(frozen=True)
class Marking:
    """What a person gave a written answer: a credit from 0 to 1, or None so far, and a comment."""

    credit: float | None
    comment: str | None

    def __str__(self) -> str:
        return self.words

    @property
    def words(self) -> str:
        given = (
            _("no mark")
            if self.credit is None
            else _("{share}%", share=plain(round(100 * self.credit, 4)))
        )
        return (
            _("{given}, with “{comment}”", given=given, comment=self.comment)
            if self.comment
            else given
        )


class StaleMark(Refusal):
    """Someone else marked an answer after it was shown. `found` has each answer's marking now."""

    def __init__(self, found: Mapping[int, Marking], theirs: Marking) -> None:
        super().__init__(
            _(
                "Not saved: someone else has marked this meanwhile, and gave {theirs}.",
                theirs=theirs.words,
            )
        )
        self.found = found


@dataclass
class AnswerGroup:
    """Anonymous answers that differ only in letter case, spacing or a final full stop."""

    text: str
    credit: float | None
    """From 0 to 1, or None if they are not marked yet."""
    comment: str | None
    answers: list[int] = field(default_factory=list)

    @property
    def marking(self) -> Marking:
        return Marking(self.credit, self.comment)


@dataclass
class GradingQueue:
    """The answers to one written question, in groups."""

    item: Item
    problem: Problem
    part: Written | Tree | Code
    """A tree or code comes here only as a picture from a scanned paper."""
    groups: list[AnswerGroup] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    """The comments already given on this question, for reuse."""


def grading_queues(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    *,
    again: bool = False,
) -> list[GradingQueue]:
    """The written answers left to mark and, with `again`, those already marked too."""
    queues: dict[tuple[str, str, str], GradingQueue] = {}
    groups: dict[tuple[object, ...], AnswerGroup] = {}
    listed: set[tuple[int, str]] = set()  # each member of a team brings the same answers
    for own, frozen in _written_items(course, problem_set, students):
        problem = frozen.problem
        for part in (part for part in problem.parts if isinstance(part, Written | Tree | Code)):
            question = own.item.id, json.dumps(problem.data), part.id
            if question not in queues:
                queues[question] = GradingQueue(own.item, problem, part)
            queue = queues[question]
            for answer, mark in _part_marks(own, part):
                credit = _marking(mark, part.id).credit
                if mark.comment and mark.comment not in queue.comments:
                    queue.comments.append(mark.comment)
                is_wanted = _matters(own, answer) if credit is None else again
                if is_wanted and (answer.pk, part.id) not in listed:
                    listed.add((answer.pk, part.id))
                    text = json.loads(answer.typed or "{}")[part.id].strip()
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
    shown: Mapping[int, Marking] | None = None,
) -> int:
    """Give a group's answers a credit from 0 to 1, and a comment that their students will read.

    Returns the number of marks added. Any answer that is not a written one of this set is skipped.
    `shown` is the marking that the marker saw on each answer. If one has changed since, to anything
    but this same decision, nothing is stored and `StaleMark` is raised.
    """
    if not 0 <= credit <= 1:
        raise Refusal(_("Give a written answer from 0% to 100% of its points."))
    wanted, author, rows = Marking(credit, remark(comment)), author or user_name(), []
    with course.writing() as connection:
        stored = list(_load_answers(connection, problem_set, part_id, answers))
        found = {answer.pk: _marking(mark, part_id) for answer, mark in stored}
        for answer, old in stored:
            current, comment = found[answer.pk], wanted.comment
            seen = shown[answer.pk] if shown else current
            if current not in (seen, wanted):
                if current.credit is not None:
                    raise StaleMark(found, current)
                # An answer's parts share one comment, and another part has just been given one.
                own = None if comment in (seen.comment, current.comment) else comment
                comment = " ".join(filter(None, (current.comment, own))) or None
            parts = [_with_credit(p, credit) if p.id == part_id else p for p in old.parts]
            mark = later_mark(answer, marked(answer.pk, parts), author, comment)
            if (mark.stored, mark.comment) != (old.stored, old.comment):
                rows.append(mark_row(answer, mark))
        insert_rows(connection, db.marks, rows)
    return len(rows)


def awaits_mark(
    course: Course, problem_set: ProblemSet, part_id: str, answers: Collection[int]
) -> bool:
    """Whether any of these answers is still unmarked."""
    with course.reading() as connection:
        stored = _load_answers(connection, problem_set, part_id, answers)
        return any(_marking(mark, part_id).credit is None for _answer, mark in stored)


def count_unmarked(queues: Sequence[GradingQueue]) -> int:
    return sum(len(g.answers) for queue in queues for g in queue.groups if g.credit is None)


def _load_answers(
    connection: Connection, problem_set: ProblemSet, part_id: str, answers: Collection[int]
) -> Iterator[tuple[Answer, Mark]]:
    """Those of the answers that have this written part, each with the mark that counts."""
    for chunk in map(set, chunks(set(answers))):
        owners = select(db.attempts.c.student_pk).join(db.answers)
        students = load_members(connection, owners.where(db.answers.c.pk.in_(chunk)))
        records = {r.holder: r for r in load_records(connection, problem_set.id, students).values()}
        for answer in (a for r in records.values() for own in r.answers.values() for a in own):
            if answer.pk in chunk and answer.mark and _is_marked_manually(answer, part_id):
                yield answer, answer.mark


def _marking(mark: Mark, part_id: str) -> Marking:
    given = next(part for part in mark.parts if part.id == part_id)
    return Marking(None if given.verdict == "pending" else given.credit, mark.comment)


def _written_items(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[tuple[ItemGrade, StoredProblem]]:
    for chunk in chunks(students):
        with course.reading() as connection:
            records = load_records(connection, problem_set.id, chunk)
            theirs = db.papers.c.holder.in_([record.holder for record in records.values()])
            papers = {paper.holder: paper for paper in load_papers(connection, problem_set, theirs)}
        for record in records.values():
            for own in derive_grade(problem_set, record).items:
                if any(mark.state != "settled" for each in own.eligible for mark in each.marks):
                    yield own, papers[record.holder].problems[own.item.id]


def _part_marks(own: ItemGrade, part: Written | Tree | Code) -> Iterator[tuple[Answer, Mark]]:
    for answer in own.eligible:
        if (mark := answer.mark) and _is_marked_manually(answer, part.id):
            yield answer, mark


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
