from pathlib import Path

import click

from grader.cli.courses import counted, open_set, set_argument
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.cli.terminal import console, print_json, printable
from grader.course.scans.erasing import erase_unmatched
from grader.course.scans.stack import scan_stack


@click.command("scan")
@set_argument
@click.argument("paths", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--erase", metavar="CODE", help="Delete for good an unnamed paper that is nobody's.")
@json_option
@with_invocation
def command(
    invocation: Invocation, set_name: str, paths: tuple[Path, ...], erase: str | None, as_json: bool
) -> None:
    """Read scanned papers: PDFs, photos, folders or zips, in any order.

    A box is accepted only if it is clear and right. Check the others under Scans on the site;
    until then a grade is provisional. Scanning again adds nothing, and `void` takes an import back.

    \b
    Example:
      treegrade scan exam stack.pdf
      treegrade scan exam photos
      treegrade scan exam --erase PRZVKJ
    """
    if erase is not None:
        if paths or as_json:
            raise click.UsageError("--erase takes no FILE and no --json.")
        with open_set(invocation, set_name) as (course, problem_set):
            erase_unmatched(course, problem_set.id, erase)
        click.echo(printable(f"Erased the scans of paper {erase}. Backups still hold them."))
        return
    if not paths:
        raise click.UsageError("Give a FILE to read.")
    with (
        open_set(invocation, set_name) as (course, problem_set),
        console(stderr=True).status("Reading") as status,
    ):
        scanned = scan_stack(
            course, problem_set, paths, progress=lambda count: status.update(f"Read {count:,}")
        )
    attention = [{"path": what.en, "reason": why.en} for what, why in scanned.attention]
    if as_json:
        counts = {name: getattr(scanned, name) for name in ("pages", "new", "read", "to_check")}
        print_json(counts | {"attention": attention, "import": scanned.number})
        return
    lines = [
        f"Read {counted(scanned.pages, 'page')} ({scanned.new:,} new).",
        f"This is import {scanned.number}." if scanned.number else "Nothing was added.",
        f"Boxes accepted: {scanned.read:,}. Boxes to check: {scanned.to_check:,}.",
    ]
    if scanned.to_check:
        lines.append(f"Run `treegrade serve`, and open Scans on the page of {problem_set.id}.")
    if attention:
        lines += ["", f"Needs attention ({len(attention):,}):"]
        lines += [f"  {entry['path']}: {entry['reason']}" for entry in attention]
    click.echo(printable("\n".join(lines)))
