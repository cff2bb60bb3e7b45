import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.adjustments.deadlines import release, still_open


@click.command("release")
@set_argument
@click.option("--undo", is_flag=True, help="Hide them again until their usual time.")
@with_invocation
def command(invocation: Invocation, set_name: str, undo: bool) -> None:
    """Show a set's answer keys and worked solutions in all feedback from now on.

    \b
    Example:
      treegrade release hw1
    """
    with open_set(invocation, set_name) as (course, problem_set):
        release(course, problem_set, undo=undo)
        if not undo and still_open(problem_set):  # as it was before the release
            notice(
                "Work could still earn points, by a due time, a late step or an extension. Now, "
                "what students send through the site earns nothing. --undo takes this back."
            )
    if not undo and (running := problem_set.schedule.running_clocks):
        notice(f"The solutions wait for the clocks that are still running: {running}.")
    done = "Took back the release" if undo else "Released the solutions"
    click.echo(printable(f"{done} of {problem_set.id}. Run `feedback` for new pages."))
