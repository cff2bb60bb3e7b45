from random import Random

import pytest

from exercises.refusal import Refusal
from grader.datasets import read_dataset
from grader.datasets.advice import coded_columns, id_columns
from grader.datasets.choices import Choices
from grader.lms.spreadsheets import workbook_bytes
from tests.commands import THOROUGH, run, run_json
from tests.tree_problems import TENNIS_FILE, TENNIS_RULES

COLUMNS = ("região", "área", "compra")
ROWS = (("São Paulo", 35.5, "sim"), ("Ceará", 1200, "não"), ("Ceará", -2, "sim"))
CLEAN = "região,área,compra\nSão Paulo,35.5,sim\nCeará,1200,não\nCeará,-2,sim\n"
BRAZILIAN = CLEAN.replace(",", ";").replace(".", ",")
ARFF = """\
% Purchases, with the buyer's region
@RELATION 'some sales'

@attribute região {'São Paulo', Ceará}
@ATTRIBUTE\t"área"\tREAL % in m²
@attribute compra{sim,não}
@data
'São Paulo', 35.5, sim
% a comment among the rows
Ceará 1200 não
{0 Ceará, 1 -2}
"""
SPACED = 'região área compra\n"São Paulo"   35.5 sim\n Ceará 1200  não\nCeará -2 sim\n'
FLOWERS = "5.1,1.4,setosa\n4.9,1.3,setosa\n6.4,4.5,versicolor\n\n"


def read(tmp_path, content, target=None, **choices):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dataset(path, target, Choices(**choices))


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
        ARFF,
        ARFF.replace("\n", "\r\n").encode("utf-8-sig"),
        SPACED,
        CLEAN.replace(",", "\t"),
        *(
            "".join(
                f"{label},{line}\n" for label, line in zip(index, CLEAN.split("\n"), strict=False)
            )
            for index in (["", 0, 1, 0], ["Unnamed: 0", 7, 3, 4], ['""', '"a"', '"b"', '"c"'])
        ),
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
        (FLOWERS, "5.1, 1.4, setosa. If that row is an example, use --no-header"),
        ("p,x,n\ne,x,y\np,b,y\ne,x,n\n", "--no-header"),
        ("A1 0.4 cp\nB2 0.7 im\nC3 0.5 im\n", "--no-header"),
        ("x,y\n?,a\n?,b\n3,a\n", "row 2, column “x”: .* --drop-missing, .* --ignore x"),
        (SPACED.replace('"', ""), "row 2: there are 4 values for 3 columns"),
        (ARFF.replace("1200", "?"), "row 10, column “área”: .* --drop-missing"),
        (ARFF.replace(" 1200", ""), "row 10: there are 2 values for 3 columns"),
        (ARFF.replace("Paulo', 35", "Paulo, 35"), "row 8: a quotation mark is never closed"),
        (ARFF.replace("1 -2", "3 -2"), "row 11: a row in braces"),
        (ARFF.replace("200 não", "200 não {5}"), "row 10: a weight"),
        (ARFF.replace("REAL", "relational"), "row 5: an attribute needs"),
        pytest.param("a," * 5000 + "b\n", "over 5000 columns", id="wide"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_place(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, content)


def test_a_file_with_no_header_keeps_its_first_row(tmp_path):
    table = read(tmp_path, FLOWERS, no_header=True)
    assert (table.columns, table.rows[0]) == (("col1", "col2", "col3"), (5.1, 1.4, "setosa"))
    named = read(
        tmp_path, FLOWERS.replace(",", "\t\t", 1).replace(",", "\t"), names=["a", "b", "c"]
    )
    assert (named.columns, named.rows) == (("a", "b", "c"), table.rows)
    assert read(tmp_path, FLOWERS, no_header=False).columns == ("5.1", "1.4", "setosa")


@pytest.mark.parametrize("header", ["0,1,kind", "2019,2020,kind", "size,18,kind"])
def test_numbers_may_be_names(tmp_path, header):
    assert read(tmp_path, f"{header}\n{FLOWERS}").columns == tuple(header.split(","))


def test_arff_keeps_its_declared_categories_exactly(tmp_path):
    content = "@relation r\n@attribute a {0,1}\n@attribute b string\n@data\n0,a\n1,A\n?,'it\\'s'\n"
    table = read(tmp_path, content)
    assert table.rows == (("0", "a"), ("1", "A"), ("?", "it's"))
    assert "--drop-missing" in table.notices[0].en


def test_ignored_columns_are_not_read_and_cost_no_rows(tmp_path):
    content = "age,cabin,class,lived\n22,,3,0\n,C8,1,1\n26,,3,1\nNA,,2,1\n"
    table = read(tmp_path, content, ignore=["Cabin"], categorical=["class"], drop_missing=True)
    assert table.rows == ((22, "3", 0), (26, "3", 1))
    assert [notice.en for notice in table.notices] == ["Rows left out for a missing value: 2."]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"ignore": ["dia"]}, "no column “dia”. Choose from: região"),
        ({"categorical": ["dia"]}, "no column “dia”"),
        ({"ignore": ["compra"], "target": "compra"}, "is the target"),
        ({"ignore": ["compra", "area"]}, "too few columns"),
        ({"names": ["a", "b"]}, "3 columns, and 2 names"),
    ],
)
def test_choices_that_do_not_fit_the_file_are_refused(tmp_path, choices, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, CLEAN, **choices)


@pytest.mark.parametrize(
    ("name", "cells", "offer"),
    [
        ("n", [3, 1, 2, 4, 6, 5], "--ignore n"),
        ("Client ID", [30, 11, 25, 47, 62, 58], "--ignore 'Client ID'"),
        ("age", [30, 11, 25, 47, 62, 58], None),
        ("paid", [30, 11, 25, 47, 62, 58], None),
        ("sky", [0, 1, 2, 0, 1, 2], "--categorical sky"),
        ("windy", [0, 1, 0, 0, 1, 1], None),
    ],
)
def test_ids_and_codes_are_pointed_out_and_measures_are_not(tmp_path, name, cells, offer):
    table = read(tmp_path, f"{name},y\n" + "".join(f"{cell},a\n" for cell in cells))
    advice = [*id_columns(table, Choices()), *coded_columns(table, Choices())]
    assert [offer in text.pt for text in advice] == ([True] if offer else [])


def test_solve_points_out_the_day_and_leaves_it_out_when_asked(tmp_path):
    header, *rows = TENNIS_FILE.read_text(encoding="utf-8").splitlines()
    path = tmp_path / "tennis.csv"
    path.write_text("\n".join([f"Day,{header}", *(f"D{k},{row}" for k, row in enumerate(rows))]))
    assert "(§3.17). Leave it out with --ignore Day" in run("--lang", "en", "solve", path).stderr
    assert run("solve", path, "--ignore", "day").stderr == ""
    assert run_json("solve", path, "--ignore", "day")["rules"] == TENNIS_RULES.splitlines()


def test_solve_takes_codes_for_categories_in_a_file_with_no_header(tmp_path):
    path = tmp_path / "codes.data"
    path.write_text("1,a\n2,b\n3,a\n?,b\n")
    assert "--no-header" in run("solve", path, status=1).stderr
    assert run_json("solve", path, "--header", "--drop-missing")["target"] == "a"
    solved = run_json("solve", path, "--no-header", "--drop-missing", "--categorical", "col1")
    assert solved["rules"] == ["col1 = 1 -> a", "col1 = 2 -> b", "col1 = 3 -> a"]


def test_a_damaged_file_is_read_or_refused(tmp_path):
    rng, outcomes = Random(0), set()
    pieces = [*"\n\r\t ,;|'\"\\{}%?@0-.\0²", "@data\n", "@attribute ", "1e400", "9" * 5000, ""]
    for _ in range(20_000 if THOROUGH else 1500):
        text = rng.choice([CLEAN, BRAZILIAN, ARFF, ARFF, SPACED, FLOWERS])
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 5, 200]) :]
        try:
            table = read(
                tmp_path, text, no_header=rng.choice([None, True]), drop_missing=rng.random() < 0.3
            )
            [*id_columns(table, Choices()), *coded_columns(table, Choices())]
            outcomes.add("read")
        except Refusal:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
