"""Analyses a set across the class, in one pass that holds a chunk of students at a time."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from db import models as db
from exercises.mistakes import Mistake
from grader.batching import chunks
from grader.clock import now
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import StoredProblem, load_papers
from grader.course.reports.item_statistics import UNMARKED, item_figures, spread
from grader.course.reports.similarity import CopyFinder, Marks, numbers_needed
from grader.marking.results import known_mistakes
from grader.render.report_data import CommonMistake, Example, Person, Report, Stuck


def class_report(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Report:
    """How these students did. It only reads: no problem is issued, and no grade changes."""
    sections = {student.section for student in students}
    only = f" · {min(filter(None, sections))}" if len(sections) == 1 and all(sections) else ""
    drawn = [item.id for item in problem_set.items if not item.shared]
    mistakes, finder, credits = _MistakeTally(), CopyFinder(), array("d")
    points, missing, provisional, stuck = [], [], [], []
    compared, covered = set[int](), {student.pk for student in students}
    for grade, problems in _work(course, problem_set, students):
        person = Person(grade.record.student.id, grade.record.student.name)
        sent = {
            own.item.id: [answer.mark.parts for answer in own.eligible if answer.mark]
            for own in grade.items
        }
        mistakes.add(problems, sent)
        if grade.record.holder not in compared:  # a team's paper is compared once, as one
            compared.add(grade.record.holder)
            team = grade.record.team
            ids = (s.id for s in team.members if s.pk in covered) if team else ()
            owner = Person(", ".join(ids), team.name) if team else person
            finder.add(owner, {id: problems[id].parts for id in drawn if id in problems}, sent)
        credits.extend(map(_first_credit, grade.items))
        if grade.provisional:
            provisional.append(person)
        elif grade.points is None:
            missing.append(person)
        else:
            points.append(grade.points)
        if items := tuple(own.item.id for own in grade.items if _is_stuck(own)):
            stuck.append(Stuck(person.student, person.name, items))
    needed = numbers_needed(len(students))
    return Report(
        set=problem_set.id,
        title=problem_set.title + only,
        course=course.settings.title,
        made_at=now().astimezone(course.zone),
        enrolled=len(students),
        max_points=problem_set.max_points,
        spread=spread(points, problem_set.max_points),
        items=item_figures(problem_set.items, credits),
        mistakes=mistakes.commonest(course.library.mistakes, problem_set),
        missing=tuple(missing),
        provisional=tuple(provisional),
        stuck=tuple(stuck),
        suspected_copies=tuple(sorted(finder.suspects(needed), key=lambda copy: -copy.numbers)),
        numbers_for_a_lead=needed,
    )


def _work(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[tuple[SetGrade, Mapping[str, StoredProblem]]]:
    """Each student's grade and problems. Grades are read first, so no answer lacks its problem."""
    for chunk in chunks(class_grades(course, problem_set, students)):
        theirs = db.papers.c.holder.in_([grade.record.holder for grade in chunk])
        with course.reading() as connection:
            held = {p.holder: p.problems for p in load_papers(connection, problem_set, theirs)}
        for grade in chunk:
            yield grade, held.get(grade.record.holder, {})


def _first_credit(own: ItemGrade) -> float:
    """The credit of the first answer that spent an attempt, or UNMARKED, or NaN for no answer."""
    mark = next((answer.mark for answer in own.eligible if answer.readable), None)
    if mark and mark.state == "settled":
        return mark.credit
    return UNMARKED if own.eligible else math.nan


def _is_stuck(own: ItemGrade) -> bool:
    """Under half after two attempts, or short of full marks after three. Lateness is ignored."""
    if own.used < 2 or own.item.annulled or own.override or own.provisional:
        return False
    best = max((answer.mark.credit for answer in own.eligible if answer.mark), default=0.0)
    return best < (0.5 if own.used == 2 else 1)


class _MistakeTally:
    """Counts the students who made each mistake, and keeps its clearest example."""

    def __init__(self) -> None:
        self._students = Counter[str]()
        self._items = defaultdict[str, set[str]](set)
        self._examples: dict[str, tuple[tuple[int, ...], Example]] = {}

    def add(self, problems: Mapping[str, StoredProblem], sent: Mapping[str, list[Marks]]) -> None:
        made = set[str]()
        for item, attempts in sent.items():
            for marks in attempts:
                names = {name for mark in marks for name in mark.mistakes}
                made |= names
                for name in names:
                    self._items[name].add(item)
                    if item in problems:
                        self._consider(name, item, problems[item], marks)
        self._students.update(made)

    def _consider(self, name: str, item: str, frozen: StoredProblem, marks: Marks) -> None:
        """Keep the clearest example: not code, and with as few other errors as possible."""
        others = sum(other != name for mark in marks for other in mark.mistakes)
        other_errors = sum(mark.credit < 1 and name not in mark.mistakes for mark in marks)
        clutter = (frozen.kind == "code", others + other_errors, -min(len(marks), 4))
        if name not in self._examples or clutter < self._examples[name][0]:
            self._examples[name] = clutter, Example(item, frozen.problem, marks)

    def commonest(
        self, known: Mapping[str, Mistake], problem_set: ProblemSet
    ) -> tuple[CommonMistake, ...]:
        examples = (example for _clutter, example in self._examples.values())
        known = known_mistakes((part for each in examples for part in each.problem.parts), known)
        return tuple(
            CommonMistake(
                known[name],
                students,
                tuple(item.id for item in problem_set.items if item.id in self._items[name]),
                self._examples[name][1],
            )
            for name, students in sorted(self._students.items(), key=lambda e: (-e[1], e[0]))
            if name in known and name in self._examples
        )
