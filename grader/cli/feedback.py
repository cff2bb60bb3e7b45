from collections.abc import Iterator, Sequence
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
from grader.course.grades.results import class_feedback
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.audience import set_students
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.files import atomic_write
from grader.lms.moodle import write_feedback_zip
from grader.render.pages import feedback_page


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
            feedback = class_feedback(course, problem_set, students)
            for paper, result in with_progress(feedback, len(students), "Writing"):
                written.append(student := str(paper.student))
                page = feedback_page(paper, result, course.library, invocation.language)
                yield student, page.encode(errors="replace")

        if worksheet:
            out = out if out.suffix.lower() == ".zip" else out / f"{problem_set.id}-feedback.zip"
            for line in write_feedback_zip(out, worksheet, students, pages(), mapping=mapping):
                notice(line)
        else:
            out.mkdir(parents=True, exist_ok=True)
            for student, page in pages():
                with atomic_write(out / f"{student}.html") as file:
                    file.write(page)
    keys = _which_keys(problem_set, students, written)
    click.echo(printable(f"Wrote {counted(len(written), 'page')} in {out}, {keys}."))


def _which_keys(
    problem_set: ProblemSet, students: Sequence[EnrolledStudent], written: Sequence[str]
) -> str:
    policies = {student.id: policy_for(student, problem_set) for student in students}
    if not any(policy.released for policy in policies.values()):
        waits = any(policy.release_waits for policy in policies.values())
        why = "wait for the last section" if waits else "are not released"
        return f"without solutions, which {why}"
    if waiting := [id for id in written if not policies[id].released]:
        return f"with solutions, except for {', '.join(waiting)}, whose own time is still running"
    return "with solutions"
