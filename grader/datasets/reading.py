"""From a dataset's file and the instructor's choices to a table of examples."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import Text, fold
from grader.datasets.cells import MISSING, FileColumn, read_cells
from grader.datasets.choices import Choices
from grader.datasets.formats import read_source
from grader.datasets.header import check_names, has_index, with_header
from grader.lms import tables
from grader.translation import translator
from reference.table import Cell, Table

_ = translator("datasets")

MOST_COLUMNS = 5_000
_TOTAL = re.compile(r"(?:(?:grand)?totals?|totais|totalgeral|sum|soma):?")
_AS_FOUND = Choices()


@dataclass(frozen=True)
class Dataset(Table):
    notices: tuple[Text, ...] = ()
    """What was left out of the file, or read in a way that its owner may not expect."""


def read_dataset(path: Path, target: str | None = None, choices: Choices = _AS_FOUND) -> Dataset:
    """The examples in a file, with the column `target` moved to the end; by default the last."""
    source, file = read_source(path), path.name
    if len(source.sheet.header) > MOST_COLUMNS:
        raise Refusal(_("{file} has over {n} columns. Delete some.", file=file, n=MOST_COLUMNS))
    sheet = source.sheet if source.nominal is not None else with_header(source.sheet, choices)
    if len(sheet.header) < 2 or not sheet.rows:
        raise Refusal(
            _(
                "{file} needs two columns or more: a row with their names, then a row an example.",
                file=file,
            )
        )
    _check_rows(sheet)
    start = int(has_index(sheet))
    names = [" ".join(name.split()) for name in sheet.header[start:]]
    check_names(names, file, start + 1)
    kept = _kept(names, target, choices, file)
    places = [start + names.index(name) for name in kept]
    rows = [
        tables.Row(row.number, tuple(" ".join(row.cells[at].split()) for at in places))
        for row in sheet.rows
    ]
    if choices.drop_missing:
        rows = _complete(rows, choices, file)
    body = replace(sheet, header=tuple(kept), rows=tuple(rows))
    categorical = {_find(name, names, file) for name in choices.categorical}
    columns: list[Sequence[Cell]] = []
    for name, cells in zip(kept, zip(*(row.cells for row in rows), strict=True), strict=True):
        if name in (source.nominal or ()) and "" not in cells:
            columns.append(cells)  # declared values are exact: `a` and `A` are two
        else:
            column = FileColumn(body, name, cells)
            columns.append(read_cells(column, choices, categorical=name in categorical))
    notices = _notices(body, len(sheet.rows) - len(rows), choices, index=bool(start))
    return Dataset(kept, list(zip(*columns, strict=True)), tuple(notices))


def _kept(names: Sequence[str], target: str | None, choices: Choices, file: str) -> list[str]:
    """The names of the columns that are not ignored, with the target last."""
    ignored = {_find(name, names, file) for name in choices.ignore}
    kept = [name for name in names if name not in ignored]
    if target is not None:
        last = _find(target, names, file, target=True)
        if last in ignored:
            raise Refusal(
                _("{file}: “{name}” is the target. Do not ignore it.", file=file, name=last)
            )
        kept = [*(name for name in kept if name != last), last]
    if len(kept) < 2:
        raise Refusal(
            _("{file}: too few columns are left. Keep a target and an attribute.", file=file)
        )
    return kept


def _complete(rows: Sequence[tables.Row], choices: Choices, file: str) -> list[tables.Row]:
    if complete := [row for row in rows if MISSING.isdisjoint(row.cells)]:
        return complete
    raise Refusal(
        _(
            "{file}: every row has a missing value. Leave out the emptiest columns with {option}.",
            file=file,
            option=choices.spell("ignore", ["COL"]),
        )
    )


def _notices(
    body: tables.Spreadsheet, dropped: int, choices: Choices, *, index: bool
) -> Iterator[Text]:
    if index:
        yield _("The first column has no name, so it is taken for an index and left out.")
    if dropped:
        yield _("Rows left out for a missing value: {count}.", count=dropped)
    if unknown := sum("?" in row.cells for row in body.rows):
        yield _(
            "Rows with “?”, which is read as a category like any other: {count}. "
            "Leave them out with {option}.",
            count=unknown,
            option=choices.spell("drop_missing"),
        )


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


def _find(wanted: str, names: Sequence[str], file: str, *, target: bool = False) -> str:
    for name in names:
        if fold(name) == fold(wanted):
            return name
    known = ", ".join(names)
    fix = (
        _("Choose the target from: {names}.", names=known)
        if target
        else _("Choose from: {names}.", names=known)
    )
    raise Refusal(_("{file} has no column “{name}”. {fix}", file=file, name=wanted, fix=fix))
