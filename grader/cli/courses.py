"""What the commands of a course share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from grader.cli.invocation import Invocation
from grader.cli.terminal import console, notice
from grader.course.course import Course
from grader.course.problem_sets.code_items import task_edits
from grader.course.problem_sets.loading import ProblemSet, load_set
from grader.course.problem_sets.quiz_keys import question_edits
from grader.course.problem_sets.set_files import set_paths

T = TypeVar("T")

FILE = click.Path(dir_okay=False, path_type=Path)
"""A missing file is a refusal with status 1, so click is not asked to look for it."""


def complete_set(ctx: click.Context, _argument: click.Parameter, begun: str) -> list[str]:
    """The course's sets, for the shell."""
    course = ctx.find_root().ensure_object(Invocation).course
    return [name for name in set_paths(course) if name.startswith(begun)]


set_argument = click.argument("set_name", metavar="SET", shell_complete=complete_set)
student_option = click.option(
    "--student", "student_id", metavar="ID", required=True, help="The student's id or email."
)
map_option = click.option(
    "--map",
    "mapping",
    type=FILE,
    help="A table of path,student: whose a file or row is, or - to leave it out.",
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run students' code unconfined, with your own rights."
)


def open_course(invocation: Invocation) -> Course:
    """Open the course for a `with`, and take on its language."""
    course = Course(invocation.course)
    invocation.language(course.settings.language)
    return course


def read_set(course: Course, name: str) -> ProblemSet:
    """Load a set, and tell the instructor of any edit that does not apply."""
    problem_set = load_set(course, name)
    edits = (*question_edits(course, problem_set), *task_edits(problem_set))
    for line in (*problem_set.notices, *edits):
        notice(line)
    return problem_set


@contextmanager
def open_set(invocation: Invocation, name: str) -> Iterator[tuple[Course, ProblemSet]]:
    """The course, and one of its sets."""
    with open_course(invocation) as course:
        yield course, read_set(course, name)


def with_progress(values: Iterable[T], total: int, label: str) -> Iterable[T]:
    """Show a progress bar, if somebody is watching."""
    errors = console(stderr=True)
    if not errors.is_terminal:
        return values
    from rich.progress import track

    return track(values, label, total, console=errors, transient=True)


def counted(number: int, noun: str) -> str:
    """1 student, 2 students."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shown(points: float | None) -> str:
    """Points in a sentence, where having none differs from having zero."""
    return "none" if points is None else f"{round(points, 4):zg}"
