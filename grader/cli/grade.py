from contextlib import ExitStack
from pathlib import Path

import click

from grader.cli.courses import (
    FILE,
    map_option,
    no_sandbox_option,
    open_set,
    set_argument,
    with_progress,
)
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice
from grader.cli.workers import early_workers, jobs_option, scheduler_option, start_runner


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
    set_file, confined = invocation.course / "sets" / f"{set_name}.toml", not no_sandbox
    with ExitStack() as stack:
        # Workers come first, so that they get ready while the slow imports below run.
        if early := None if scheduler else early_workers(set_file, path, jobs, confined=confined):
            stack.enter_context(early)
        from grader.cli.graded import print_graded_json, print_summary
        from grader.clock import read_time
        from grader.course.adjustments.moodle_extensions import take_extensions
        from grader.course.people.roster import enrolled
        from grader.course.problem_sets.team_changes import alone_notices
        from grader.course.submissions.batch import grade_batch
        from grader.course.submissions.batch_sources import open_source
        from grader.course.submissions.imports import RunningImport
        from grader.lms.models import ImportIssue

        course, problem_set = stack.enter_context(open_set(invocation, set_name))
        if dry_run:
            course = stack.enter_context(course.scratch_copy())
        for line in alone_notices(problem_set, enrolled(course), problem_set.teams):
            notice(line)
        time = read_time(at, course.zone) if at else None
        source = stack.enter_context(
            open_source(course, problem_set, path, at=time, worksheet=worksheet, mapping=mapping)
        )
        runner = stack.enter_context(
            start_runner(problem_set, source.count, jobs, scheduler, confined=confined, early=early)
        )
        problem_set, notices = take_extensions(course, problem_set, source.extensions)
        for line in notices:
            notice(line)
        attention: list[ImportIssue] = []
        batch = RunningImport(problem_set.id, path, time)
        events = grade_batch(course, problem_set, batch, source.entries, runner, attention)
        graded, kept = with_progress(events, source.count, "Grading"), None if dry_run else batch
        if as_json:
            print_graded_json(graded, attention, kept, course.library.mistakes, invocation.language)
        else:
            print_summary(problem_set, graded, attention, kept)
