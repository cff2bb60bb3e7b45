import click

from grader.cli.courses import open_set, set_argument
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import printable
from grader.course.adjustments.overrides import annul


@click.command("annul")
@set_argument
@click.argument("item_id", metavar="ITEM")
@click.option("--undo", is_flag=True, help="Undo the annulment: the marks count again.")
@click.option("--reason", metavar="TEXT", help="Why, for your records. Students never see it.")
@with_invocation
def command(
    invocation: Invocation, set_name: str, item_id: str, undo: bool, reason: str | None
) -> None:
    """Give an item's full points to everyone who sends work for the set.

    \b
    Example:
      treegrade annul hw1 q3 --reason "The statement was ambiguous"
      treegrade annul hw1 q3 --undo
    """
    with open_set(invocation, set_name) as (course, problem_set):
        item = problem_set.item(item_id)
        changed = annul(course, problem_set, item, undo=undo, reason=reason)
    if undo:
        state = "counts again" if changed else "was not annulled"
    else:
        state = f"is {'now' if changed else 'already'} annulled: everyone gets {item.points:g}"
    click.echo(printable(f"{item.id} of {problem_set.id} {state}."))
