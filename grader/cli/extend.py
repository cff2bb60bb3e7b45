from collections.abc import Sequence

import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.clock import read_deadline
from grader.course.adjustments.deadlines import (
    check_minutes,
    extend,
    extension_warnings,
    give_minutes,
    time_given,
    withdraw_time,
)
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
@click.option(
    "--minutes", type=float, metavar="N", help="Extra time on a timed set. It replaces any earlier."
)
@click.option("--withdraw", is_flag=True, help="Take back the extension, and any extra time.")
@click.option("--reason", metavar="TEXT", help="Why, for your records. Students never see it.")
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    student_ids: Sequence[str],
    until: str | None,
    minutes: float | None,
    withdraw: bool,
    reason: str | None,
) -> None:
    """Give students a later due time, or extra time on a timed set.

    Late penalties on work already sent follow the new time.

    \b
    Example:
      treegrade extend hw1 --student 00123 --student 00124 --until 2027-03-14T23:59
      treegrade extend quiz1 --student 00123 --minutes 10
      treegrade extend hw1 --student 00124 --withdraw
    """
    if withdraw == (until is not None or minutes is not None):
        raise click.UsageError("Give either --until TIME or --withdraw, or else --minutes N.")
    with open_set(invocation, set_name) as (course, problem_set):
        students = list(dict.fromkeys(find_student(course, id) for id in student_ids))
        usual = section_policy(students[0].section, problem_set).due
        time = None if until is None else read_deadline(until, course.zone, usual)
        if withdraw:
            withdraw_time(course, problem_set, students, reason=reason)
        if minutes is not None:
            check_minutes(problem_set, students, minutes)  # before anything is stored
        if time:
            extend(course, problem_set, students, time, reason=reason)
        if minutes is not None:
            give_minutes(course, problem_set, students, minutes, reason=reason)
        problem_set = load_set(course, set_name)
        for warning in extension_warnings(course, problem_set, students) if time or minutes else ():
            notice(warning)
    for student in students:
        policy = policy_for(student, problem_set)
        if policy.due:
            when = course.clock(policy.due).en
            click.echo(printable(f"{problem_set.id} is due for {student.id} on {when}."))
        if policy.minutes:
            click.echo(printable(time_given(course, problem_set, student)))
