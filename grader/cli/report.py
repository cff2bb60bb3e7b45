import re
from pathlib import Path

import click

from grader.cli.courses import FILE, counted, open_set, section_option, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, printable
from grader.course.problem_sets.audience import set_students
from grader.course.reports.class_report import class_report
from grader.files import atomic_write
from grader.render.report import report_json, report_page


@click.command("report")
@set_argument
@click.option(
    "--out",
    type=FILE,
    help="The page to write. By default SET-report.html, in the course's folder.",
)
@section_option
@json_option
@with_invocation
def command(
    invocation: Invocation, set_name: str, section: str | None, out: Path | None, as_json: bool
) -> None:
    """Analyse how the class did: grades, items, common mistakes, and students to talk to.

    With --json, the HTML page is written only if you also give --out.

    \b
    Example:
      treegrade report hw1
      treegrade report hw1 --json
    """
    with open_set(invocation, set_name) as (course, problem_set):
        report = class_report(course, problem_set, set_students(course, problem_set, section))
    if out or not as_json:
        name = "-".join([report.set, *re.findall(r"\w+", section or ""), "report.html"])
        out = out or course.folder / name
        page = report_page(report, course.library, invocation.language)
        with atomic_write(out) as file:
            file.write(page.encode(errors="replace"))
        done = f"Wrote the report on {counted(report.enrolled, 'student')} to {out}."
        (notice if as_json else click.echo)(printable(done))
    if as_json:
        print_json(report_json(report, invocation.language))
