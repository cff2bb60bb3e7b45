from pathlib import Path

import click

from grader.cli.courses import FILE, counted, open_course
from grader.cli.invocation import Invocation, json_option, shared_options, with_invocation
from grader.cli.roster_links import links, revoke
from grader.cli.roster_remove import remove
from grader.cli.terminal import notice, print_json, print_table
from grader.course.people.roster import enrol, enrolled
from grader.course.people.staff import list_staff
from grader.lms.roster import read_roster


@click.group("roster", commands=[links, revoke, remove])
@shared_options
def command() -> None:
    """Manage the course's students.

    \b
    Example:
      treegrade roster import class.csv
    """


@command.command("import")
@click.argument("file", type=FILE)
@click.option("--section", metavar="NAME", help="Put everyone in the file in this section.")
@click.option("--id", metavar="COL", help="The header of the column of ids, if we do not find it.")
@click.option("--name", metavar="COL", help="The header of the column of names.")
@click.option("--email", metavar="COL", help="The header of the column of emails.")
@with_invocation
def import_(invocation: Invocation, file: Path, section: str | None, **headers: str | None) -> None:
    """Enrol students from a table with id,name,email, or from a Moodle, Canvas or SIGAA export.

    Importing again updates existing students and adds new ones. It never removes a student.
    A column headed section, turma or Grupos gives each student's section.

    \b
    Example:
      treegrade roster import class.csv
    """
    with open_course(invocation) as course:
        named = {key: col for key, col in headers.items() if col}
        staff = [member.email for member in list_staff(course) if not member.revoked]
        roster = read_roster(file, named, section, staff)
        changes = enrol(course, roster.students)
    for line in (*roster.notices, *changes.notices):
        notice(line)
    click.echo(
        f"Added {counted(len(changes.added), 'student')} and updated {len(changes.updated)}."
    )


@command.command("list")
@json_option
@with_invocation
def list_(invocation: Invocation, as_json: bool) -> None:
    """List the students.

    \b
    Example:
      treegrade roster list --json
    """
    with open_course(invocation) as course:
        students = enrolled(course)
    header = ["id", "name", "email", *(["section"] if any(s.section for s in students) else [])]
    if as_json:
        print_json([{key: getattr(student, key) for key in header} for student in students])
    else:
        print_table(header, ([getattr(s, key) or "" for key in header] for s in students))
