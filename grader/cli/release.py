import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.adjustments.deadlines import release, still_open


@click.command("release")
@set_argument
@with_invocation
def command(invocation: Invocation, set_name: str) -> None:
    """Show a set's answer keys and worked solutions in all feedback from now on.

    \b
    Example:
      treegrade release hw1
    """
    with open_set(invocation, set_name) as (course, problem_set):
        release(course, problem_set)
        if still_open(problem_set):  # as it was before the release
            notice(
                "Work could still earn points, by the due time, a late step or an extension. "
                "From now on, what students send through the site earns nothing."
            )
    click.echo(
        printable(f"Released the solutions of {problem_set.id}. Run `feedback` for new pages.")
    )
