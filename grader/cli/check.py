"""`treegrade check`: mark the functions in a learner's own file."""

from pathlib import Path

import click

from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.sandbox.runner import warm_sandbox


@click.command("check")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@json_option
@with_invocation
def command(invocation: Invocation, files: tuple[Path, ...], as_json: bool) -> None:
    """Mark every code task whose function FILE defines, and say what went wrong.

    FILE is a script or a notebook. Modules of your own that it imports are taken from beside it.

    \b
    Example:
      treegrade check solution.py
    """
    lang = invocation.language()
    # The sandbox takes as long to start as these take to import, so let the two overlap.
    warm_sandbox()
    from exercises.mistakes import MISTAKES
    from grader.cli.results import print_result
    from grader.marking.code.own_files import check_files

    print_result(check_files(files), MISTAKES, lang, as_json=as_json)
