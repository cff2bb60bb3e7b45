"""Chooses where `grade`, `regrade` and `serve` do their marking."""

import os

import click

from grader.course.autograding.dask_executor import cluster_runner
from grader.course.autograding.executors import JobRunner, local_runner
from grader.course.problem_sets.loading import ProblemSet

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


def asked_cluster(jobs: int | None, scheduler: str | None, *, confined: bool) -> JobRunner | None:
    """A runner on the Dask cluster if --scheduler was given, else None."""
    if scheduler is None:
        return None
    if jobs:
        raise click.UsageError("--jobs counts local workers: leave it out with --scheduler.")
    return cluster_runner(scheduler, confined=confined)


def start_runner(
    problem_set: ProblemSet, count: int, jobs: int | None, scheduler: str | None, *, confined: bool
) -> JobRunner:
    """A runner suited to about `count` submissions. Use it in a `with` block."""
    if cluster := asked_cluster(jobs, scheduler, confined=confined):
        return cluster
    code = any(item.is_code for item in problem_set.items)
    if count < (WORTH_WORKERS_WITH_CODE if code else WORTH_WORKERS):
        return JobRunner(confined=confined)
    workers = min(jobs or min(os.cpu_count() or 1, 8), count)
    return local_runner(workers, code=code, confined=confined)
