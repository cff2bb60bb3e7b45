import click

from grader.cli.amending import print_amended, read_target, target_options
from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.clock import read_time
from grader.course.adjustments.amendments import retime


@click.command("retime")
@set_argument
@target_options
@click.option("--at", metavar="TIME", required=True, help="When the work was really sent.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    batch: int | None,
    student_id: str | None,
    attempt: int | None,
    reason: str,
    at: str,
) -> None:
    """Correct the time at which an import's work, or one attempt, was sent.

    In an import, work that came with its own time, from a worksheet or a table, keeps it.

    \b
    Example:
      treegrade retime hw1 --import 2 --at 2027-03-10T18:00 --reason "I typed the wrong month"
    """
    with open_set(invocation, set_name) as (course, problem_set):
        target = read_target(course, batch, student_id, attempt)
        amended = retime(course, problem_set, target, read_time(at, course.zone), reason=reason)
    print_amended("Retimed", amended)
