"""Stores a table of points as overrides. They form one import, which can be voided whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from db import models as db
from db.amended import OVERRIDE_IS_VOID
from db.database import insert_rows
from exercises.refusal import Refusal
from grader.course.adjustments.overrides import remark
from grader.course.course import Course, decision
from grader.course.grades.gradebook import Change, changes_since, points_of
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.import_numbers import record_import
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.lms.gradebooks import notice
from grader.lms.points_table import read_points_table
from grader.translation import staff_translator

_ = staff_translator("staff")

Cells = Mapping[tuple[EnrolledStudent, str], float]
"""Points by student and item id."""


@dataclass(frozen=True)
class GivenPoints:
    number: int | None
    """Of the import, or None if the table held nothing new."""
    stored: int
    changes: Sequence[Change]
    notices: Sequence[str]


def give_points(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    path: Path,
    *,
    mapping: Path | None = None,
    source: str | None = None,
    reason: str | None = None,
    author: str | None = None,
) -> GivenPoints:
    """Store all of a table or, if any cell is bad, none of it. `source` names an uploaded file."""
    worth = {item.id: item.points for item in problem_set.items}
    table = read_points_table(path, students, worth, mapping)
    if not table.points:
        raise Refusal(
            _("{file} gives no points: every item's cell is empty. Fill some in.", file=path.name)
        )
    by_id = {student.id: student for student in students}
    cells = {(by_id[id], item): points for (id, item), points in table.points.items()}
    annulled = (i.id for i in problem_set.items if i.annulled and i.id in {id for _, id in cells})
    notices = [
        *table.notices,
        *notice(_("Annulled, so these points do not count for now"), annulled),
    ]
    others = {student.id for student, _ in cells if not policy_for(student, problem_set).assigned}
    notices += notice(
        _("The set is not for their section, but with points it counts for"), sorted(others)
    )
    teams, listed = problem_set.schedule.teams, {student.pk for student, _ in cells}
    mates = {mate.id for key in listed & teams.keys() for mate in teams[key].members}
    left_out = sorted(mates - {student.id for student, _ in cells})
    notices += notice(
        _("Points are for one member alone. These team mates were given none"), left_out
    )
    made = decision(remark(reason), author)
    with course.writing() as connection:
        chosen, of_overrides = _to_store(connection, problem_set.id, cells)
        notices += of_overrides
        if not chosen:
            return GivenPoints(None, 0, (), notices)
        before = points_of(connection, problem_set, {student.pk for student, _ in chosen})
        named = {"source": source or str(path.resolve())}
        number = record_import(connection, problem_set.id, named | made)
        shared = {"set_id": problem_set.id, "import_number": number, **made}
        rows = [
            {"student_pk": student.pk, "item_id": item, "points": points, **shared}
            for (student, item), points in chosen.items()
        ]
        insert_rows(connection, db.overrides, rows)
        changes = changes_since(connection, problem_set, before)
    return GivenPoints(number, len(rows), changes, notices)


def _to_store(connection: Connection, set_id: str, cells: Cells) -> tuple[Cells, list[str]]:
    """The cells to store, which are none if none is new, and notices about overrides by hand.

    A cell that repeats an earlier table is stored again, so that it outlives that table's voiding.
    But it never undoes an override that was made since, as on an appeal.
    """
    query = db.overrides.select().filter_by(set_id=set_id).where(~OVERRIDE_IS_VOID).order_by("pk")
    rows = connection.execute(query).all()
    latest = {(row.student_pk, row.item_id): row for row in rows}
    imported = {(row.student_pk, row.item_id): row.points for row in rows if row.import_number}
    chosen, kept, replaced, is_new = {}, [], [], False
    for (student, item), points in cells.items():
        last, is_repeat = latest.get((student.pk, item)), imported.get((student.pk, item)) == points
        if last and not last.import_number:
            if last.points == points:
                continue
            if is_repeat:
                kept.append(f"{student.id} {item}")
                continue
            if last.points is not None:
                replaced.append(f"{student.id} {item}")
        chosen[student, item] = points
        is_new |= not is_repeat
    return chosen if is_new else {}, [
        *notice(_("Changed with `override` since a table gave the same points, so kept"), kept),
        *notice(_("These points replace an override"), replaced),
    ]
