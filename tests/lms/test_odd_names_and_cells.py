"""A name matches however its marks are encoded, and a cell that cannot be read is pointed out."""

import io
import unicodedata
from dataclasses import replace

import pytest
from openpyxl import Workbook

from exercises.refusal import Refusal
from grader.lms.models import Student
from grader.lms.spreadsheets import read_sheets
from grader.lms.tables import read_table
from tests.lms.files import save, zipped
from tests.lms.test_submissions import read_path

# Each name, and what Canvas makes of it: surname first, in lower case, with its marks.
NAMES = {
    "Estudante Ações": "açõesestudante",
    "İlk Öğrenci": "öğrencii\u0307lk",
    "Akẹ́kọ̀ọ́ Kìíní": "kìíníakẹ́kọ̀ọ́",
    "पहला विद्यार्थी": "विद्यार्थीपहला",
    "पहली विद्यार्थी": "विद्यार्थीपहली",  # differs from the last in one mark
    "นักเรียน ที่หนึ่ง": "ที่หนึ่งนักเรียน",
}
PATHS = {
    "canvas id": "{joined}_{number}_9_a.py",
    "canvas name": "{joined}_{number}_9_a.py",
    "moodle folder": "{name}_{number}_assignsubmission_file/a.py",
    "moodle file": "{name}_{number}_assignsubmission_file_a.py",
    "id": "{joined}/a.py",
    "id within": "hw1_{joined}/a.py",
    "name within": "hw1 - {name}/a.py",
    "mapping": "x{joined}/a.py",
}


@pytest.mark.parametrize(("in_roster", "in_paths"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("by", PATHS)
def test_a_name_with_combining_marks_finds_its_student(tmp_path, by, in_roster, in_paths):
    students, files, mapping = [], {}, "path,student\n"
    for number, (name, joined) in enumerate(NAMES.items(), start=101):
        id = joined if by.startswith("id") else f"s{number}"
        student = Student(id, unicodedata.normalize(in_roster, name), None)
        students.append(replace(student, canvas_id=str(number)) if by == "canvas id" else student)
        path = PATHS[by].format(name=name, joined=joined, number=number)
        files[unicodedata.normalize(in_paths, path)] = id
        mapping += unicodedata.normalize(in_roster, f"x{joined},{id}\n")
    options = {"mapping": save(tmp_path, mapping)} if by == "mapping" else {}
    for path, content in files.items():
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_text(content, encoding="utf-8")
    for download in (tmp_path / "in", save(tmp_path, zipped(files), "in.zip")):
        found, attention = read_path(download, students, **options)
        assert attention == {}
        assert {id: each.files for id, each in found.items()} == {
            student.id: {"a.py": student.id.encode()} for student in students
        }


def book_with(value, form):
    """A workbook with an empty first sheet, and then a table that starts at B2."""
    book, buffer = Workbook(), io.BytesIO()
    sheet = book.create_sheet("Class")
    for row in ([], [None, "id", "time"], [None, "001", 1], [None, "002", value]):
        sheet.append(row)
    sheet["C4"].number_format = form
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("value", "form"), [(20230012345, "[h]:mm:ss"), (-1e300, "[h]:mm:ss"), (-1e300, "yyyy-mm-dd")]
)
def test_a_cell_that_cannot_be_converted_is_refused_with_its_place(tmp_path, value, form):
    with pytest.raises(Refusal, match=r"a\.xlsx, sheet 'Class', row 4: .* format it as text"):
        read_table(save(tmp_path, book_with(value, form), "a.xlsx"))


def test_cells_keep_their_places():
    empty, table = read_sheets(book_with(0.5, "[h]:mm:ss"), "a.xlsx")
    assert (empty, any(table[0])) == ([], False)
    assert table[1:] == [["", "id", "time"], ["", "001", "1"], ["", "002", "12:00:00"]]
