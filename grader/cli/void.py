import click

from grader.cli.amending import print_amended, read_target, target_options
from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.course.adjustments.amendments import void


@click.command("void")
@set_argument
@target_options
@click.option("--undo", is_flag=True, help="Make it count again.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    batch: int | None,
    student_id: str | None,
    attempt: int | None,
    reason: str,
    undo: bool,
) -> None:
    """Take back an import or one attempt. It stays on record, but neither counts nor is spent.

    \b
    Example:
      treegrade void hw1 --import 2 --reason "That was the folder of hw2"
      treegrade void hw1 --student 00123 --attempt 1 --reason "A classmate's file"
    """
    with open_set(invocation, set_name) as (course, problem_set):
        target = read_target(course, batch, student_id, attempt)
        amended = void(course, problem_set, target, undo=undo, reason=reason)
    print_amended("Restored" if undo else "Voided", amended)
