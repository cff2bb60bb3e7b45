from fractions import Fraction
from pathlib import Path

import click

from grader.cli.courses import (
    FILE,
    check_template_out,
    column_option,
    counted,
    map_option,
    open_course,
    read_set,
    section_option,
)
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, print_table
from grader.course.grades.final_book import final_book, final_file, final_settings, status
from grader.course.grades.final_grade import FinalGrade, round_half_up
from grader.course.people.roster import enrolled
from grader.lms.models import points_so_far
from grader.lms.tables import csv_text, write_table


@click.command("final")
@click.option("--out", type=FILE, help="The file to write, as CSV or XLSX.")
@click.option(
    "--template",
    type=FILE,
    help="Your university's sheet, Moodle worksheet or Canvas gradebook, to fill in.",
)
@column_option
@click.option(
    "--so-far",
    is_flag=True,
    help="Also fill in the grades that are provisional, or have a set still to come.",
)
@section_option
@map_option
@json_option
@with_invocation
def command(
    invocation: Invocation,
    out: Path | None,
    template: Path | None,
    column: str | None,
    so_far: bool,
    section: str | None,
    mapping: Path | None,
    as_json: bool,
) -> None:
    """Show or export final grades, made up as the [final] table of course.toml says.

    \b
    Example:
      treegrade final
      treegrade final --section A --template pauta.xlsx --out filled.xlsx
    """
    if (column or so_far or mapping) and not template:
        raise click.UsageError("--column, --so-far and --map go with --template.")
    if as_json and template and not out:
        raise click.UsageError("--json takes stdout, so --template needs --out.")
    check_template_out(template, column, out)
    with open_course(invocation) as course:
        settings = final_settings(course)
        sets = {id: read_set(course, id) for id in settings.sets}
        book = final_book(course, settings, sets, enrolled(course, section))
        export = final_file(course, book, template, mapping, column=column, so_far=so_far)
    if out:
        write_table(out, export)
        whose = f"the final grades of {counted(len(book.grades), 'student')}"
        notice(f"Wrote {f'{template.name}, filled in,' if template else whose} to {out}.")
    if as_json:
        print_json([_as_json(final) for final in book.grades])
    elif template and not out:
        click.echo(csv_text(export), nl=False)
    elif not out:
        names = [category.name for category in settings.category]
        header = ["student", "name", "section", *names, "grade", "status"]
        rows = (_as_cells(final, settings.decimals) for final in book.grades)
        print_table(header, rows, right=range(3, len(header) - 1))
    for line in export.notices:
        notice(line)


def _as_json(final: FinalGrade) -> dict[str, object]:
    return {
        "student": final.student.id,
        "section": final.student.section,
        "grade": final.grade,
        "categories": {each.category.name: _number(each.grade, 6) for each in final.categories},
        "provisional": final.provisional,
        "dropped": [own.problem_set.id for own in final.sets if own.dropped],
        "to_come": final.to_come,
    }


def _as_cells(final: FinalGrade, decimals: int) -> list[str]:
    who, grade = final.student, points_so_far(final.grade, final.provisional)
    parts = [_number(each.grade, 2) for each in final.categories]
    return [
        who.id,
        who.name,
        who.section or "",
        *("–" if part is None else f"{part:.2f}" for part in parts),
        "–" if grade is None else f"{grade:.{decimals}f}",
        status(final),
    ]


def _number(value: Fraction | None, decimals: int) -> float | None:
    return None if value is None else round_half_up(value, decimals)
