from collections.abc import Sequence
from pathlib import Path

import click

from grader.cli.courses import FILE, counted, open_course, section_option
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import notice, print_json, print_table
from grader.course.people.login_links import instructor_token, student_tokens, withdraw_links
from grader.course.people.roster import find_student, whole_class
from grader.lms.models import ExportTable
from grader.lms.tables import csv_text, write_table
from grader.web.addresses import link, site_address


@click.command("links")
@click.option("--base-url", metavar="URL", required=True, help="The site's address.")
@click.option("--student", "ids", metavar="ID", multiple=True, help="One student. Repeatable.")
@click.option("--instructor", is_flag=True, help="Print the instructor's link instead.")
@click.option("--reissue", is_flag=True, help="Make new links. The old ones stop working.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv"], case_sensitive=False),
    help="Print id,name,email,url, for a mail merge.",
)
@click.option("--out", type=FILE, help="Write id,name,email,url to a CSV or XLSX file.")
@section_option
@json_option
@with_invocation
def links(
    invocation: Invocation,
    base_url: str,
    ids: Sequence[str],
    section: str | None,
    instructor: bool,
    reissue: bool,
    form: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """List each student's personal link to the site. Listing does not change the links.

    Anyone who has a student's link can act as that student, so send each link privately.

    \b
    Example:
      treegrade roster links --base-url https://trees.example.edu --out links.csv
      treegrade roster links --base-url https://trees.example.edu --student 00123 --reissue
    """
    if instructor and (ids or section or form or out or as_json):
        raise click.UsageError("--instructor goes with --base-url and --reissue only.")
    if ids and section:
        raise click.UsageError("Give either --student or --section.")
    if as_json and (form or out):
        raise click.UsageError("--json prints to stdout, and takes no --format or --out.")
    address = site_address(base_url)
    with open_course(invocation) as course:
        if instructor:
            click.echo(link(address, instructor_token(course, reissue=reissue)))
            return
        students = [find_student(course, id) for id in ids] or whole_class(course, section)
        if reissue:
            withdraw_links(course, students, reissue=True)
        tokens = student_tokens(course)
    if revoked := [student.id for student in students if student.pk not in tokens]:
        notice(
            f"Revoked, so left out: {', '.join(revoked)}. --student ID --reissue gives a new link."
        )
    urls = {
        student: link(address, tokens[student.pk]) for student in students if student.pk in tokens
    }
    header = ["id", "name", "email", "url"]
    rows = [[student.id, student.name, student.email or "", url] for student, url in urls.items()]
    if as_json:
        print_json([{"student": student.id, "url": url} for student, url in urls.items()])
    elif out:
        write_table(out, ExportTable([header, *rows]))
        notice(f"Wrote {counted(len(rows), 'link')} to {out}. Keep it private.")
    elif form:
        click.echo(csv_text(ExportTable([header, *rows])), nl=False)
    else:
        print_table(header, rows)


@click.command("revoke")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@with_invocation
def revoke(invocation: Invocation, ids: Sequence[str]) -> None:
    """Disable students' links, and sign those students out. Their work is kept.

    `roster links --student ID --reissue` gives a student a new link.

    \b
    Example:
      treegrade roster revoke 00123
    """
    with open_course(invocation) as course:
        students = {find_student(course, id) for id in ids}
        withdraw_links(course, list(students), reissue=False)
    click.echo(f"Revoked {counted(len(students), 'link')}.")
