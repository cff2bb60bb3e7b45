from pathlib import Path

import click

from grader.cli.invocation import Invocation, with_invocation
from grader.cli.terminal import printable
from grader.course.maintenance.creation import create_course


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--timezone", metavar="ZONE", help="By default America/Sao_Paulo for pt-BR, and otherwise UTC."
)
@with_invocation
def command(invocation: Invocation, folder: Path, timezone: str | None) -> None:
    """Create a course folder, with its settings, two example sets, a secret and a database.

    \b
    Example:
      treegrade init trees --lang pt-BR --timezone America/Recife
    """
    create_course(folder, invocation.choose_language(), timezone)
    click.echo(
        printable(
            f"Created the course {folder}, with the example sets hw1 and quiz. In that folder:\n"
            "  treegrade roster import class.csv\n"
            "  treegrade generate hw1 --out handouts\n"
            "  treegrade grade hw1 submissions\n"
            "Keep the file `secret` from students: their problems and hidden cases derive from it."
        )
    )
