"""Printing: results go to stdout, and progress and notices to stderr."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal

import click

if TYPE_CHECKING:  # Rich is slow to import, and many commands print only plain text
    from rich.console import Console
    from rich.text import Text as Styled

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace control characters, so that untrusted text cannot move the cursor or set colours."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def styled(text: str, style: str = "") -> "Styled":
    """Styled text that is safe to print, even if a student wrote it."""
    from rich.text import Text as Styled

    return Styled(printable(text), style)


def console(*, stderr: bool = False) -> "Console":
    """A console that prints text literally: no markup, highlighting or emoji codes."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def notice(text: str) -> None:
    """Print a warning or a remark on stderr."""
    click.echo(printable(text), err=True)


def print_json(value: object, indent: int | None = 2) -> None:
    click.echo(json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False))


def iso(moment: datetime | None) -> str | None:
    """A time as it is written in JSON."""
    return moment.isoformat(timespec="seconds") if moment else None


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()
) -> None:
    """Print aligned columns, never truncated. `right` has the indexes of those to align right."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides: list[Literal["<", ">"]] = [">" if k in right else "<" for k in range(len(header))]
    first, *others = (
        "  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths, strict=True)).rstrip()
        for row in cells
    )
    click.echo("\n".join([click.style(first, bold=True), *others]))
