"""What `void` and `retime` share: naming attempts, and saying whose grades changed."""

from collections.abc import Sequence

import click

from grader.cli.courses import counted, shown
from grader.cli.invocation import F
from grader.cli.terminal import notice, printable
from grader.course.adjustments.amendments import Amended, Target
from grader.course.course import Course
from grader.course.grades.gradebook import Change
from grader.course.people.roster import find_student

_NUMBER = click.IntRange(1, 1_000_000_000)


def target_options(function: F) -> F:
    for option in (
        click.option("--reason", metavar="TEXT", required=True, help="Why. Students never see it."),
        click.option(
            "--attempt", type=_NUMBER, metavar="N", help="One attempt, as `attempts` lists it."
        ),
        click.option("--student", "student_id", metavar="ID", help="With --attempt: whose it is."),
        click.option(
            "--import",
            "batch",
            type=_NUMBER,
            metavar="N",
            help="A whole import, as `imports` lists it.",
        ),
    ):
        function = option(function)
    return function


def read_target(
    course: Course, batch: int | None, student_id: str | None, attempt: int | None
) -> Target:
    if batch and student_id is None and attempt is None:
        return Target(batch)
    if student_id and attempt and batch is None:
        return Target(attempt, find_student(course, student_id))
    raise click.UsageError("Give either --import N, or --student ID with --attempt N.")


def print_amended(verb: str, amended: Amended) -> None:
    for line in amended.notices:
        notice(line)
    changed = counted(len(amended.changes), "grade")
    click.echo(f"{verb} {counted(amended.count, amended.noun)}, which changed {changed}.")
    print_changes(amended.changes)


def print_changes(changes: Sequence[Change]) -> None:
    for student, before, after in changes:
        click.echo(printable(f"  {student.id}: {shown(before)} → {shown(after)}"))
