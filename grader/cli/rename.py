import click

from grader.cli.courses import open_course, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import printable
from grader.course.problem_sets.names import rename_set


@click.command("rename")
@set_argument
@click.argument("new")
@with_invocation
def command(invocation: Invocation, set_name: str, new: str) -> None:
    """Rename a set's file and its records. If you have renamed the file, the records follow it.

    Sheets that were handed out under the old name are still accepted.

    \b
    Example:
      treegrade rename hw1 lista1
    """
    with open_course(invocation) as course:
        old, new = rename_set(course, set_name, new)
    click.echo(printable(f"{old} is now {new}, with its problems, attempts and decisions."))
