"""Recomputes a set's answer keys from its problems' stored data, and marks every answer again."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import Connection, select

from db import models as db
from db.database import insert_rows
from exercises.kinds.code import with_mended_cases
from exercises.library import Library
from exercises.parts import Choice, Code, Order, Part, Written
from exercises.problem import solve
from exercises.refusal import Refusal
from exercises.stored_parts import dump_parts
from exercises.validation import validate
from grader.batching import chunks
from grader.course.autograding.executors import MAX_IN_FLIGHT, JobRunner
from grader.course.autograding.jobs import ATTEMPTS_AT_A_TIME, later_mark, load_jobs, mark_row
from grader.course.course import Course, decision
from grader.course.grades.grade import derive_grade
from grader.course.grades.queries import load_records
from grader.course.grades.records import Answer, Mark, Record
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_members
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.quiz_keys import with_todays_key
from grader.course.problem_sets.variants import StoredProblem, Variant, load_papers
from grader.marking.code.marker import CodeItem
from grader.marking.job import MarkedAnswer, load_marks
from grader.marking.marks import PartMark

# Failures that a busy machine can cause in code that ran well before.
_CUT_SHORT = ("timeout", "memory", "crash")


@dataclass(frozen=True)
class ItemChange:
    item: str
    before: float | None
    after: float | None
    why: str


@dataclass(frozen=True)
class Change:
    student: EnrolledStudent
    before: float | None
    after: float | None
    items: tuple[ItemChange, ...]


@dataclass
class Regraded:
    """What a regrade does, or would do."""

    changes: list[Change] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    """A message for each key or mark that could not be updated, with the reason."""
    keys: int = 0
    """How many problems get a corrected key."""
    marks: int = 0
    """How many answers get a new mark, whether or not it changes a grade."""


def paper_keys(course: Course, problem_set: ProblemSet) -> list[int]:
    """The primary keys of all of a set's variants, since unanswered ones need correcting too."""
    query = select(db.papers.c.pk).filter_by(set_id=problem_set.id).order_by(db.papers.c.pk)
    with course.reading() as connection:
        return list(connection.scalars(query))


def regrade(
    course: Course,
    problem_set: ProblemSet,
    runner: JobRunner,
    *,
    apply: bool = False,
    author: str | None = None,
    progress: Callable[[list[int]], Iterable[int]] = iter,
) -> Regraded:
    """Preview a regrade or, with `apply`, store it, in one transaction per chunk of variants."""
    done = Regraded()
    recompute = lru_cache(maxsize=256)(
        partial(_recompute_key, course.library, problem_set, code_items(course, problem_set))
    )
    keys = progress(paper_keys(course, problem_set))
    for chunk in chunks(keys, ATTEMPTS_AT_A_TIME * min(runner.count, MAX_IN_FLIGHT)):
        with course.reading() as connection:
            papers, records = _load(connection, problem_set, chunk)
        corrected = _corrections(problem_set, papers, recompute, done.attention)
        fresh = _mark_again(course, problem_set, papers, records, corrected, runner)
        # Loaded again, because others may have sent, marked or regraded while we were marking.
        with course.writing() if apply else course.reading() as connection:
            papers, records = _load(connection, problem_set, chunk)
            new_rows = _NewRows(problem_set, corrected, fresh, decision(None, author), done)
            for paper in papers:
                new_rows.add(paper, records.get(paper.holder or 0, []))
            if apply:
                insert_rows(connection, db.corrections, new_rows.corrections)
                insert_rows(connection, db.marks, new_rows.marks)
        done.keys += len(new_rows.corrections)
        done.marks += len(new_rows.marks)
    done.changes.sort(key=lambda change: change.student.id)
    done.attention = list(dict.fromkeys(done.attention))
    return done


def _load(
    connection: Connection, problem_set: ProblemSet, keys: Sequence[int]
) -> tuple[list[Variant], dict[int, list[Record]]]:
    """The papers and, by holder, the record of each student who answers one."""
    papers = load_papers(connection, problem_set, db.papers.c.pk.in_(keys))
    students = load_members(connection, [paper.holder for paper in papers if paper.holder])
    records: dict[int, list[Record]] = {}
    for record in load_records(connection, problem_set.id, students).values():
        records.setdefault(record.holder, []).append(record)
    return papers, records


def _recompute_key(
    library: Library,
    problem_set: ProblemSet,
    code: Mapping[str, CodeItem],
    item: str,
    kind: str,
    data: str,
) -> StoredProblem:
    values = json.loads(data)
    if bank := problem_set.item(item).words.bank:
        values = with_todays_key(bank, values)
    problem = solve(library.kind(kind), values)
    parts = problem_set.item(item).written_rules.apply(problem.parts)
    if isinstance(part := parts[0], Code) and _asked(parts) == _asked([code[item].part]):
        checked = validate(library.kind(kind).data, values, item)
        parts = (with_mended_cases(checked, part, code[item].cases or ""),)
    return StoredProblem(0, kind, problem.version, data, dump_parts(parts))


def _corrections(
    problem_set: ProblemSet,
    papers: Sequence[Variant],
    recompute: Callable[[str, str, str], StoredProblem],
    attention: list[str],
) -> dict[int, StoredProblem]:
    """The problems whose recomputed answer key differs from the stored one, by primary key."""
    corrected = {}
    for item in problem_set.items:
        for old in filter(None, (paper.problems.get(item.id) for paper in papers)):
            try:
                new = recompute(item.id, old.kind, old.data)
                if new.stored != old.stored and _asked(new.parts) != _asked(old.parts):
                    raise Refusal("its kind now asks for other parts or options")
            except Exception as error:  # An instructor's own kind may raise anything.
                attention.append(f"{item.id}: the key cannot be worked out again ({error}).")
                continue
            if new.stored != old.stored and new.parts != old.parts:
                corrected[old.pk] = new
    return corrected


def _asked(parts: Sequence[Part]) -> list[object]:
    """The parts and options that were asked. If these change, an old answer such as B is void."""

    def details(part: Part) -> object:
        if isinstance(part, Choice | Order):
            return [option.name or option.label for option in part.options]
        return (part.spec.call, part.spec.names) if isinstance(part, Code) else None

    return [(part.id, part.type, details(part)) for part in parts]


def _mark_again(
    course: Course,
    problem_set: ProblemSet,
    papers: Sequence[Variant],
    records: Mapping[int, Sequence[Record]],
    corrected: Mapping[int, StoredProblem],
    runner: JobRunner,
) -> dict[int, MarkedAnswer]:
    problems = {
        answer.pk: paper.problems[item.id]
        for paper in papers
        if paper.holder in records
        for item in problem_set.items
        for answer in records[paper.holder or 0][0].answers.get(item.id, ())
    }
    keys = {answer: corrected.get(old.pk, old).stored for answer, old in problems.items()}
    theirs = db.attempts.c.student_pk.in_(records), db.attempts.c.set_id == problem_set.id
    jobs = [
        replace(job, tasks=tasks)
        for job in load_jobs(course, *theirs)
        if (tasks := tuple(replace(t, parts=keys[t.answer]) for t in job.tasks if t.answer in keys))
    ]
    return {mark.answer: mark for mark in runner.collect(runner.start(jobs))}


@dataclass
class _NewRows:
    """Collects the corrections and marks that one chunk of variants adds to the database."""

    problem_set: ProblemSet
    corrected: Mapping[int, StoredProblem]
    fresh: Mapping[int, MarkedAnswer]
    decided: Mapping[str, object]
    done: Regraded
    corrections: list[dict[str, Any]] = field(default_factory=list)
    marks: list[dict[str, Any]] = field(default_factory=list)

    def add(self, paper: Variant, records: Sequence[Record]) -> None:
        rekeyed = {id: old for id, old in paper.problems.items() if self.correct(old)}
        if not records:
            return
        record = records[0]  # the members of a team have the same answers
        answers, causes = dict(record.answers), {}
        for id in (item.id for item in self.problem_set.items if item.id in answers):
            place = f"{record.student.id}, {id}"
            answers[id] = [self.remark(each, rekeyed.get(id), place) for each in answers[id]]
            causes[id] = dict.fromkeys(
                _why(old, new.marks[-1].parts, rekeyed=id in rekeyed)
                for old, new in zip(record.answers[id], answers[id], strict=True)
                if new is not old
            )
        for record in records:
            self.compare(record, answers, causes)

    def compare(
        self, record: Record, answers: dict[str, list[Answer]], causes: Mapping[str, Iterable[str]]
    ) -> None:
        before = derive_grade(self.problem_set, record)
        after = derive_grade(self.problem_set, replace(record, answers=answers))
        if items := tuple(
            ItemChange(old.item.id, old.points, new.points, "; ".join(causes[old.item.id]))
            for old, new in zip(before.items, after.items, strict=True)
            if old.points != new.points
        ):
            self.done.changes.append(Change(record.student, before.points, after.points, items))

    def correct(self, old: StoredProblem) -> bool:
        new = self.corrected.get(old.pk)
        if new is None or new.stored == old.stored:
            return False
        row = {"problem_pk": old.pk, "version": new.version, "parts": new.stored}
        self.corrections.append({**row, **self.decided})
        return True

    def remark(self, answer: Answer, rekeyed: StoredProblem | None, place: str) -> Answer:
        """The answer with its new mark, if it is to have one."""
        old, new = answer.mark, self.fresh.get(answer.pk)
        if old and old.author:
            if rekeyed and not all(isinstance(part, Written) for part in rekeyed.parts):
                self.done.attention.append(f"{place}: the key changed, but a person marked it.")
        elif new is None:
            self.done.attention.append(f"{place}: sent during the regrade. Regrade again.")
        elif doubt := _doubt(old, new):
            self.done.attention.append(f"{place}: {doubt}.")
        elif not old or _differ(old, new, wording=bool(rekeyed)):
            why = _why(answer, load_marks(new.parts), rekeyed=bool(rekeyed))
            reason = f"Regraded by {self.decided['author']}: {why}"
            mark = later_mark(answer, replace(new, reason=reason))
            self.marks.append(mark_row(answer, mark))
            return replace(answer, marks=(*answer.marks, mark))
        return answer


def _doubt(old: Mark | None, new: MarkedAnswer) -> str:
    """Why the new mark may be the grader's fault and so must not be applied; empty if it is not."""
    parts = load_marks(new.parts)
    if new.state == "error":
        cause = new.reason or next((part.note.en for part in parts if part.note), "")
        return f"we failed to mark it ({cause})"
    if old and new.credit < old.credit:
        if new.state == "unreadable" and old.state != "unreadable":
            return "it can no longer be read"
        if failure := next((part.failure for part in parts if part.failure in _CUT_SHORT), None):
            return f"code that once ran to its end was cut short ({failure})"
    return ""


def _differ(old: Mark, new: MarkedAnswer, *, wording: bool) -> bool:
    """Whether two marks differ. Wording counts only after a new key, as code's output can vary."""
    if wording or old.stored == new.parts:
        return old.stored != new.parts
    return list(map(gist, old.parts)) != list(map(gist, load_marks(new.parts)))


def gist(mark: PartMark) -> str:
    """A mark without its feedback text, such as “wrong (natural-log)”."""
    details = [*mark.mistakes, *filter(None, [mark.failure])]
    share = f" {100 * mark.credit:g}%" if 0 < mark.credit < 1 else ""
    return mark.verdict + share + (f" ({', '.join(details)})" if details else "")


def _why(answer: Answer, new: Sequence[PartMark], *, rekeyed: bool) -> str:
    if answer.mark is None or answer.state == "error":
        return "it had not been marked"
    moves = [
        f"{after.id} {gist(before)} → {gist(after)}"
        for before, after in zip(answer.mark.parts, new, strict=True)
        if gist(before) != gist(after)
    ]
    return ", ".join(["key corrected" if rekeyed else "marked again", *moves])
