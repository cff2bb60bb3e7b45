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
        try:
            id, shared = remove_student(course, student_id, erase=erase)
        finally:  # also when the erasure takes two runs, neither of which succeeds
            for path in course.saved_copies() if erase else ():
                notice(
                    f"{path} is a copy of the database from before an upgrade. It keeps every "
                    "student of that time, erased or not, so delete it too."
                )
    if erase:
        for set_id in shared:
            notice(
                f"What their team sent for {set_id} stays with its other members, as it was sent."
            )
        notice("Backups, downloads, exports and pages that were written earlier still name them.")
    click.echo(printable(f"Erased {id} and all their work." if erase else f"Removed {id}."))
