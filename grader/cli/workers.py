"""Chooses where `grade`, `regrade` and `serve` do their marking."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.course.autograding.local_workers import LocalWorkers

if TYPE_CHECKING:  # slow imports, which `early_workers` must not wait for
    from grader.course.autograding.executors import JobRunner
    from grader.course.problem_sets.loading import ProblemSet

_CODE_ITEM = re.compile(rb"""kind *= *["']code["']""")

# Below these numbers of submissions, starting workers costs more than it saves.
WORTH_WORKERS_WITH_CODE = 4
WORTH_WORKERS = 2_000

jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="The number of worker processes. By default, one for each core, up to 8.",
)
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Mark on the workers of this Dask scheduler, such as tls://HOST:8786.",
)


def asked_cluster(jobs: int | None, scheduler: str | None, *, confined: bool) -> "JobRunner | None":
    """A runner on the Dask cluster if --scheduler was given, else None."""
    if scheduler is None:
        return None
    if jobs:
        raise click.UsageError("--jobs counts local workers: leave it out with --scheduler.")
    from grader.course.autograding.dask_executor import cluster_runner

    return cluster_runner(scheduler, confined=confined)


def early_workers(
    set_file: Path, work: Path, jobs: int | None, *, confined: bool
) -> LocalWorkers | None:
    """Workers, if a glance shows a set with code and a class's work. Use them in a `with` block.

    This is only a guess, made before the course is open. A wrong one costs a little time.
    """
    try:
        if not _CODE_ITEM.search(set_file.read_bytes()):
            return None
        count = _worker_count(jobs)
        if work.is_dir():
            is_a_class = len([*work.iterdir()]) >= max(count, WORTH_WORKERS_WITH_CODE)
        else:
            is_a_class = work.suffix.lower() == ".zip"
    except OSError:  # opening the set or the work will explain it
        return None
    return LocalWorkers(count, warm=confined) if is_a_class else None


def start_runner(
    problem_set: "ProblemSet",
    count: int,
    jobs: int | None,
    scheduler: str | None,
    *,
    confined: bool,
    early: LocalWorkers | None = None,
) -> "JobRunner":
    """A runner suited to about `count` submissions. Use it in a `with` block."""
    from grader.course.autograding.executors import JobRunner, local_runner

    if early:
        return JobRunner(early, _worker_count(jobs), confined=confined)
    if cluster := asked_cluster(jobs, scheduler, confined=confined):
        return cluster
    code = any(item.is_code for item in problem_set.items)
    if count < (WORTH_WORKERS_WITH_CODE if code else WORTH_WORKERS):
        return JobRunner(confined=confined)
    return local_runner(min(_worker_count(jobs), count), code=code, confined=confined)


def _worker_count(jobs: int | None) -> int:
    return jobs or min(os.cpu_count() or 1, 8)
