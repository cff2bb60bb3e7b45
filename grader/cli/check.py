from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exercises.refusal import Refusal
from grader.cli.invocation import Invocation, json_option, with_invocation
from grader.sandbox.runner import warm_sandbox

if TYPE_CHECKING:
    from grader.marking.results import Result


@click.command("check")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--set", "set_name", metavar="SET", help="Mark all of this set's code items.")
@json_option
@with_invocation
def command(
    invocation: Invocation, files: tuple[Path, ...], set_name: str | None, as_json: bool
) -> None:
    """Mark the functions that FILE defines, and say what went wrong. Nothing is stored.

    FILE is a script or a notebook. Your own modules that it imports are read from its folder.
    Inside a course, functions are marked as its sets define them, just as `submit` would mark them.
    Use --set to try a set with your own solution before you hand it out.

    \b
    Example:
      treegrade check solution.py
      treegrade check my-solution.ipynb --set lab1
    """
    invocation.choose_language()
    # Start the sandbox first, so that it gets ready while the slow imports below run.
    warm_sandbox()
    from exercises.mistakes import MISTAKES
    from grader.cli.results import print_result
    from grader.marking.code.local_check import check_files

    in_course = set_name is not None or (invocation.course / "course.toml").is_file()
    result = _check_in_course(invocation, files, set_name) if in_course else check_files(files)
    print_result(result, MISTAKES, invocation.language, as_json=as_json)


def _check_in_course(invocation: Invocation, files: Sequence[Path], name: str | None) -> "Result":
    from grader.cli.courses import open_course, read_set
    from grader.cli.terminal import notice
    from grader.course.problem_sets.code_items import check_in_course, check_set
    from grader.course.problem_sets.set_files import set_paths

    with open_course(invocation) as course:
        if name is not None:
            problem_set = read_set(course, name)
            if not any(item.is_code for item in problem_set.items):
                raise Refusal(f"The set {problem_set.id} has no code items.")
            return check_set(course, problem_set, files)
        sets = []
        for each in set_paths(course.folder):
            try:
                sets.append(read_set(course, each))
            except Refusal as refusal:
                notice(f"Left out: {refusal}")
        return check_in_course(course, sets, files)
