"""Points out columns that are read as they stand, but would probably spoil a tree."""

import re
from collections.abc import Iterator

from exercises.text import Text
from grader.datasets.choices import Choices
from grader.translation import translator
from reference.table import Column, Table

_ = translator("datasets")

_FEWEST_ROWS = 6  # in a smaller table, any column may be different in every row
_MOST_CODES = 10
_MOST_NAMED = 8
_ID_NAME = re.compile(r"(?i:(?<![^\W_])(?:id|code|c[oó]digo|matr[ií]cula)(?![^\W_]))|[a-z]I[dD]$")


def id_columns(table: Table, choices: Choices) -> Iterator[Text]:
    for column in [column for column in table.attributes if _is_id(column)][:_MOST_NAMED]:
        yield _(
            "“{name}” looks like an id: it has {values} values in {rows} rows. A split on it can "
            "have a high gain, and says nothing about a new example (§3.17). Leave it out with "
            "{option}.",
            name=column.name,
            values=len(column.values),
            rows=len(column.cells),
            option=choices.spell("ignore", [column.name]),
        )


def coded_columns(table: Table, choices: Choices) -> Iterator[Text]:
    if names := [column.name for column in table.attributes if _is_coded(column)]:
        yield _(
            "These hold a few whole numbers, and are cut at thresholds: {names}. If the numbers "
            "stand for categories, say so for each, as in {option}.",
            names=", ".join(names[:_MOST_NAMED]) + (", …" if names[_MOST_NAMED:] else ""),
            option=choices.spell("categorical", names[:1]),
        )


def _is_id(column: Column) -> bool:
    """Whether nearly all its values differ, and are words, a count, or numbers named as ids."""
    rows, values = len(column.cells), len(column.values)
    if rows < _FEWEST_ROWS or values <= 0.75 * rows:
        return False
    named = bool(_ID_NAME.search(column.name))
    return not column.numeric or (_is_whole(column) and (named or _is_run(column)))


def _is_coded(column: Column) -> bool:
    """Whether it holds 0, 1, 2… or 1, 2, 3…. Two values split alike as numbers or categories."""
    few = 3 <= len(column.values) <= min(_MOST_CODES, len(column.cells) / 2)
    return few and column.numeric and column.values[0] in (0, 1) and _is_run(column)


def _is_whole(column: Column) -> bool:
    return not (column.numbers % 1).any()


def _is_run(column: Column) -> bool:
    """Whether the values are consecutive whole numbers."""
    span = column.numbers.max() - column.numbers.min()
    return _is_whole(column) and bool(span == len(column.values) - 1)
