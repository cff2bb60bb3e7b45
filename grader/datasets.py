"""Reads an instructor's dataset from CSV or XLSX, allowing for local formats and untidy cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import Text, fold
from grader.lms import tables
from grader.translation import translator
from reference.table import Cell, Table

_ = translator("trees")

_LARGEST = 1e100  # its square, which regression takes, is still a float
_CURRENCY_OR_PERCENT = re.compile(r"(?:R|US)?[$€£]\s?|\s?[%€]$")
_TOTAL = re.compile(r"(?:(?:grand)?totals?|totais|totalgeral|sum|soma):?")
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
class _Column:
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


def read_dataset(path: Path, target: str | None = None) -> Table:
    """The examples in a file, with the column `target` moved to the end; by default the last."""
    source = tables.read_table(path)
    names = _names(source)
    _check_rows(source)
    by_column = zip(*(row.cells for row in source.rows), strict=True)
    columns = {
        name: _read(_Column(source, name, tuple(" ".join(cell.split()) for cell in cells)))
        for name, cells in zip(names, by_column, strict=True)
    }
    if target is not None:
        last = _find(target, names, source.name)
        columns[last] = columns.pop(last)
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _names(source: tables.Spreadsheet) -> list[str]:
    names, file = [" ".join(name.split()) for name in source.header], source.name
    if len(names) < 2 or not source.rows:
        raise Refusal(
            _(
                "{file} needs two columns or more: a row with their names, then a row an example.",
                file=file,
            )
        )
    if all(map(_readings, names)):
        raise Refusal(
            _("{file} starts with numbers. Add a row with the columns' names.", file=file)
        )
    seen = set()
    for number, name in enumerate(names, 1):
        if not fold(name):
            raise Refusal(
                _("{file}: column {k} has no name. Name it, or delete it.", file=file, k=number)
            )
        if fold(name) in seen:
            raise Refusal(
                _("{file}: two columns are named “{name}”. Rename one.", file=file, name=name)
            )
        seen.add(fold(name))
    return names


def _check_rows(source: tables.Spreadsheet) -> None:
    """Refuse a repeated header or a row of totals, which would be read as an example."""
    file, last = source.name, source.rows[-1]
    if _TOTAL.fullmatch(fold(last.cells[0])) and all(
        row.cells[0] != last.cells[0] for row in source.rows[:-1]
    ):
        raise Refusal(
            _(
                "{file}, row {row} seems to hold totals. Delete it or, if it is an example, "
                "move it up.",
                file=file,
                row=last.number,
            )
        )
    for row in source.rows:
        if row.cells == source.header:
            raise Refusal(
                _("{file}, row {row} repeats the header. Delete it.", file=file, row=row.number)
            )


def _find(target: str, names: Sequence[str], file: str) -> str:
    for name in names:
        if fold(name) == fold(target):
            return name
    raise Refusal(
        _(
            "{file} has no column “{name}”. Choose the target from: {names}.",
            file=file,
            name=target,
            names=", ".join(names),
        )
    )


def _read(column: _Column) -> list[Cell]:
    if "" in column.cells:
        raise column.refusal("", _("the cell is empty. Fill it in, or delete its row."))
    counts = Counter(column.cells)
    readings = {cell: _readings(cell) for cell in counts}
    words = [cell for cell in counts if not readings[cell]]
    if not words:
        numbers = _numbers(column, readings)
        return [numbers[cell] for cell in column.cells]
    if 2 * sum(counts[word] for word in words) < len(column.cells):
        fault = _(
            "“{cell}” is not a number, though most of the column is. Correct it or, if the "
            "column holds categories, write them all as words.",
            cell=words[0][:60],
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


def _readings(cell: str) -> dict[str, float]:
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


def _numbers(column: _Column, readings: dict[str, dict[str, float]]) -> dict[str, float]:
    """Each cell's number. An ambiguous 1.234 follows the column's other cells, or else the file."""
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    usual = "," if column.source.separator == ";" else "."
    numbers = {}
    for cell, found in readings.items():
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
