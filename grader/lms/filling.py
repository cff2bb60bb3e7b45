"""Writes numbers into cells of a user's own CSV or XLSX file, and changes nothing else in it."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from exercises.refusal import Refusal
from grader.decoding import decode, encode_like
from grader.lms import spreadsheets
from grader.lms.models import ExportTable
from grader.lms.tables import Row, Spreadsheet, read_bytes

Filled = tuple[Spreadsheet, Row, int, str]
"""A table that was read from the file, a row and a column of it, and a number such as "7.50"."""


def fill_cells(path: Path, cells: Sequence[Filled]) -> ExportTable:
    data = read_bytes(path)
    if spreadsheets.is_workbook(data):
        return ExportTable((), own_file=_fill_workbook(data, path.name, cells))
    return ExportTable((), own_file=encode_like(_fill_text(decode(data), cells), data))


def _fill_text(text: str, cells: Sequence[Filled]) -> str:
    if not cells:
        return text
    separator = cells[0][0].separator
    lines = list(io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, start = [], 0
    for _record in reader:  # a quoted cell may span several lines
        records.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    for table, row, at, number in cells:
        # Excel separates cells with semicolons wherever the comma is the decimal mark.
        has_comma = separator == ";" or (separator != "," and "nota" in table.header[at].lower())
        typed = number.replace(".", ",") if has_comma else number
        record = records[row.number - 1]
        records[row.number - 1] = _with_cell(record, separator, table.positions[at], typed)
    return "".join(records)


def _with_cell(record: str, separator: str, position: int, typed: str) -> str:
    line, mark = record.rstrip("\r\n"), re.escape(separator)
    fields = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{mark}]*){mark}', line + separator)
    fields += [""] * (position + 1 - len(fields))
    fields[position] = f'"{typed}"' if fields[position].startswith('"') else typed
    return separator.join(fields) + record[len(line) :]


def _fill_workbook(data: bytes, name: str, cells: Sequence[Filled]) -> bytes:
    from openpyxl import load_workbook
    from openpyxl.cell import MergedCell

    def not_xlsx(_error: BaseException) -> str:
        return f"{name} can be read, but not filled in. Save it as XLSX or CSV, and use that."

    with spreadsheets.refusing(not_xlsx):
        book = load_workbook(io.BytesIO(data), rich_text=True)
    visible = [book[title] for title in book.sheetnames if book[title].sheet_state == "visible"]
    for table, row, at, number in cells:
        cell = visible[table.sheet].cell(row.number, table.positions[at] + 1)
        if isinstance(cell, MergedCell):
            raise Refusal(f"{table.place(row)}: {cell.coordinate} is merged. Unmerge it.")
        cell.value = float(number)
        if cell.number_format == "General":
            cell.number_format = re.sub(r"\d", "0", re.sub(r"^\d+", "0", number))
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
