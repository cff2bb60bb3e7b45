"""Settles the names of a dataset's columns, and whether its first row holds them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from exercises.refusal import Refusal
from exercises.text import fold
from grader.datasets.cells import MISSING, readings
from grader.datasets.choices import Choices
from grader.lms.tables import Row, Spreadsheet
from grader.translation import translator

_ = translator("datasets")

_SNIFFED_ROWS = 2_000
_INDEX_NAMES = ("", "Unnamed: 0")  # as pandas and R save an index; as pandas reads that back


def with_header(sheet: Spreadsheet, choices: Choices) -> Spreadsheet:
    """The sheet with its first row as an example, if that is what the instructor says it is."""
    if choices.no_header or choices.names:
        names = choices.names or [f"col{k}" for k in range(1, len(sheet.header) + 1)]
        if len(names) != len(sheet.header):
            raise Refusal(
                _(
                    "{file} has {width} columns, and {count} names were given. Give one for each.",
                    file=sheet.name,
                    width=len(sheet.header),
                    count=len(names),
                )
            )
        first = Row(sheet.rows[0].number - 1 if sheet.rows else 1, sheet.header)
        return replace(sheet, header=tuple(names), rows=(first, *sheet.rows))
    if choices.no_header is None and sheet.rows and _starts_with_an_example(sheet):
        raise Refusal(
            _(
                "{file} starts with numbers or values, not with the columns' names: {row}. "
                "If that row is an example, use {no_header}; if it is the header, {header}.",
                file=sheet.name,
                row=", ".join(sheet.header)[:60],
                no_header=choices.spell("no_header"),
                header=choices.spell("no_header", False),
            )
        )
    return sheet


def _starts_with_an_example(sheet: Spreadsheet) -> bool:
    """Whether the first row fits in with the others, in at least half the columns that can tell."""
    numbers = [name for name in sheet.header if readings(name)]
    if len(numbers) == len(sheet.header):
        return True
    if sheet.header[0] in _INDEX_NAMES:
        return False
    counting = len(numbers) > 1 and _count_up(numbers)  # years, or the 0, 1, 2… of pandas
    step = 1 + len(sheet.rows) // _SNIFFED_ROWS
    below = zip(*(r.cells for r in sheet.rows[::step] if r.cells != sheet.header), strict=True)
    votes = []
    for name, cells in zip(sheet.header, below, strict=False):
        values = set(cells) - MISSING
        if name in MISSING or (counting and readings(name)):
            continue
        if values and all(map(readings, values)):
            if not readings(name):
                return False
            votes.append(True)
        elif name in values or len(values) < len(cells):  # an id's values never come again
            votes.append(name in values)
    return any(votes) and 2 * sum(votes) >= len(votes)


def _count_up(cells: Sequence[str]) -> bool:
    whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return whole and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def has_index(sheet: Spreadsheet) -> bool:
    """Whether the first column has no name, and only numbers or labels the rows."""
    if sheet.header[0] not in _INDEX_NAMES:
        return False
    cells = [row.cells[0] for row in sheet.rows]
    return all(map(str.isdecimal, cells)) or len(set(cells)) == len(cells)


def check_names(names: Sequence[str], file: str, first: int) -> None:
    """Refuse a missing or a repeated name. `first` is the number of the first column."""
    seen = set()
    for number, name in enumerate(names, first):
        if not fold(name):
            raise Refusal(
                _("{file}: column {k} has no name. Name it, or delete it.", file=file, k=number)
            )
        if fold(name) in seen:
            raise Refusal(
                _("{file}: two columns are named “{name}”. Rename one.", file=file, name=name)
            )
        seen.add(fold(name))
