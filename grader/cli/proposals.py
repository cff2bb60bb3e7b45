from collections.abc import Sequence

import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, print_table
from grader.course.adjustments.deadlines import extension_warnings
from grader.course.adjustments.proposals import list_proposals, reply
from grader.course.problem_sets.loading import load_set

_STATES = {None: "waiting", True: "accepted", False: "declined"}


@click.command("proposals")
@set_argument
@click.option("--accept", type=int, metavar="N", multiple=True, help="Give it. Repeatable.")
@click.option("--decline", type=int, metavar="N", multiple=True, help="Refuse it. Repeatable.")
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    accept: Sequence[int],
    decline: Sequence[int],
    as_json: bool,
) -> None:
    """List the extensions that assistants have proposed on the site, or reply to some.

    \b
    Example:
      treegrade proposals hw1
      treegrade proposals hw1 --accept 1 --accept 2
    """
    if accept and decline:
        raise click.UsageError("Give either --accept or --decline.")
    with open_set(invocation, set_name) as (course, problem_set):
        if numbers := accept or decline:
            replied = reply(course, problem_set, numbers, accept=bool(accept))
            extended = list({each.student: None for each in replied if accept})
            for warning in extension_warnings(course, load_set(course, set_name), extended):
                notice(warning)
        rows = [
            {
                "proposal": each.number,
                "student": each.student.id,
                "until": each.until and each.until.astimezone(course.zone).isoformat(),
                "minutes": each.minutes,
                "author": each.author,
                "reason": each.reason,
                "state": _STATES[each.accepted],
                "decided_by": each.decided_by,
            }
            for each in list_proposals(course, problem_set.id)
        ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), ([str(cell or "") for cell in row.values()] for row in rows))
    else:
        click.echo(f"Nobody has proposed an extension for {problem_set.id}.")
