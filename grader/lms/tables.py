"""Reads and writes tables, as CSV or as workbooks. All table files go through this module."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import multimode

from exercises.refusal import Refusal
from grader.decoding import decode
from grader.files import atomic_write
from grader.lms import limits, spreadsheets
from grader.lms.models import Cell, ExportTable
from grader.translation import staff_translator

_ = staff_translator("staff")

_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
# On a tie the earlier wins. Tab and semicolon precede the comma, which may be a decimal mark.
_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 100
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_GUARDED = re.compile(r'="([^"]*)"|\'([=+\-@].*)', re.DOTALL)
_HARMLESS = re.compile(r'-|[-+]?\d+([.,]\d+)?|="[^"]*"')

OVERFLOW = _("has more cells than the header. Name each column, and quote cells that hold a comma")

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True, slots=True)
class Row:
    """A row with one cell for each column, and the number that a spreadsheet shows beside it."""

    number: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Spreadsheet:
    """A header and the rows under it, without the empty rows and columns."""

    name: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str = ","
    sheet: int = 0
    """Which of a workbook's visible sheets it is on."""
    positions: tuple[int, ...] = ()
    """Where each column is in the file, counting the empty ones."""

    def place(self, row: Row) -> str:
        """Where a row is, for a message."""
        return _("{name}, row {number}", name=self.name, number=row.number)

    def overflows(self, row: Row) -> bool:
        """Whether a row has cells beyond the header, as after an unquoted 0,94 in a CSV file."""
        return any(row.cells[_last_filled(self.header) + 1 :])


def is_table(path: Path) -> bool:
    """Whether a path is named as a table, rather than as a folder or a zip."""
    return path.suffix.lower() in _SUFFIXES and not path.is_dir()


def read_table(
    path: Path,
    is_header: HeaderTest | None = None,
    wanted: str = _("the names of its columns"),
    *,
    verbatim: bool = False,
) -> Spreadsheet:
    """Read the first table in a file, below any title.

    The header is the first row that `is_header` accepts, or else the first of full width; `wanted`
    describes it in the refusal. Cells are tidied unless they are to be written back `verbatim`.
    """
    return next(_tables(read_bytes(path), path, is_header, wanted, verbatim))


def read_tables(path: Path, is_header: HeaderTest, wanted: str) -> list[Spreadsheet]:
    """As `read_table`, but of a workbook the table on each sheet that has one."""
    tables = _tables(data := read_bytes(path), path, is_header, wanted, verbatim=False)
    return list(tables) if spreadsheets.is_workbook(data) else [next(tables)]


def _tables(
    data: bytes, path: Path, is_header: HeaderTest | None, wanted: str, verbatim: bool
) -> Iterator[Spreadsheet]:
    table = None
    for sheet, (separator, lines) in enumerate(_readings(data, path.name, verbatim)):
        rows = _filled_rows(lines, path.name, str if verbatim else _tidy)
        top = list(islice(rows, _HEADER_WITHIN))
        accepts = is_header or _full_width(top)
        start = next((at for at, row in enumerate(top) if accepts(row.cells)), None)
        if start is not None:
            used, (header, *body) = _rectangle([*top[start:], *rows], path.name)
            table = Spreadsheet(path.name, header.cells, tuple(body), separator, sheet, used)
            if not is_header and (long := next(filter(table.overflows, body), None)):
                raise Refusal(f"{table.place(long)} {OVERFLOW}.")
            yield table
    if table is None:
        raise Refusal(
            _(
                "{file} has no header row. It needs one with {wanted}.",
                file=path.name,
                wanted=wanted,
            )
        )


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.TABLE_BYTES + 1)
    except OSError as error:
        raise Refusal(
            _("Cannot read {path}: {strerror}.", path=path, strerror=error.strerror)
        ) from error
    if len(data) > limits.TABLE_BYTES:
        raise Refusal(
            _(
                "{file} is over {table_bytes}. Split it.",
                file=path.name,
                table_bytes=limits.spell(limits.TABLE_BYTES),
            )
        )
    return data


def _readings(data: bytes, name: str, verbatim: bool) -> Iterator[tuple[str, Iterable[list[str]]]]:
    """The ways to read a file, likeliest first: each sheet, or each separator."""
    if spreadsheets.is_workbook(data):
        yield from ((",", sheet) for sheet in spreadsheets.read_sheets(data, name))
        return
    text = decode(data)
    if stated := _SEPARATOR_LINE.match(text):
        text, separators = text[stated.end() :], [stated[1]]
    else:
        separators = sorted(_SEPARATORS, key=lambda mark: -_even_rows(text[:50_000], mark))
    for separator in separators:
        yield separator, _csv_lines(text, separator, name, verbatim)


def _even_rows(sample: str, separator: str) -> int:
    """The most rows of equal width under a separator. Titles and decimal commas fool Sniffer."""
    lines = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(line) for line in lines if len(line) > 1)
    return max(widths.values(), default=0)


def _csv_lines(text: str, separator: str, name: str, verbatim: bool) -> Iterator[list[str]]:
    def lines() -> Iterator[str]:
        yield from io.StringIO(text, newline="")
        yield "\n"  # read as an empty row, unless a quotation mark is still open

    number, line = 0, list[str]()
    try:
        for line in csv.reader(lines(), delimiter=separator, skipinitialspace=not verbatim):
            number += 1
            yield line
    except csv.Error as error:
        raise Refusal(
            _(
                "{name}, row {number}: {error}. Look for a quotation mark that is never closed.",
                name=name,
                number=number + 1,
                error=error,
            )
        ) from error
    if line:
        raise Refusal(
            _(
                "{name}, row {number}: a quotation mark is never closed. Close or remove it.",
                name=name,
                number=number,
            )
        )


def _tidy(cell: str) -> str:
    """Strip spaces, and the `="…"` or `'` that exports add to stop a cell becoming a formula."""
    if isinstance(cell, spreadsheets.DateCell):
        return cell
    cell = cell.strip("\0\ufeff\u200b").strip()
    guarded = _GUARDED.fullmatch(cell)
    return (guarded[1] or guarded[2] or "") if guarded else cell


def _filled_rows(
    lines: Iterable[list[str]], name: str, tidy: Callable[[str], str]
) -> Iterator[Row]:
    count = 0
    for number, line in enumerate(lines, start=1):
        count += len(line) or 1
        spreadsheets.check_cells(count, name)
        # A table that was copied from a chat or a page comes between ``` lines.
        if any(cell.strip() for cell in line) and not _FENCE.fullmatch(line[0]):
            yield Row(number, tuple(map(tidy, line)))


def _last_filled(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells) if cell), default=0)


def _full_width(rows: Sequence[Row]) -> HeaderTest:
    """Accepts a header but not a title, which has 1 or 2 cells and ends before most rows do."""
    reaches = [reach for row in rows if (reach := _last_filled(row.cells))]
    usual = max(multimode(reaches), default=0)
    return lambda cells: _last_filled(cells) >= usual or sum(map(bool, cells)) > 2


def _rectangle(rows: Sequence[Row], name: str) -> tuple[tuple[int, ...], list[Row]]:
    """The columns that are not empty, and the rows with only those."""
    used = tuple(sorted({at for row in rows for at, cell in enumerate(row.cells) if cell}))
    spreadsheets.check_cells(len(used) * len(rows), name)
    return used, [
        Row(row.number, tuple(row.cells[at] if at < len(row.cells) else "" for at in used))
        for row in rows
    ]


def csv_text(export: ExportTable) -> str:
    """A table as CSV, with decimal points, in which no cell is a formula."""
    if export.own_file is not None:
        if spreadsheets.is_workbook(export.own_file):
            raise Refusal("The template is a workbook. Name a file for it with --out FILE.xlsx.")
        return decode(export.own_file)
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=export.separator)
    writer.writerows(map(_csv_cell, row) for row in export.rows)
    return buffer.getvalue()


def _csv_cell(cell: Cell) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if risky else cell


def table_bytes(name: str, export: ExportTable) -> bytes:
    """XLSX or TSV if the name ends so, or else CSV. Text has the BOM that Excel needs."""
    if export.own_file is not None:
        fitting = (".xlsx",) if extension(export) == "xlsx" else (".csv", ".tsv", ".txt")
        if Path(name).suffix.lower() not in fitting:
            raise Refusal(f"The template keeps its format. End the name {name} in {fitting[0]}.")
        return export.own_file
    match Path(name).suffix.lower():
        case ".xlsx":
            return spreadsheets.workbook_bytes(export.rows)
        case ".tsv":
            export = replace(export, separator="\t")
        case ".xls" | ".ods" | ".json" | ".pdf" | ".html" | ".zip":
            raise Refusal(f"A table cannot be written as {name}. End its name in .xlsx or .csv.")
    return csv_text(export).encode("utf-8-sig")


def write_table(path: Path, export: ExportTable) -> None:
    data = table_bytes(path.name, export)
    with atomic_write(path) as file:
        file.write(data)


def extension(export: ExportTable) -> str:
    """The extension for a filled template."""
    return "xlsx" if spreadsheets.is_workbook(export.own_file or b"") else "csv"
