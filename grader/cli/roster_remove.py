import click

from grader.cli.courses import open_course
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.people.removal import remove_student


@click.command("remove")
@click.argument("student_id", metavar="ID")
@click.option("--erase", is_flag=True, help="Also delete all their work, permanently.")
@with_invocation
def remove(invocation: Invocation, student_id: str, erase: bool) -> None:
    """Remove a student from the roster. If they have sent work, this needs --erase.

    \b
    Example:
      treegrade roster remove 00123 --erase
    """
    with open_course(invocation) as course:
        id = remove_student(course, student_id, erase=erase)
    if erase:
        notice("Backups, downloads, exports and pages that were written earlier still name them.")
    click.echo(printable(f"Erased {id} and all their work." if erase else f"Removed {id}."))
