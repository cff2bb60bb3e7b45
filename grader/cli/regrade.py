from collections.abc import Iterator
from dataclasses import asdict

import click

from grader.cli.courses import (
    counted,
    no_sandbox_option,
    open_set,
    set_argument,
    shown,
    with_progress,
)
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import print_json, printable
from grader.cli.workers import jobs_option, scheduler_option, start_runner
from grader.course.adjustments.regrade import Regraded, paper_keys, regrade


@click.command("regrade")
@set_argument
@click.option("--apply", is_flag=True, help="Store the new answer keys and marks.")
@jobs_option
@scheduler_option
@no_sandbox_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    apply: bool,
    jobs: int | None,
    scheduler: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Recompute a set's answer keys and mark all work again. Without --apply, only preview.

    Earlier marks stay on record. Overrides and marks given by hand still count.

    \b
    Example:
      treegrade regrade hw1
      treegrade regrade hw1 --apply
    """
    with open_set(invocation, set_name) as (course, problem_set):
        count = len(paper_keys(course, problem_set))
        with start_runner(problem_set, count, jobs, scheduler, confined=not no_sandbox) as runner:
            done = regrade(
                course,
                problem_set,
                runner,
                apply=apply,
                progress=lambda papers: with_progress(papers, count, "Marking"),
            )
    if as_json:
        changes = [asdict(change) | {"student": change.student.id} for change in done.changes]
        print_json(vars(done) | {"changes": changes, "applied": apply})
    else:
        click.echo(printable("\n".join(_lines(done, problem_set.id, applied=apply))))


def _lines(done: Regraded, set_id: str, *, applied: bool) -> Iterator[str]:
    for change in done.changes:
        student = f"{change.student.id} {change.student.name}"
        yield f"{student}: {shown(change.before)} → {shown(change.after)}"
        for item in change.items:
            yield f"  {item.item}: {shown(item.before)} → {shown(item.after)} · {item.why}"
    if done.attention:
        yield f"Left as they were ({len(done.attention):,}):"
        yield from (f"  {line}" for line in done.attention)
    work = (
        f"{counted(done.keys, 'corrected key')} and {counted(done.marks, 'new mark')}, "
        f"with other points for {counted(len(done.changes), 'student')}"
    )
    if not (done.keys or done.marks):
        yield "Nothing changes."
    elif applied:
        yield f"Stored {work}."
    else:
        yield f"This is a preview of {work}. To store it: treegrade regrade {set_id} --apply"
