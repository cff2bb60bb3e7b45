import click

from grader.cli.courses import open_set, set_argument, shown, student_option
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.adjustments.overrides import override
from grader.course.people.roster import find_student
from grader.marking.parse_number import read_number


@click.command("override")
@set_argument
@click.argument("item_id", metavar="ITEM")
@student_option
@click.option("--points", metavar="N", help="The item's final points, with no late penalty.")
@click.option("--withdraw", is_flag=True, help="Remove the override: the marks count again.")
@click.option("--reason", metavar="TEXT", required=True, help="Why. The student never sees it.")
@click.option("--comment", metavar="TEXT", help="A comment shown in the student's feedback.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    item_id: str,
    student_id: str,
    points: str | None,
    withdraw: bool,
    reason: str,
    comment: str | None,
) -> None:
    """Set a student's points for one item by hand. No regrade or later attempt changes them.

    \b
    Example:
      treegrade override hw1 q3 --student 00123 --points 1.5 --reason "Right on paper"
      treegrade override hw1 q3 --student 00123 --withdraw --reason "Wrong student"
    """
    if withdraw == (points is not None):
        raise click.UsageError("Give either --points N or --withdraw.")
    if withdraw and comment:
        raise click.UsageError("--comment goes with --points.")
    with open_set(invocation, set_name) as (course, problem_set):
        item, student = problem_set.item(item_id), find_student(course, student_id)
        given = None if points is None else read_number(points).value
        before, after = override(
            course, problem_set, item, student, given, reason=reason, comment=comment
        )
    if item.annulled:
        notice(f"{item.id} is annulled, so an override counts only once that is undone.")
    move = f"{shown(before.points)} → {shown(after.points)} of {problem_set.max_points:g}"
    click.echo(printable(f"{student.id} on {problem_set.id}: {move}."))
