from pathlib import Path

import click

from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import notice, printable
from grader.course.maintenance.creation import create_course
from grader.course.maintenance.next_term import copy_course


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--timezone", metavar="ZONE", help="Such as America/Recife. By default, this machine's."
)
@click.option(
    "--from",
    "source",
    metavar="COURSE",
    type=click.Path(path_type=Path),
    help="Copy this course's material, without its people, its work or its secret.",
)
@click.option(
    "--shift-days",
    type=click.IntRange(-36_500, 36_500),
    metavar="N",
    help="With --from: move every date of the sets by N days.",
)
@with_invocation
def command(
    invocation: Invocation,
    folder: Path,
    timezone: str | None,
    source: Path | None,
    shift_days: int | None,
) -> None:
    """Create a course folder, with its settings, two example sets, a secret and a database.

    \b
    Example:
      treegrade init trees --lang pt-BR --timezone America/Recife
      treegrade init trees-2027-2 --from trees --shift-days 182
    """
    if source:
        for line in copy_course(source, folder, shift_days or 0, invocation.lang, timezone):
            notice(line)
        click.echo(
            printable(
                f"Created the course {folder} from {source}, with a new secret and nobody "
                "enrolled. In that folder:\n  treegrade roster import class.csv"
            )
        )
        return
    if shift_days is not None:
        raise click.UsageError("--shift-days goes with --from.")
    zone = create_course(folder, invocation.choose_language(), timezone)
    click.echo(
        printable(
            f"Created the course {folder}, with the example sets hw1 and quiz.\n"
            f"Its times are in {zone}; `timezone` in course.toml changes that. In that folder:\n"
            "  treegrade roster import class.csv\n"
            "  treegrade generate hw1 --out handouts\n"
            "  treegrade grade hw1 submissions\n"
            "Keep the file `secret` from students: their problems and hidden cases derive from it."
        )
    )
