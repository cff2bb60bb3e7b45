from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from exercises.refusal import Refusal
from grader.lms.class_table import blank_class_table, read_class_table
from grader.lms.tables import write_table
from tests.lms.files import CLASS, save, workbook

PARTS = {"q1": ["parent", "gain"], "q3": ["answer"]}


def read(folder, content, **options):
    return read_class_table(save(folder, content), CLASS, PARTS, **options)


@pytest.mark.parametrize(
    "title",
    ["q1.gain", "q1 gain", "Q1_gain", "[q1.gain] Qual é o ganho, em bits?", "q1.gain: Gain"],
)
def test_spellings_of_an_answer_column(tmp_path, title):
    table = read(tmp_path, f"Prova 1\nMatrícula;Variante;{title};q3\n00123;K7;0,048;B\n00124;;;\n")
    assert [(row.student, row.variant, row.answers) for row in table.rows] == [
        ("00123", "K7", {"q1": {"gain": "0,048"}, "q3": {"answer": "B"}})
    ]
    assert table.attention == ()


def test_a_forms_repeated_answers_are_attempts_in_order_of_time(tmp_path):
    text = "Carimbo de data/hora,Endereço de e-mail,q3\n"
    text += (
        "05/03/2027 09:00:00,one@example.edu,B\n04/03/2027 10:00:00,ONE@example.edu,A\nTotal,,2\n"
    )
    rows = read(tmp_path, text).rows
    assert [(row.time.day, row.answers["q3"]["answer"]) for row in rows] == [(4, "A"), (5, "B")]


def test_different_rows_for_one_student_without_times_are_not_marked(tmp_path):
    table = read(tmp_path, "id,q3\n00123,A\n00123,B\n")
    assert (table.rows, [each.student for each in table.attention]) == ((), ["00123"] * 2)


def test_unknown_columns_and_doubtful_rows_are_listed(tmp_path):
    text = "id,name,q1,q3\n999,Student One,1,A\n,Student Twin,,B\n00124,Student One,,C\n"
    table = read(tmp_path, text)
    assert table.rows == ()
    assert [each.path.removeprefix("table.csv, ") for each in table.attention] == [
        "column 'q1'",
        "row 2",
        "row 3",
        "row 4",
    ]
    assert "could be 00124 or 00123" in table.attention[3].reason


def test_the_mapping_file_settles_a_row(tmp_path):
    mapping = save(tmp_path, 'path,student\n"table.csv, row 2",00126\nNickname,00124\n', "map.csv")
    table = read(tmp_path, "name,q3\nStudent Twin,A\nNickname,B\nStudent One,C\n", mapping=mapping)
    assert [row.student for row in table.rows] == ["00126", "00124", "00123"]


def test_a_fraction_that_became_a_date_and_lost_zeros_are_reported(tmp_path):
    table = read(
        tmp_path, workbook([["id", "q1.parent", "q1.gain"], [123, 0.94, date(2026, 12, 25)]])
    )
    assert table.rows[0].answers == {"q1": {"parent": "0.94", "gain": "2026-12-25"}}
    zeros, fraction = table.attention
    assert "leading zeros" in zeros.reason
    assert ("q1.gain holds the date" in fraction.reason, fraction.student) == (True, "00123")


def test_an_unquoted_decimal_comma_does_not_shift_the_answers(tmp_path):
    table = read(tmp_path, "id,q1.parent,q1.gain\n00123,0,94,0,048\n")
    assert table.rows == ()
    assert "more cells than the header" in table.attention[0].reason


def test_two_columns_for_one_part_are_refused(tmp_path):
    with pytest.raises(Refusal, match=r"both answer q3\.answer"):
        read(tmp_path, "id,q3,q3.answer\n00123,A,B\n")


def test_the_blank_table_takes_fractions_as_text_and_reads_back(tmp_path):
    path = tmp_path / "blank.xlsx"
    write_table(path, blank_class_table(CLASS, PARTS))
    book = load_workbook(path)
    assert book.active["E2"].number_format == "@"
    book.active["E2"] = "12/25"
    book.save(path)
    table = read_class_table(path, CLASS, PARTS)
    assert [(row.student, row.answers) for row in table.rows] == [
        ("00123", {"q1": {"gain": "12/25"}})
    ]


@given(st.lists(st.sampled_from(["00123", ",", "\n", '"', "1/2/27"]) | st.text(max_size=4)))
def test_any_text_gives_rows_of_known_students_or_a_refusal(tmp_path, pieces):
    with suppress(Refusal):
        table = read(tmp_path, "id,q3,timestamp\n" + "".join(pieces))
        assert {row.student for row in table.rows} <= {student.id for student in CLASS}
