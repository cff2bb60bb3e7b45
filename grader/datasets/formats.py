"""Splits a dataset's file into cells: ARFF, columns parted by spaces, or any spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import Text
from grader.datasets.cells import readings
from grader.decoding import decode
from grader.lms import spreadsheets, tables
from grader.translation import translator

_ = translator("datasets")

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# As in Weka, commas and spaces both part values. A lone quotation mark is one never closed.
_ARFF_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|['"].*|[^\s,{{}}%]+""")
_SPACED_TOKEN = re.compile(r'"[^"]*"|\S+')
_NUMERIC = ("numeric", "real", "integer")
_SNIFFED_LINES = 50

_Line = tuple[int, str]


@dataclass(frozen=True)
class Source:
    """A file's cells, with its first row as the header."""

    sheet: tables.Spreadsheet
    nominal: frozenset[str] | None = None
    """The columns that an ARFF file declares to hold categories. Other formats declare nothing."""


def read_source(path: Path) -> Source:
    data = tables.read_bytes(path)
    text = "" if spreadsheets.is_workbook(data) else decode(data)
    spreadsheets.check_cells(max(text.count("\n"), text.count("\r")), path.name)
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    lines = [(number, bare) for number, line in numbered if (bare := line.strip())]
    first = next((line for _number, line in lines if not line.startswith("%")), "")
    if first.lower().startswith(("@relation", "@attribute")):
        return _read_arff(path.name, lines)
    if _is_spaced([line for _number, line in lines[:_SNIFFED_LINES]]):
        return Source(_read_spaced(path.name, lines))
    return Source(tables.read_table(path))


def _refusal(file: str, number: int, fault: Text) -> Refusal:
    return Refusal(_("{file}, row {row}: {fault}", file=file, row=number, fault=fault))


def _row(file: str, number: int, cells: Sequence[str], width: int) -> tables.Row:
    if len(cells) != width:
        fault = _(
            "there are {count} values for {width} columns. Give each column one, and quote any "
            "that holds a space or a comma.",
            count=len(cells),
            width=width,
        )
        raise _refusal(file, number, fault)
    return tables.Row(number, tuple(cells))


def _is_spaced(lines: Sequence[str]) -> bool:
    """Whether blanks part the columns. Among words, a tab means TSV: cells may hold spaces."""
    rows = [_SPACED_TOKEN.findall(line) for line in lines]
    bare = [cell for row in rows for cell in row if not cell.startswith('"')]
    if not rows or len(rows[0]) < 2 or any(mark in cell for cell in bare for mark in ",;|"):
        return False
    if not any("\t" in line for line in lines):
        return True
    return len(set(map(len, rows))) == 1 and 2 * sum(bool(readings(c)) for c in bare) > len(bare)


def _read_spaced(file: str, lines: Sequence[_Line]) -> tables.Spreadsheet:
    width = len(_SPACED_TOKEN.findall(lines[0][1]))
    spreadsheets.check_cells(width * len(lines), file)
    header, *rows = (
        _row(file, number, [cell.strip('"') for cell in _SPACED_TOKEN.findall(line)], width)
        for number, line in lines
    )
    return tables.Spreadsheet(file, header.cells, tuple(rows))


def _read_arff(file: str, lines: Sequence[_Line]) -> Source:
    names, zeros, nominal = [], [], set()
    statements = _statements(file, lines)
    for number, (keyword, *words) in statements:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            if len(words) < 2 or words[1].lower() == "relational":
                fault = _("an attribute needs a name, then numeric, string, date or its values.")
                raise _refusal(file, number, fault)
            names.append(_unquoted(words[0]))
            # A sparse row leaves out each 0, and each category that is the first of its list.
            zeros.append(_unquoted(words[2]) if words[1] == "{" and words[2:] else "0")
            if not words[1].lower().startswith(_NUMERIC):
                nominal.add(" ".join(names[-1].split()))
    rows: list[tables.Row] = []
    for number, words in statements:
        spreadsheets.check_cells(len(names) * (len(rows) + 1), file)
        if "{" in words[1:]:
            raise _refusal(file, number, _("a weight in braces is not read. Delete it."))
        cells = _sparse(file, number, words, zeros) if words[0] == "{" else map(_unquoted, words)
        rows.append(_row(file, number, list(cells), len(names)))
    return Source(tables.Spreadsheet(file, tuple(names), tuple(rows)), frozenset(nominal))


def _statements(file: str, lines: Sequence[_Line]) -> Iterator[tuple[int, list[str]]]:
    """The words of each line, without comments."""
    for number, line in lines:
        words = [word for word in _ARFF_TOKEN.findall(line) if not word.startswith("%")]
        if words and words[-1].startswith(("'", '"')) and not re.fullmatch(_QUOTED, words[-1]):
            raise _refusal(file, number, _("a quotation mark is never closed. Close or remove it."))
        if words:
            yield number, words


def _unquoted(word: str) -> str:
    return re.sub(r"\\(\W)", r"\1", word[1:-1]) if word.startswith(("'", '"')) else word


def _sparse(file: str, number: int, words: Sequence[str], zeros: Sequence[str]) -> list[str]:
    """The cells of a row such as `{0 5.1, 3 yes}`, which gives only some columns, by position."""
    cells, places, values = list(zeros), words[1:-1:2], words[2:-1:2]
    known = all(re.fullmatch("[0-9]{1,9}", place) and int(place) < len(cells) for place in places)
    if words[-1] != "}" or len(places) != len(values) or not known:
        fault = _("a row in braces needs pairs of a column's number, from 0, and its value.")
        raise _refusal(file, number, fault)
    for place, value in zip(places, values, strict=True):
        cells[int(place)] = _unquoted(value)
    return cells
