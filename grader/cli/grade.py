import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path

import click

from exercises.mistakes import Mistake
from exercises.text import Language
from grader.cli.courses import (
    FILE,
    counted,
    map_option,
    no_sandbox_option,
    open_set,
    set_argument,
    with_progress,
)
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, printable
from grader.cli.workers import jobs_option, scheduler_option, start_runner
from grader.clock import read_time
from grader.course.adjustments.moodle_extensions import take_extensions
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.team_changes import alone_notices
from grader.course.submissions.batch import Graded, grade_batch
from grader.course.submissions.batch_sources import open_source
from grader.course.submissions.batch_summary import summarise
from grader.course.submissions.imports import RunningImport
from grader.lms.models import ImportIssue
from grader.marking.results import result_json


@click.command("grade")
@set_argument
@click.argument("path", type=click.Path(path_type=Path))
@jobs_option
@scheduler_option
@click.option("--at", metavar="TIME", help="The time of submissions that have no recorded time.")
@click.option("--worksheet", type=FILE, help="Moodle's grading worksheet: who sent what, and when.")
@map_option
@click.option("--dry-run", is_flag=True, help="Mark and report as usual, but store nothing.")
@no_sandbox_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    path: Path,
    jobs: int | None,
    scheduler: str | None,
    at: str | None,
    worksheet: Path | None,
    mapping: Path | None,
    dry_run: bool,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Store and mark a class's work: a folder, a zip, an LMS's download or a class table.

    Grading the same work again spends no attempts, and finishes an interrupted run.
    Each run is an import, which `void` takes back.

    \b
    Example:
      treegrade grade hw1 submissions
      treegrade grade hw1 moodle.zip --worksheet grades.csv
    """
    with (
        open_set(invocation, set_name) as (real, problem_set),
        real.scratch_copy() if dry_run else nullcontext(real) as course,
    ):
        for line in alone_notices(problem_set, enrolled(course), problem_set.teams):
            notice(line)
        time = read_time(at, course.zone) if at else None
        with (
            open_source(
                course, problem_set, path, at=time, worksheet=worksheet, mapping=mapping
            ) as source,
            start_runner(
                problem_set, source.count, jobs, scheduler, confined=not no_sandbox
            ) as runner,
        ):
            problem_set, notices = take_extensions(course, problem_set, source.extensions)
            for line in notices:
                notice(line)
            attention: list[ImportIssue] = []
            batch = RunningImport(problem_set.id, path, time)
            events = grade_batch(course, problem_set, batch, source.entries, runner, attention)
            graded, kept = (
                with_progress(events, source.count, "Grading"),
                None if dry_run else batch,
            )
            if as_json:
                _print_json(graded, attention, kept, course.library.mistakes, invocation.language)
            else:
                _print_summary(problem_set, graded, attention, kept)


def _print_json(
    graded: Iterable[Graded],
    attention: list[ImportIssue],
    batch: RunningImport | None,
    mistakes: Mapping[str, Mistake],
    lang: Language,
) -> None:
    """Buffer in a file: results may not fit in memory, and a failed run must print no JSON."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as spool:
        results = (
            result_json(result, mistakes, lang) for stored, _, result in graded if stored.numbers
        )
        listed = ({"path": entry.path, "reason": entry.reason} for entry in attention)
        for opening, values in (('{"results": [', results), ('\n], "attention": [', listed)):
            spool.write(opening)
            for count, value in enumerate(values):
                line = json.dumps(value, ensure_ascii=False, allow_nan=False)
                spool.write(f"{',' if count else ''}\n{line}")
        spool.write(f'\n], "import": {json.dumps(batch and batch.number)}}}\n')
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout)


def _print_summary(
    problem_set: ProblemSet,
    graded: Iterable[Graded],
    attention: list[ImportIssue],
    batch: RunningImport | None,
) -> None:
    summary = summarise(graded)
    again = f" ({summary.stored_before:,} stored before)" if summary.stored_before else ""
    lines = [f"Graded {counted(summary.graded, 'submission')}{again}."]
    lines.append(
        f"This is import {batch.number}." if batch else "This is a dry run: nothing was stored."
    )
    if summary.untouched:
        lines.append(f"Passed over {counted(summary.untouched, 'submission')} with no answers.")
    if summary.mean is not None:
        without = ", without provisional grades" if summary.provisional else ""
        lines.append(f"Mean grade: {summary.mean:.2f} of {problem_set.max_points:g}{without}.")
    if counts := summary.mistakes.most_common(5):
        commonest = ", ".join(f"{name} ({count:,})" for name, count in counts)
        lines.append(f"Commonest mistakes: {commonest}.")
    if summary.pending and batch:
        lines.append(f"Written answers await you: treegrade review {problem_set.id}")
    if attention:
        lines += ["", f"Needs attention ({len(attention):,}):"]
        lines += [f"  {entry.path}: {entry.reason}" for entry in attention]
    click.echo(printable("\n".join(lines)))
