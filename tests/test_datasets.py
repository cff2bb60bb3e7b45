import pytest

from exercises.refusal import Refusal
from grader.datasets import read_dataset
from grader.lms.spreadsheets import workbook_bytes

COLUMNS = ("região", "área", "compra")
ROWS = (("São Paulo", 35.5, "sim"), ("Ceará", 1200, "não"), ("Ceará", -2, "sim"))
CLEAN = "região,área,compra\nSão Paulo,35.5,sim\nCeará,1200,não\nCeará,-2,sim\n"
BRAZILIAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content, target=None):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dataset(path, target)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        BRAZILIAN.encode("cp1252"),
        "Vendas de março;;\n;;\n" + BRAZILIAN.replace("\n", "\r\n;;\r\n"),
        BRAZILIAN.replace("1200", "1.200").replace("35,5", "R$ 35,50").replace("-", "−"),
        CLEAN.replace("1200", '"1,200.00"'),
        CLEAN.replace("Ceará,-2,sim", " CEARA ,-2,Sim."),
        pytest.param(workbook_bytes([["Vendas"], [], COLUMNS, *ROWS]), id="xlsx"),
    ],
)
def test_the_same_table_however_it_was_saved(tmp_path, content):
    table = read(tmp_path, content)
    assert (table.columns, table.rows) == (COLUMNS, ROWS)


def test_the_target_goes_last(tmp_path):
    table = read(tmp_path, CLEAN, "Regiao")
    assert table.columns == ("área", "compra", "região")
    assert table.rows[0] == (35.5, "sim", "São Paulo")
    with pytest.raises(Refusal, match="Choose the target from: região, área, compra"):
        read(tmp_path, CLEAN, "preço")


def test_three_decimals_follow_the_files_own_mark(tmp_path):
    assert read(tmp_path, "x,y\n1.234,a\n2,b\n").rows[0][0] == 1.234
    assert read(tmp_path, "x;y\n1,234;a\n2;b\n").rows[0][0] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN.replace("1200", ""), "row 5, column “área”: the cell is empty"),
        (CLEAN.replace(",não", ""), "row 3, column “compra”: the cell is empty"),
        (CLEAN.replace("1200", "n/a"), "row 3, column “área”: “n/a” is not a number"),
        (CLEAN.replace("1200", "1e999"), "“1e999” is not a number"),
        ("x;y\n950;a\n1.200;b\n", "row 3, column “x”: “1.200” may hold a decimal mark or"),
        (CLEAN.replace("área", "Regiao"), "two columns are named"),
        (CLEAN.replace("área", ""), "column 2 has no name"),
        (CLEAN + CLEAN, "row 5 repeats the header"),
        (CLEAN + "Total,1233.5,3\n", "row 5 seems to hold totals"),
        ("1,2\n3,4\n", "starts with numbers"),
        ("x,y\n", "needs two columns or more"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_place(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, content)
