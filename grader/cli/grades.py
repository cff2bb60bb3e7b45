from collections.abc import Sequence
from pathlib import Path

import click

from exercises.text import plain
from grader.cli.courses import (
    FILE,
    check_template_out,
    column_option,
    complete_set,
    counted,
    map_option,
    open_course,
    read_set,
    section_option,
)
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, print_table
from grader.course.grades.gradebook import gradebook_rows
from grader.course.people.roster import enrolled
from grader.lms.grade_files import grade_file
from grader.lms.models import GradeRow
from grader.lms.tables import csv_text, write_table


@click.command("grades")
@click.argument("set_names", metavar="SET...", nargs=-1, required=True, shell_complete=complete_set)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "xlsx", "moodle", "canvas"], case_sensitive=False),
    help="The format to export. By default it follows the extension of --out.",
)
@click.option(
    "--template",
    type=FILE,
    help="Your Moodle worksheet, Canvas gradebook or university's sheet, to fill in.",
)
@column_option
@click.option("--out", type=FILE, help="The file to write. By default CSV goes to stdout.")
@click.option("--scale", type=float, metavar="MAX", help="Give grades out of MAX, such as 10.")
@click.option(
    "--so-far",
    is_flag=True,
    help="Give Moodle or Canvas the points so far of students with written answers to mark.",
)
@map_option
@section_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    set_names: Sequence[str],
    form: str | None,
    template: Path | None,
    column: str | None,
    out: Path | None,
    scale: float | None,
    so_far: bool,
    mapping: Path | None,
    section: str | None,
    as_json: bool,
) -> None:
    """Show or export the grades of a set, or the total of several.

    \b
    Example:
      treegrade grades hw1
      treegrade grades hw1 quiz --scale 10 --out term.xlsx
      treegrade grades hw1 --template worksheet.csv --out filled.csv
    """
    _check_usage(form, template, column, mapping, out, scale, as_json)
    check_template_out(template, column, out)
    with open_course(invocation) as course:
        sets = list({s.id: s for s in (read_set(course, name) for name in set_names)}.values())
        rows = list(gradebook_rows(course, sets, enrolled(course, section), scale))
    if exporting := form or out or template:
        titles = [" + ".join(s.title for s in sets), " + ".join(s.id for s in sets)]
        export = grade_file(
            [grade for grade, _ in rows],
            titles,
            form,
            template,
            mapping,
            so_far=so_far,
            column=column,
        )
        if out:
            write_table(out, export)
            notice(f"Wrote the gradebook of {counted(len(rows), 'student')} to {out}.")
        else:
            click.echo(csv_text(export), nl=False)
        for line in export.notices:
            notice(line)
    if as_json:
        print_json([_as_json(grade, attempts) for grade, attempts in rows])
    elif not exporting:
        header = ["student", "name", "points", "of", "attempts", "status"]
        print_table(header, (_as_cells(*row) for row in rows), right=(2, 3, 4))


def _check_usage(
    form: str | None,
    template: Path | None,
    column: str | None,
    mapping: Path | None,
    out: Path | None,
    scale: float | None,
    as_json: bool,
) -> None:
    workbook = out is not None and out.suffix.lower() == ".xlsx"
    faults = {
        "--json takes stdout, so an export needs --out.": as_json
        and (form or template)
        and not out,
        "A template keeps its own format. Leave out --format.": template
        and form in ("csv", "xlsx"),
        "--column goes with --template.": column and not template,
        "--map goes with --template.": mapping and not template,
        "--format xlsx needs --out FILE.xlsx.": form == "xlsx" and not workbook,
        "This export is CSV. Give --out a name in .csv.": workbook and form not in (None, "xlsx"),
        "--scale must be above 0.": scale is not None and not 0 < scale < 1e9,
    }
    for message, found in faults.items():
        if found:
            raise click.UsageError(message)


def _as_json(grade: GradeRow, attempts: int) -> dict[str, object]:
    return {
        "student": grade.student.id,
        "points": grade.points,
        "max_points": grade.max_points,
        "attempts": attempts,
        "provisional": grade.provisional,
        "pending": grade.pending,
    } | ({"section": grade.student.section} if grade.student.section else {})


def _as_cells(grade: GradeRow, attempts: int) -> list[str]:
    missing = grade.points is None
    states = {"pending": grade.pending, "provisional": grade.provisional, "missing": missing}
    status = [name for name, holds in states.items() if holds][:1]
    return [
        grade.student.id,
        grade.student.name,
        "–" if grade.points_so_far is None else f"{grade.points:.2f}",
        plain(grade.max_points).en,
        str(attempts),
        ", ".join([*status, *grade.flags]),
    ]
