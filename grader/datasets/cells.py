"""Reads a column's cells as numbers or as categories, allowing for local formats and slips."""

import re
from collections import Counter
from dataclasses import dataclass

from exercises.refusal import Refusal
from exercises.text import Text, fold
from grader.datasets.choices import Choices
from grader.lms import tables
from grader.translation import translator
from reference.table import Cell

_ = translator("datasets")

MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"))
_LARGEST = 1e100  # its square, which regression takes, is still a float
_CURRENCY_OR_PERCENT = re.compile(r"(?:R|US)?[$€£]\s?|\s?[%€]$")
_ACCOUNTING = re.compile(r"\(([\d.,\s]+)\)")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


@dataclass(frozen=True)
class FileColumn:
    """One column of the file, with extra whitespace removed."""

    source: tables.Spreadsheet
    name: str
    cells: tuple[str, ...]

    def refusal(self, cell: str, fault: Text) -> Refusal:
        """A refusal that names this column and the first row that holds `cell`."""
        row = self.source.rows[self.cells.index(cell)].number
        return Refusal(
            _(
                "{file}, row {row}, column “{column}”: {fault}",
                file=self.source.name,
                row=row,
                column=self.name,
                fault=fault,
            )
        )


def read_cells(column: FileColumn, choices: Choices, *, categorical: bool) -> list[Cell]:
    """Numbers if every cell is one and the column is not `categorical`, or else categories."""
    drop = choices.spell("drop_missing")
    if "" in column.cells:
        fault = _("the cell is empty. Fill it in, or leave out such rows with {drop}.", drop=drop)
        raise column.refusal("", fault)
    counts = Counter(column.cells)
    if not categorical:
        read = {cell: readings(cell) for cell in counts}
        words = [cell for cell in counts if not read[cell]]
        if not words:
            numbers = _numbers(column, read)
            return [numbers[cell] for cell in column.cells]
        if len(words) < len(counts) and MISSING.issuperset(words):
            fault = _(
                "“{cell}” is not a number. Leave out the rows with a missing value with {drop}, "
                "or the column with {ignore}.",
                cell=words[0],
                drop=drop,
                ignore=choices.spell("ignore", [column.name]),
            )
            raise column.refusal(words[0], fault)
        if 2 * sum(counts[word] for word in words) < len(column.cells):
            fault = _(
                "“{cell}” is not a number, though most of the column is. Correct it or, if the "
                "column holds categories, say so with {option}.",
                cell=words[0][:60],
                option=choices.spell("categorical", [column.name]),
            )
            raise column.refusal(words[0], fault)
    usual = _usual_spellings(counts)
    return [usual[cell] for cell in column.cells]


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map cells that differ only in case, spacing, accents or a full stop to the commonest."""
    keys = {cell: fold(cell).removesuffix(".") for cell in counts}
    ranked = sorted(counts, key=lambda cell: (-counts[cell], cell.isupper(), len(cell)))
    spelling = {keys[cell]: cell for cell in reversed(ranked)}
    return {cell: spelling[key] for cell, key in keys.items()}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    bare = _CURRENCY_OR_PERCENT.sub("", cell).replace("−", "-")
    if negative := _ACCOUNTING.fullmatch(bare):
        bare = f"-{negative[1]}"
    values = {
        mark: float(bare.translate(_TO_PYTHON[mark]))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(bare)
    }
    return {mark: value for mark, value in values.items() if abs(value) < _LARGEST}


def _numbers(column: FileColumn, read: dict[str, dict[str, float]]) -> dict[str, float]:
    """Each cell's number. An ambiguous 1.234 follows the column's other cells, or else the file."""
    shown = {mark for found in read.values() if len(found) == 1 for mark in found}
    usual = "," if column.source.separator == ";" else "."
    numbers = {}
    for cell, found in read.items():
        values = set(found.values())
        if len(values) > 1:
            values = {found[mark] for mark in shown or {usual} & set(cell)}
        if len(values) != 1:
            fault = _(
                "“{cell}” may hold a decimal mark or a thousands separator. Save the numbers "
                "without thousands separators, or as XLSX.",
                cell=cell,
            )
            raise column.refusal(cell, fault)
        # Rules are written with 15 digits, so rounding to 14 keeps every midpoint exact.
        value = float(f"{values.pop():.14g}")
        numbers[cell] = int(value) if value.is_integer() and abs(value) < 1e15 else value
    return numbers
