"""Reads Excel workbooks as text, and writes them. Other modules read and write through `tables`."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import TYPE_CHECKING

from exercises.refusal import Refusal
from grader.lms import limits
from grader.lms.models import Cell

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class DateCell(str):
    """A cell that the spreadsheet holds as a date or a time, as ISO 8601 text.

    Excel makes one out of a fraction such as 12/25, and what was typed is then lost.
    """

    __slots__ = ()


def is_workbook(data: bytes) -> bool:
    """Whether the content is a workbook. Names mislead: sites serve plain text as `.xls`."""
    return data.startswith((_ZIP, _XLS))


def read_sheets(data: bytes, name: str) -> Iterator[list[list[str]]]:
    """Each visible sheet as rows of text, starting from cell A1."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def damaged(error: BaseException) -> str:
        return (
            f"{name} is damaged, has a password or is no spreadsheet ({error}). "
            "Save it again as XLSX or CSV."
        )

    with refusing(damaged):
        if data.startswith(_ZIP):
            _check_size(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            with refusing(damaged):
                rows = _rows(book.get_sheet_by_name(sheet.name), name)
            yield rows


def _rows(sheet: "CalamineSheet", name: str) -> list[list[str]]:
    rows: list[list[str]] = []

    def unreadable(error: BaseException) -> str:
        return (
            f"{name}, sheet {sheet.name!r}, row {len(rows) + 1}: a cell cannot be read ({error}). "
            "Look for a huge number in a cell formatted as a time or a date, and format it as text."
        )

    if sheet.start is not None:  # iterating over an empty sheet panics
        margin = [""] * sheet.start[1]  # empty rows at the top are given, but not empty columns
        with refusing(unreadable):
            for row in sheet.iter_rows():
                rows.append([*margin, *map(_text, row)])
    return rows


@contextmanager
def refusing(message: Callable[[BaseException], str]) -> Iterator[None]:
    """Turn any failure of a reader's into a refusal. A Rust panic is not even an `Exception`."""
    try:
        yield
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise Refusal(message(error)) from error


def _check_size(data: bytes, name: str) -> None:
    """Calamine allocates the whole rectangle of a sheet, so one stray cell can fill the memory."""
    from openpyxl.utils import column_index_from_string

    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if sum(member.file_size for member in book.infolist()) > limits.WORKBOOK_BYTES:
            raise Refusal(
                f"{name} unpacks to over {limits.spell(limits.WORKBOOK_BYTES)}. Save it as CSV."
            )
        for member in book.infolist():
            if "worksheets/" not in member.filename:
                continue
            width, height = 0, 0
            for cell in re.finditer(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>', book.read(member)):
                width = max(width, column_index_from_string(cell[1].decode("ascii")))
                height = max(height, int(cell[2]))
            check_cells(width * height, name)


def check_cells(count: int, name: str) -> None:
    """Refuse a table of too many cells, counting the empty ones."""
    if count > limits.TABLE_CELLS:
        raise Refusal(
            f"{name} spans over {limits.TABLE_CELLS:,} cells. "
            "Delete the rows and columns that are not needed, or split it."
        )


def _text(value: object) -> str:
    if isinstance(value, date | time | timedelta):
        return DateCell(value)
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits. A longer id gets an exponent, so the roster refuses it.
        return f"{value:.15g}"
    return str(value)


def workbook_bytes(rows: Sequence[Sequence[Cell]]) -> bytes:
    """An XLSX file in which every string, even an empty one, is a cell formatted as text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell_of(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        cell.data_type = "s"  # openpyxl takes a leading "=" for a formula
        cell.number_format = "@"  # so 00123 and 12/25 stay as they are typed
        return cell

    for row in rows:
        sheet.append([cell_of(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
