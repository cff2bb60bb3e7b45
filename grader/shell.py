"""Commands as this machine's shell takes them: sh and its kin, or Windows's cmd and PowerShell."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator


def command_line(words: Iterable[str]) -> str:
    """A command for a user to paste."""
    return windows_line(words) if sys.platform == "win32" else shlex.join(words)


def windows_line(words: Iterable[str]) -> str:
    """cmd knows only double quotes, and PowerShell takes them too."""
    return " ".join(
        word if re.fullmatch(r"[\w+=:./\\-]+", word) else '"{}"'.format(word.replace('"', '""'))
        for word in words
    )


def expand_paths(arguments: Iterable[str]) -> Iterator[str]:
    """Expand `~\\` and wildcards, which Windows's shells leave to each program.

    Click would also expand variables and any `~`, and so spoil a reason such as "~5 min late".
    """
    for argument in arguments:
        if re.match(r"~($|[/\\])", argument):
            argument = os.path.expanduser(argument)  # noqa: PTH111
        is_pattern = re.search(r"[*?]", argument) and re.search(r"[./\\]", argument)
        found = glob.glob(argument.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        yield from sorted(found) or [argument]
