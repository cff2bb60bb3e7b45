import os
from pathlib import Path

import click

from grader.cli.backup import summary
from grader.cli.courses import FILE
from grader.cli.invocation import shared_options
from grader.cli.terminal import notice, printable
from grader.course.maintenance.restore import restore


@click.command("restore")
@click.argument("file", type=FILE)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--database", metavar="URL", help="An empty PostgreSQL database to use, not SQLite.")
@shared_options
def command(file: Path, folder: Path, database: str | None) -> None:
    """Unpack a backup into a new course. The old course and its database are left alone.

    If it is interrupted, run the same command again.

    \b
    Example:
      treegrade restore course-2027-03-15.zip restored
      treegrade restore course-2027-03-15.zip moved --database postgresql://USER@HOST/NAME
    """
    manifest = restore(file, folder, database)
    if any(name.startswith("kinds/") for name in manifest.files):
        notice(f"{folder / 'kinds'} holds Python that commands will run with your rights.")
    if os.environ.get("TREEGRADE_DATABASE", database) not in ("", database):
        notice("TREEGRADE_DATABASE names another database. Unset it before you use this course.")
    click.echo(printable(f"Restored {summary(manifest)} in {folder}."))
