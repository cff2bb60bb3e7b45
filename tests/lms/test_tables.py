import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from exercises.refusal import Refusal
from grader.lms import limits
from grader.lms.models import ExportTable
from grader.lms.tables import csv_text, read_table, write_table
from tests.lms.files import save, workbook, zipped


def cells(table):
    return [table.header, *(row.cells for row in table.rows)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'céu,x\nsol,"0,5"\nchuva,"1,5"\n',
        "céu;x\r\nsol;0,5\r\nchuva;1,5",
        "céu\tx\rsol\t0,5\rchuva\t1,5\r",
        "```csv\ncéu;x\nsol\0;0,5\nchuva;1,5\n```\n",
        "sep=;\ncéu;x\nsol;0,5\nchuva;1,5\n",
        "Turma 1, 2027\n\n;céu;;x;\n;sol;;0,5;\n;;;;\n; chuva ;;1,5;\n",
        'céu, x\nsol, "0,5"\n"chuva", "1,5"\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    table = read_table(save(tmp_path, text, encoding=encoding))
    assert cells(table) == [("céu", "x"), ("sol", "0,5"), ("chuva", "1,5")]


def test_rows_keep_the_numbers_that_a_spreadsheet_shows(tmp_path):
    text = 'Title\n\na,b\n"two\nlines",1\n\nx,2\n'
    sheet = workbook([["Title"], [], ["a", "b"], ["two\nlines", 1], [], ["x", 2.0]])
    for path in save(tmp_path, text), save(tmp_path, sheet, "t.xlsx"):
        rows = read_table(path).rows
        assert [(r.number, r.cells) for r in rows] == [(4, ("two\nlines", "1")), (6, ("x", "2"))]


def test_content_and_not_the_suffix_decides_the_format(tmp_path):
    assert cells(read_table(save(tmp_path, "a\tb\n1\t2\n", "t.xls"))) == [("a", "b"), ("1", "2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b'a,b\n1,"open\n2,3\n', "row 2: a quotation mark is never closed"),
        (b"x,y,label\n0,5,1,yes\n1,5,2,no\n", "row 2 has more cells"),
        (workbook([["a"]])[:200], "damaged"),
        (zipped({"a.txt": "a"}), "no spreadsheet"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
    ],
    ids=["empty", "quote", "commas", "cut", "zip", "xls"],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read_table(save(tmp_path, content))


def test_one_far_cell_is_refused_before_the_sheet_is_built(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["CV40000"] = "id", "stray"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(Refusal, match="3,000,000 cells"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("limit", ["TABLE_BYTES", "TABLE_CELLS", "WORKBOOK_BYTES"])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(Refusal, match="over"):
        read_table(save(tmp_path, workbook([["a", "b"], [1, 2]])))


AWKWARD = ExportTable([["id", "a", "b"], ["00123", 0.0, None], ["=1+1", "@x", "-2+3"]])


def test_csv_keeps_missing_apart_from_zero_and_holds_no_formula():
    rows = list(csv.reader(io.StringIO(csv_text(AWKWARD))))
    assert rows[1:] == [["00123", "0", ""], ["'=1+1", "'@x", "'-2+3"]]


def test_xlsx_keeps_missing_apart_from_zero_and_holds_no_formula(tmp_path):
    write_table(tmp_path / "t.xlsx", AWKWARD)
    sheet = load_workbook(tmp_path / "t.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["00123", 0, None]
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_what_we_write_reads_back(tmp_path, name):
    write_table(tmp_path / name, AWKWARD)
    assert cells(read_table(tmp_path / name))[1:] == [("00123", "0", ""), ("=1+1", "@x", "-2+3")]


def test_a_failed_write_is_refused_and_leaves_nothing(tmp_path):
    (tmp_path / "t.csv").mkdir()
    with pytest.raises(Refusal, match="Cannot write"):
        write_table(tmp_path / "t.csv", AWKWARD)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@settings(max_examples=300)
@given(st.binary() | st.text().map(str.encode) | st.text('ab,;\t"\r\n= \0').map(str.encode))
def test_any_bytes_give_a_rectangle_or_a_refusal(tmp_path, content):
    with suppress(Refusal):
        table = read_table(save(tmp_path, content))
        assert all(len(row.cells) == len(table.header) for row in table.rows)
