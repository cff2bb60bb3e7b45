"""The final grades of a class, or of one student as they may see it, and their export."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from exercises.refusal import Refusal
from exercises.validation import suggest
from grader.course.config import FinalSettings, read_config
from grader.course.course import Course
from grader.course.grades.final_grade import FinalGrade, SetShare, final_grade, set_share
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.people.roster import EnrolledStudent, enrolled
from grader.course.problem_sets.audience import taking
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import Policy, policy_for
from grader.course.problem_sets.scanned_pictures import has_unnamed_scans
from grader.course.problem_sets.schedule_loading import students_with_work
from grader.course.problem_sets.set_files import set_paths
from grader.lms.grade_files import grade_file
from grader.lms.gradebooks import notice, unfinished_notices
from grader.lms.models import Cell, ExportTable, GradeRow, points_so_far
from grader.translation import staff_translator

_ = staff_translator("staff")

EXAMPLE = '[[final.category]]\nname = "Homework"\nweight = 30\nsets = ["hw1", "hw2"]'
TITLE = {"en": "Final grade", "pt-BR": "Nota final"}


@dataclass(frozen=True)
class FinalBook:
    settings: FinalSettings
    grades: Sequence[FinalGrade]
    notices: Sequence[str]
    """For the instructor: the sets that do not count, or not yet."""


def final_settings(course: Course) -> FinalSettings:
    """The `[final]` table as it is now, so that a running site follows an edit."""
    path, settings = course.folder / "course.toml", read_config(course.folder).final
    if settings is None:
        raise Refusal(
            _(
                "{path} does not say how the final grade is made. Add categories such "
                "as:\n{example}",
                path=path,
                example=EXAMPLE,
            )
        )
    known = set_paths(course.folder)
    for category in settings.category:
        for id in category.sets:
            if id not in known:
                raise Refusal(
                    _(
                        "{path}, [final], `sets` of {name}: there is no set `{id}`. {known}",
                        path=path,
                        name=category.name,
                        id=id,
                        known=suggest(id, known),
                    )
                )
    return settings


def final_book(
    course: Course,
    settings: FinalSettings,
    sets: Mapping[str, ProblemSet],
    students: Sequence[EnrolledStudent],
) -> FinalBook:
    """`sets` has every set that `settings` names."""
    shares = defaultdict[int, dict[str, SetShare]](dict)
    for grade, own in _shares(course, settings, sets, students):
        shares[grade.record.student.pk][own.problem_set.id] = own
    grades = [final_grade(settings, student, shares[student.pk]) for student in students]
    outside = [id for id in set_paths(course.folder) if id not in settings.sets]
    awaited = {
        own.problem_set.id + (f" ({g.student.section})" if g.student.section else "")
        for g in grades
        for own in g.sets
        if own.state == "awaited"
    }
    notices = [
        *notice(
            _(
                "Due, but nobody's work is in yet or a scanned paper awaits its name, "
                "so missing work counts as a provisional 0"
            ),
            sorted(awaited),
        ),
        *notice(_("In no category, so not counted"), outside),
        *notice(
            _("Worth no points, so not counted"),
            (i for i in settings.sets if not sets[i].max_points),
        ),
        *_to_come(grades, sets),
    ]
    return FinalBook(settings, grades, notices)


def own_final(
    course: Course,
    settings: FinalSettings,
    sets: Mapping[str, ProblemSet],
    student: EnrolledStudent,
) -> FinalGrade:
    """A student's grade from the marks that they may see. The others are as if still to come."""
    found = _shares(course, settings, sets, [student])
    shares = {own.problem_set.id: _as_seen(own, grade.policy) for grade, own in found}
    return final_grade(settings, student, shares)


def final_file(
    course: Course,
    book: FinalBook,
    template: Path | None = None,
    mapping: Path | None = None,
    *,
    column: str | None = None,
    so_far: bool = False,
) -> ExportTable:
    """Our own table or, filled in, a university's sheet or an LMS's file.

    Only our table can say that a grade is unfinished. The others get such a grade only if `so_far`.
    """
    rows = [
        GradeRow(each.student, each.grade, book.settings.scale, each.provisional, each.pending)
        for each in book.grades
    ]
    hints = []
    if template is None:
        export = ExportTable(_own_table(book), tuple(unfinished_notices(rows)))
    else:
        if not so_far and any(status(each) != "final" for each in book.grades):
            hints = [
                _("To fill in unfinished grades too, give --so-far, or tick its box on the site.")
            ]
            rows = [
                row if status(each) == "final" else replace(row, points=None, provisional=True)
                for row, each in zip(rows, book.grades, strict=True)
            ]
        titles = [TITLE[course.settings.language], *TITLE.values()]
        decimals = book.settings.decimals
        export = grade_file(
            rows, titles, None, template, mapping, so_far=so_far, column=column, decimals=decimals
        )
    return replace(export, notices=(*book.notices, *export.notices, *hints))


def status(final: FinalGrade) -> str:
    """One of "pending", "provisional", "so far" if a set is still to come, or else "final"."""
    states = {
        "pending": final.pending,
        "provisional": final.provisional,
        _("so far"): final.to_come,
    }
    return next((name for name, holds in states.items() if holds), "final")


def _as_seen(own: SetShare, policy: Policy) -> SetShare:
    if not (policy.is_on_site if policy.delivery == "site" else policy.released):
        return SetShare(own.problem_set, "hidden")
    return own if policy.shows_marks else SetShare(own.problem_set, "withheld")


def _shares(
    course: Course,
    settings: FinalSettings,
    sets: Mapping[str, ProblemSet],
    students: Sequence[EnrolledStudent],
) -> Iterator[tuple[SetGrade, SetShare]]:
    for problem_set in (sets[id] for id in settings.sets if sets[id].max_points):
        entered = None
        for grade in class_grades(course, problem_set, taking(students, problem_set)):
            own = set_share(problem_set, grade)
            if own.state == "missing" and grade.policy.delivery != "site":
                entered = _sections_entered(course, problem_set) if entered is None else entered
                # Until a section's papers or files are entered, a zero is not the student's doing.
                if grade.record.student.section not in entered:
                    own = replace(own, state="awaited", provisional=True)
            yield grade, own


def _sections_entered(course: Course, problem_set: ProblemSet) -> set[str | None]:
    if has_unnamed_scans(course, problem_set.id):  # which could be any student's
        return set()
    with course.reading() as connection:
        with_work = students_with_work(connection, problem_set.id)
    return {student.section for student in enrolled(course) if student.pk in with_work}


def _to_come(grades: Sequence[FinalGrade], sets: Mapping[str, ProblemSet]) -> Iterator[str]:
    undated, ahead = defaultdict(list), set[str]()
    for final in grades:
        for id in final.to_come:
            if policy_for(final.student, sets[id]).due:
                ahead.add(id)
            else:
                undated[id].append(final.student.id)
    yield from notice(_("Not due yet, so counted only for those who have sent work"), sorted(ahead))
    for id, who in undated.items():
        yield from notice(
            _(
                "{id} has no `due`, so missing work does not count 0 until you add one or run "
                "`release {id}`. It is left out of the grade of",
                id=id,
            ),
            who,
        )


def _own_table(book: FinalBook) -> list[list[Cell]]:
    names = [category.name for category in book.settings.category]
    rows: list[list[Cell]] = [["id", "name", "email", "section", *names, "grade", "status"]]
    for final in book.grades:
        who = final.student
        parts = [None if c.grade is None else round(float(c.grade), 4) for c in final.categories]
        grade = points_so_far(final.grade, final.provisional)
        rows.append([who.id, who.name, who.email, who.section, *parts, grade, status(final)])
    return rows
