import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import iso, print_json, print_table
from grader.course.submissions.imports import list_imports


@click.command("imports")
@set_argument
@json_option
@with_invocation
def command(invocation: Invocation, set_name: str, as_json: bool) -> None:
    """List each run of `grade` or `points` on a set, with the number that `void` and `retime` take.

    \b
    Example:
      treegrade imports hw1
    """
    with open_set(invocation, set_name) as (course, problem_set):
        imports = list_imports(course, problem_set.id)
    if as_json:
        print_json([vars(each) | {"time": iso(each.time), "at": iso(each.at)} for each in imports])
        return
    rows = (
        [
            str(each.number),
            course.clock(each.time).en,
            each.author,
            each.holds,
            f"{each.count:,}",
            f"{each.void:,}",
            course.clock(each.at).en if each.at else "",
            each.source,
        ]
        for each in imports
    )
    header = ["import", "time", "author", "holds", "count", "void", "sent at", "source"]
    print_table(header, rows, right=(0, 4, 5))
