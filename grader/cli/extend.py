from collections.abc import Sequence

import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.clock import read_deadline
from grader.course.adjustments.deadlines import extend, extension_warnings
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import load_set
from grader.course.problem_sets.policy import policy_for, section_policy


@click.command("extend")
@set_argument
@click.option(
    "--student",
    "student_ids",
    metavar="ID",
    required=True,
    multiple=True,
    help="The student's id or email. Repeat it for several students.",
)
@click.option("--until", metavar="TIME", help="The new due time.")
@click.option("--withdraw", is_flag=True, help="Take the extension back.")
@click.option("--reason", metavar="TEXT", help="Why, for your records. Students never see it.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    student_ids: Sequence[str],
    until: str | None,
    withdraw: bool,
    reason: str | None,
) -> None:
    """Give students a later due time. Late penalties on work already sent follow the new time.

    \b
    Example:
      treegrade extend hw1 --student 00123 --student 00124 --until 2027-03-14T23:59
      treegrade extend hw1 --student 00124 --withdraw
    """
    if withdraw == (until is not None):
        raise click.UsageError("Give either --until TIME or --withdraw.")
    with open_set(invocation, set_name) as (course, problem_set):
        students = list(dict.fromkeys(find_student(course, id) for id in student_ids))
        usual = section_policy(students[0].section, problem_set).due
        time = None if until is None else read_deadline(until, course.zone, usual)
        extend(course, problem_set, students, time, reason=reason)
        problem_set = load_set(course, set_name)
        for warning in extension_warnings(course, problem_set, students) if time else ():
            notice(warning)
    for student in students:
        if due := policy_for(student, problem_set).due:
            when = course.clock(due).en
            click.echo(printable(f"{problem_set.id} is due for {student.id} on {when}."))
