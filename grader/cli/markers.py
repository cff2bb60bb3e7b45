"""Chooses where `grade` and `regrade` do their marking."""

import os

import click

from grader.course.sets import ProblemSet
from grader.course.workers import Markers, local_markers

# Below these numbers of submissions, starting workers costs more than it saves.
WORTH_WORKERS_WITH_CODE = 4
WORTH_WORKERS = 2_000

jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Worker processes. By default, one for each core, up to 8.",
)


def start_markers(
    problem_set: ProblemSet, count: int, jobs: int | None, *, confined: bool
) -> Markers:
    """Workers for about `count` submissions, for a `with`."""
    code = any(item.is_code for item in problem_set.items)
    if count < (WORTH_WORKERS_WITH_CODE if code else WORTH_WORKERS):
        return Markers(confined=confined)
    workers = min(jobs or min(os.cpu_count() or 1, 8), count)
    return local_markers(workers, code=code, confined=confined)
