from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.refusal import Refusal
from grader.lms.models import Student
from grader.lms.roster import read_roster
from tests.lms.files import CANVAS, ONE, WORKSHEETS, save, workbook

NUMBERED = Student("00123", "Student One", "one@example.edu")
BY_EMAIL = Student("one@example.edu", "Student One", "one@example.edu")


@pytest.mark.parametrize(
    ("text", "student"),
    [
        ("id,name,email\n00123,Student One,one@example.edu", NUMBERED),
        ("ID,Name\n00123,Student One", Student("00123", "Student One")),
        ("E-MAIL;NOME;MATRICULA\none@example.edu;Student  One;00123", NUMBERED),
        ('Nome,Sobrenome,"Endereço de email",Grupos\nStudent,One,one@example.edu,T1', BY_EMAIL),
        ("First name,Surname,ID number,Email address\nStudent,One,,one@example.edu", BY_EMAIL),
        (
            "Nome,Sobrenome,Número de identificação,Endereço de e-mail,Quiz: Q1 (Real)\n"
            "Student,One,00123,one@example.edu,-",
            NUMBERED,
        ),
        (
            '"Carimbo de data/hora","Nome de usuário","Nome"\n"x","one@example.edu","Student One"',
            BY_EMAIL,
        ),
        (
            "Last Name,First Name,Email Address,Quiz\nDate,,,1 Mar\nPoints,,,10\n"
            "One,Student,one@example.edu,7",
            BY_EMAIL,
        ),
        (
            "E-mail:,teacher@example.edu\nid,name,email\n00123,Student One,one@example.edu\n"
            "Total: 1 student,,",
            NUMBERED,
        ),
    ],
)
def test_each_source_gives_the_number_else_the_email_as_id(tmp_path, text, student):
    section = "T1" if "Grupos" in text else None
    assert read_roster(save(tmp_path, text)).students == (replace(student, section=section),)


@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheet_is_a_roster_but_its_identifier_is_no_id(tmp_path, language):
    assert read_roster(save(tmp_path, WORKSHEETS[language])).students[0] == BY_EMAIL


def test_a_bom_roster_keeps_zeros_and_namesakes(tmp_path):
    path = save(tmp_path, "Matrícula;Nome\n00123;Aluno 01\n00124;Aluno 01\n", encoding="utf-8-sig")
    assert read_roster(path).students == (
        Student("00123", "Aluno 01"),
        Student("00124", "Aluno 01"),
    )


@pytest.mark.parametrize("order", [(1, 2, 3, 4, 5, 6), (3, 2, 4, 5, 6, 1), (2, 6, 3, 4, 5)])
def test_canvas_service_rows_are_skipped_wherever_they_stand(tmp_path, order):
    lines = CANVAS.splitlines()
    roster = read_roster(save(tmp_path, "\n".join(lines[at] for at in (0, *order))))
    assert roster.students[0] == replace(ONE, section="Section 1")
    assert [student.id for student in roster.students] == ["00123", "00125", "00126"]
    assert ["test student" in notice for notice in roster.notices] == [True, False]
    assert roster.notices[1].startswith("Ignored the columns: ")


def test_a_sigaa_sheet_is_found_under_its_titles(tmp_path):
    rows = [
        [None, "PLANILHA DE NOTAS"],
        [None, "Não altere a matrícula, o nome ou as colunas."],
        [],
        [None, "Matrícula", "Nome", "Unid. 1", "Sit."],
        [None, 202301234567, "ALUNO 01", 7.5, "APR"],
    ]
    roster = read_roster(save(tmp_path, workbook(rows), "notas.xlsx"))
    assert roster.students == (Student("202301234567", "ALUNO 01"),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a/b;X", "cannot name a folder"),
        ("a\\b;X", "cannot name a folder"),
        ("..;X", "cannot name a folder"),
        ("a\x1bb;X", "control character"),
        ("a\tb;X", "control character"),
        ("2,02301E+11;X", "rounded by a spreadsheet"),
        ("x" * 300 + ";X", "longer than"),
        ("AB1;X", "only in letter case"),
        ("ab1;Another", "two students have the id"),
        (";Student 02", "no id and no email"),
    ],
)
def test_an_unusable_id_is_refused_with_its_row(tmp_path, row, message):
    with pytest.raises(Refusal, match=f"table.csv, row 4.*{message}"):
        read_roster(save(tmp_path, f"id;name\nab1;Student 01\n\n{row}\n"))


def test_an_unquoted_comma_in_a_name_does_not_lose_the_email(tmp_path):
    with pytest.raises(Refusal, match="row 2 has more cells"):
        read_roster(save(tmp_path, "id,name,email\n1,One, Student,one@example.edu\n"))


def test_an_old_excel_file_is_read():
    roster = read_roster(Path(__file__).with_name("synthetic_sigaa.xls"))
    assert roster.students == (Student("202301234567", "ALUNO 01"), Student("00123", "ALUNO 02"))


def test_a_repeated_row_counts_once(tmp_path):
    roster = read_roster(save(tmp_path, "id,name\n1,A\nid,name\n1,A\n"))
    assert roster.students == (Student("1", "A"),)
    assert roster.notices == ("table.csv, row 4: 1 repeats row 2.",)


@given(st.text() | st.text('aA1./\\,"\n@ \0'))
def test_any_text_gives_safe_ids_or_a_refusal(tmp_path, text):
    with suppress(Refusal):
        ids = [s.id for s in read_roster(save(tmp_path, f"id,name,email\n{text}")).students]
        assert len({each.casefold() for each in ids}) == len(ids)
        assert all((tmp_path / each).resolve().parent == tmp_path for each in ids)
