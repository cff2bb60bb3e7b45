from pathlib import Path

import click

from grader.cli.courses import FILE, counted, open_course
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.maintenance.backup import Manifest, back_up


@click.command("backup")
@click.argument("file", type=FILE)
@with_invocation
def command(invocation: Invocation, file: Path) -> None:
    """Save the whole course in one zip file. This is safe while the course is in use.

    FILE holds the course's secret and every student's work, so keep it private.

    \b
    Example:
      treegrade backup ../course-2027-03-15.zip
    """
    with open_course(invocation) as course:
        manifest, notices = back_up(course, file)
    for line in notices:
        notice(line)
    click.echo(printable(f"Saved {summary(manifest)} in {file}."))


def summary(manifest: Manifest) -> str:
    """The numbers of students, attempts and files in a backup, as a phrase."""
    rows = {name: table.rows for name, table in manifest.database.tables.items()}
    # Each team has a row among the students. An older backup has no table of teams.
    students, attempts = rows["students"] - rows.get("teams", 0), rows["attempts"]
    files = counted(len(manifest.files), "file")
    return f"{counted(students, 'student')}, {counted(attempts, 'attempt')} and {files}"
