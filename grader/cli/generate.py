"""`treegrade generate`."""

from itertools import chain
from pathlib import Path

import click

from grader.cli.courses import counted, open_set, set_argument, with_progress
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.handouts import write_handouts
from grader.course.papers import named_papers, unnamed_papers
from grader.course.roster import enrolled, whole_class


@click.command("generate")
@set_argument
@click.option("--out", type=click.Path(path_type=Path), required=True, help="Where to write.")
@click.option(
    "--format",
    type=click.Choice(["html"], case_sensitive=False),
    default="html",
    expose_value=False,
    help="html writes a folder for each student.",
)
@click.option(
    "--variants",
    type=click.IntRange(0, 100_000),
    default=0,
    metavar="N",
    help="Also issue N unnamed papers, which are bound to students by their codes.",
)
@with_invocation
def command(invocation: Invocation, set_name: str, out: Path, variants: int) -> None:
    """Issue a set, with different problems for each student.

    Generating again adds late enrolments and new items. It changes no issued problem, and no file
    that somebody has edited.

    \b
    Example:
      treegrade generate hw1 --out handouts
    """
    with open_set(invocation, set_name) as (course, problem_set):
        for item in problem_set.items:
            for warning in item.recipe.warnings():
                notice(warning)
        students = enrolled(course) if variants else whole_class(course)
        papers = chain(
            named_papers(course, problem_set, students),
            unnamed_papers(course, problem_set, variants),
        )
        count = len(students) + variants
        shown = with_progress(papers, count, "Generating")
        kept = list(write_handouts(course, problem_set.id, shown, out, invocation.spoken))
    if kept:
        names = ", ".join(map(str, kept[:5])) + ", …" * (len(kept) > 5)
        notice(f"Kept {counted(len(kept), 'edited file')}: {names}")
    click.echo(printable(f"Wrote {counted(count, 'paper')} of {problem_set.id} in {out}."))
