from contextlib import nullcontext
from pathlib import Path

import click

from grader.cli.courses import FILE, open_set, set_argument
from grader.cli.invocation import Invocation, json_option, shared_options, with_invocation
from grader.cli.terminal import notice, print_json, print_table
from grader.course.problem_sets.audience import set_students
from grader.course.problem_sets.team_changes import import_teams


@click.group("teams")
@shared_options
def command() -> None:
    """Manage the teams of a set that has `teams = true`.

    \b
    Example:
      treegrade teams import lab1 pairs.csv
    """


@command.command("import")
@set_argument
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Say what would change, but store nothing.")
@with_invocation
def import_(invocation: Invocation, set_name: str, file: Path, dry_run: bool) -> None:
    """Set the teams from a table with id,team, or from an LMS's list of groups.

    The table replaces the set's teams, and a student whom it leaves out works alone.
    It is refused if anybody would lose work that was sent.

    \b
    Example:
      treegrade teams import lab1 pairs.csv
    """
    with (
        open_set(invocation, set_name) as (real, problem_set),
        real.scratch_copy() if dry_run else nullcontext(real) as course,
    ):
        changes = import_teams(course, problem_set, file)
    for line in changes.notices:
        notice(line)
    click.echo(f"{changes}\nThis is a dry run: nothing was stored." if dry_run else str(changes))


@command.command("list")
@set_argument
@json_option
@with_invocation
def list_(invocation: Invocation, set_name: str, as_json: bool) -> None:
    """List the set's students, each with their team.

    \b
    Example:
      treegrade teams list lab1 --json
    """
    with open_set(invocation, set_name) as (course, problem_set):
        students = set_students(course, problem_set)
    names = {student: team.name for student, team in problem_set.teams.items()}
    if as_json:
        print_json([{"id": s.id, "name": s.name, "team": names.get(s.pk)} for s in students])
    else:
        print_table(["id", "name", "team"], ([s.id, s.name, names.get(s.pk, "")] for s in students))
