from contextlib import nullcontext
from pathlib import Path

import click

from grader.cli.amending import print_changes
from grader.cli.courses import FILE, counted, map_option, open_set, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, printable
from grader.course.adjustments.given_points import GivenPoints, give_points
from grader.course.people.roster import whole_class
from grader.course.problem_sets.audience import taking
from grader.lms.points_table import blank_points_table
from grader.lms.tables import write_table


@click.command("points")
@set_argument
@click.argument("path", metavar="FILE", type=FILE)
@click.option("--blank", is_flag=True, help="Write FILE, as an empty table to fill in.")
@click.option("--reason", metavar="TEXT", help="A note for your records. Students never see it.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@map_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    path: Path,
    blank: bool,
    reason: str | None,
    dry_run: bool,
    mapping: Path | None,
    as_json: bool,
) -> None:
    """Store points that a person gave, from a table with a student a row and an item a column.

    An empty cell changes nothing. `void --import N` takes the whole table back.

    \b
    Example:
      treegrade points exam marks.xlsx --blank
      treegrade points exam marks.xlsx
    """
    if blank and (reason or dry_run or mapping or as_json):
        raise click.UsageError("--blank goes with no other option.")
    if blank and path.exists():
        raise click.ClickException(printable(f"{path} is there already. Choose another name."))
    with open_set(invocation, set_name) as (course, problem_set):
        students = whole_class(course)
        if blank:
            students = taking(students, problem_set)
            write_table(path, blank_points_table(students, [i.id for i in problem_set.items]))
            notice(f"Wrote a table of {counted(len(students), 'student')} to {path}.")
            return
        with course.scratch_copy() if dry_run else nullcontext(course) as target:
            given = give_points(target, problem_set, students, path, mapping=mapping, reason=reason)
    for line in given.notices:
        notice(line)
    if as_json:
        print_json(_as_json(given, dry_run))
    elif given.number is None:
        click.echo("The table holds no new points, so nothing was stored.")
    else:
        marks, grades = counted(given.stored, "mark"), counted(len(given.changes), "grade")
        click.echo(
            f"A dry run: {marks} would be stored, and would change {grades}."
            if dry_run
            else f"Stored {marks} as import {given.number}, which changed {grades}."
        )
        print_changes(given.changes)


def _as_json(given: GivenPoints, dry_run: bool) -> dict[str, object]:
    return {
        "import": None if dry_run else given.number,
        "count": given.stored,
        "changes": [
            {"student": student.id, "before": before, "after": after}
            for student, before, after in given.changes
        ],
    }
