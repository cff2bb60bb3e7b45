from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli.courses import (
    FILE,
    counted,
    map_option,
    open_set,
    section_option,
    set_argument,
    with_progress,
)
from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.grades.gradebook import work_sources
from grader.course.handouts.feedback import feedback_pages, which_keys
from grader.course.problem_sets.audience import set_students
from grader.file_names import local_name
from grader.files import atomic_write
from grader.lms.moodle import write_feedback_zip


@click.command("feedback")
@set_argument
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="The folder for the pages (one ID.html per student), or the zip file for Moodle.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "moodle"], case_sensitive=False),
    help="moodle writes one zip of feedback files to upload. --worksheet implies it.",
)
@click.option("--worksheet", type=FILE, help="Moodle's grading worksheet, which the zip needs.")
@map_option
@section_option
@with_invocation
def command(
    invocation: Invocation,
    set_name: str,
    section: str | None,
    out: Path,
    form: str | None,
    worksheet: Path | None,
    mapping: Path | None,
) -> None:
    """Write a feedback page for each student who sent work, with answer keys once released.

    \b
    Example:
      treegrade feedback hw1 --out feedback
      treegrade feedback hw1 --worksheet grades.csv --out feedback.zip
    """
    if worksheet and form == "html":
        raise click.UsageError("--worksheet is for --format moodle.")
    if not worksheet and (form == "moodle" or mapping or out.suffix.lower() == ".zip"):
        raise click.UsageError("A zip for Moodle, and --map, need its --worksheet FILE.")
    written = []
    with open_set(invocation, set_name) as (course, problem_set):
        students = set_students(course, problem_set, section)

        def pages() -> Iterator[tuple[str, bytes]]:
            made = feedback_pages(course, problem_set, students, invocation.language)
            for student, page in with_progress(made, len(students), "Writing"):
                written.append(student)
                yield student, page

        if worksheet:
            out = out if out.suffix.lower() == ".zip" else out / f"{problem_set.id}-feedback.zip"
            sources = work_sources(course, problem_set, students)
            for line in write_feedback_zip(
                out, worksheet, students, pages(), mapping=mapping, sources=sources
            ):
                notice(line)
        else:
            out.mkdir(parents=True, exist_ok=True)
            for student, page in pages():
                with atomic_write(out / f"{local_name(student)}.html") as file:
                    file.write(page)
    keys = which_keys(problem_set, students, written)
    click.echo(printable(f"Wrote {counted(len(written), 'page')} in {out}, {keys}."))
