import click

from grader.cli.courses import open_set, set_argument, student_option
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.clock import read_time
from grader.course.adjustments.deadlines import extend, release_warning
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import load_set


@click.command("extend")
@set_argument
@student_option
@click.option("--until", metavar="TIME", required=True, help="The student's new due time.")
@click.option("--reason", metavar="TEXT", help="Why, for your records. The student never sees it.")
@with_invocation
def command(
    invocation: Invocation, set_name: str, student_id: str, until: str, reason: str | None
) -> None:
    """Give a student a later due time. Late penalties on work already sent follow the new time.

    \b
    Example:
      treegrade extend hw1 --student 00123 --until 2027-03-14T23:59
    """
    with open_set(invocation, set_name) as (course, problem_set):
        student, time = find_student(course, student_id), read_time(until, course.zone)
        extend(course, problem_set, student, time, reason=reason)
        if warning := release_warning(load_set(course, set_name), student):
            notice(warning)
    click.echo(printable(f"{problem_set.id} is due for {student.id} on {course.clock(time).en}."))
