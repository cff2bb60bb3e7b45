"""Options and helpers shared by the commands that work on a course.

A course's modules are imported only when one is opened, so that `grade` can start workers first.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from exercises.refusal import Refusal
from grader.cli.invocation import Invocation
from grader.cli.terminal import console, notice

if TYPE_CHECKING:
    from grader.course.course import Course
    from grader.course.problem_sets.loading import ProblemSet

T = TypeVar("T")

FILE = click.Path(dir_okay=False, path_type=Path)
"""Without `exists=True`: a missing file must exit with status 1, not as a usage error (2)."""


def complete_set(ctx: click.Context, _argument: click.Parameter, begun: str) -> list[str]:
    from grader.course.problem_sets.set_files import set_paths

    course = ctx.find_root().ensure_object(Invocation).course
    return [name for name in set_paths(course) if name.startswith(begun)]


set_argument = click.argument("set_name", metavar="SET", shell_complete=complete_set)
student_option = click.option(
    "--student", "student_id", metavar="ID", required=True, help="The student's id or email."
)
section_option = click.option("--section", metavar="NAME", help="Only this section's students.")
map_option = click.option(
    "--map",
    "mapping",
    type=FILE,
    help="A table with the columns path,student that assigns files or rows to students. "
    "A - as the student skips that file or row.",
)
column_option = click.option(
    "--column",
    metavar="TITLE",
    help="The template's column to fill in, if it is not Nota or Grade.",
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run students' code with no sandbox, as your own user."
)


def open_course(invocation: Invocation) -> "Course":
    """Open the course, for use in a `with` block, and make its language the default."""
    from grader.course.course import Course

    course = Course(invocation.course)
    invocation.choose_language(course.settings.language)
    if conflict := course.sync_conflict():
        notice(conflict)
    return course


def read_set(course: "Course", name: str) -> "ProblemSet":
    """Load a set, and warn the instructor of edits that have no effect on issued problems.

    Answers that students had saved when their time ran out are stored first, if no server has.
    """
    from grader.course.problem_sets.code_items import task_edits
    from grader.course.problem_sets.loading import load_set
    from grader.course.problem_sets.names import rename_notices
    from grader.course.problem_sets.quiz_keys import question_edits

    problem_set = load_set(course, name)
    edits = (*question_edits(course, problem_set), *task_edits(problem_set))
    for line in (*problem_set.notices, *edits, *rename_notices(course, problem_set.id)):
        notice(line)
    if problem_set.schedule.uncollected:
        from grader.course.submissions.time_up import collect_stopped  # slow to import

        try:
            collect_stopped(course, problem_set)
        except Refusal as refusal:  # such as a read-only database, whose grades can still be read
            notice(str(refusal))
    return problem_set


@contextmanager
def open_set(invocation: Invocation, name: str) -> Iterator[tuple["Course", "ProblemSet"]]:
    with open_course(invocation) as course:
        yield course, read_set(course, name)


def with_progress(values: Iterable[T], total: int, label: str) -> Iterable[T]:
    """Iterate over `values`, with a progress bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        return values
    from rich.progress import track

    return track(values, label, total, console=console(stderr=True), transient=True)


def check_template_out(template: Path | None, column: str | None, out: Path | None) -> None:
    """Moodle and Canvas take only CSV back, whereas a university's sheet may be a workbook."""
    from grader.lms.grade_files import template_format  # few commands need the table readers

    if (
        template
        and out
        and out.suffix.lower() == ".xlsx"
        and template_format(template, column) != "sheet"
    ):
        raise click.UsageError("This export is CSV. Give --out a name in .csv.")


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 student", "2 students"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(points: float | None) -> str:
    """Format points for a sentence. No grade at all reads "none", which is not the same as 0."""
    return "none" if points is None else f"{round(points, 4):zg}"
