import csv
import io
import zipfile
from dataclasses import replace

import pytest

from exercises.refusal import Refusal
from grader.lms.canvas import canvas_gradebook, fill_canvas_gradebook
from grader.lms.gradebooks import UNSCALED, gradebook, read_maximum
from grader.lms.models import GradeRow, Student
from grader.lms.moodle import fill_worksheet, moodle_gradebook, write_feedback_zip
from grader.lms.tables import csv_text
from tests.lms.files import CANVAS, CLASS, ONE, TWIN_A, TWIN_B, TWO, WORKSHEETS, save

GRADES = [
    GradeRow(ONE, 2, 3, breakdown={"q1": 2, "q2": None}),
    GradeRow(TWO, 1, 3, provisional=True, breakdown={"q1": 1, "q2": 0}),
    GradeRow(TWIN_A, 0, 3, pending=True),
    GradeRow(TWIN_B, None, 3),
]


def parse(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


def test_the_gradebook_tells_missing_from_zero():
    assert [row[3:] for row in parse(csv_text(gradebook(GRADES)))] == [
        ["q1", "q2", "points", "max_points", "status"],
        ["2", "", "2", "3", "graded"],
        ["1", "0", "1", "3", "provisional"],
        ["", "", "", "3", "pending"],
        ["", "", "", "3", "missing"],
    ]


@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheet_is_filled_on_its_scale_and_otherwise_kept(tmp_path, language):
    export = fill_worksheet(save(tmp_path, WORKSHEETS[language]), GRADES)
    expected = parse(WORKSHEETS[language])
    expected[1][4], expected[2][4] = "6.67", "0"
    expected[1][8], expected[2][8] = "2027-03-10 23:58", "2027-03-11 00:05"
    assert parse(csv_text(export)) == expected
    notices = "\n".join(export.notices)
    for told in (
        "not being in the worksheet: 00124",
        "review: 00125",
        "locked: 00125",
        "are: 00126",
    ):
        assert told in notices
    assert ("Permitir" in notices) == (language == "pt")


def test_namesakes_without_emails_get_no_grade_until_mapped(tmp_path):
    text = "Identifier,Full name,Grade\nParticipant 1,Student One,\nParticipant 2,Student One,\n"
    template = save(tmp_path, text)
    with pytest.raises(Refusal, match=r"Student One \(row 2\), Student One \(row 3\).*--map"):
        fill_worksheet(template, GRADES)
    mapping = save(tmp_path, "Student One_2_assignsubmission_file,00123\n", "map.csv")
    assert [row[2] for row in fill_worksheet(template, GRADES, mapping=mapping).rows[1:]] == ["", 2]


@pytest.mark.parametrize(
    ("text", "maximum"), [("10", 10), ("7,50", 7.5), ("1.000,00", 1000), ("1,000.00", 1000)]
)
def test_a_maximum_is_read_in_either_language(text, maximum):
    assert read_maximum(text, "here") == maximum


def test_a_name_in_the_mapping_file_also_takes_the_grade_back(tmp_path):
    template = save(tmp_path, "Identifier,Full name,Grade\nParticipant 1,Nickname,\n")
    mapping = save(tmp_path, "Nickname,00123\n", "map.csv")
    assert fill_worksheet(template, GRADES, mapping=mapping).rows[1][2] == 2


def test_a_scale_in_place_of_points_is_refused(tmp_path):
    with pytest.raises(Refusal, match="row 2: the maximum grade is ''"):
        fill_worksheet(save(tmp_path, WORKSHEETS["en"].replace("10.00", "")), GRADES)


def test_moodles_import_uses_a_key_that_everyone_has():
    rows = parse(csv_text(moodle_gradebook(GRADES, "Lista 1")))
    assert rows[:2] == [["email", "Lista 1"], ["one@example.edu", "2"]]
    assert len(rows) == 4
    no_email = GradeRow(Student("7", "Student 07"), 1.5, 3)
    assert moodle_gradebook([GRADES[0], no_email], "L").rows == [
        ["idnumber", "L"],
        ["00123", 2],
        ["7", 1.5],
    ]


def test_the_feedback_zip_has_the_names_that_moodle_splits(tmp_path):
    worksheet = save(tmp_path, WORKSHEETS["pt"].replace("Student One", "Student_One/"))
    pages = [("00123", b"one"), ("00126", b"twin"), ("00124", b"absent")]
    notices = write_feedback_zip(tmp_path / "out.zip", worksheet, CLASS, pages)
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "Student One_4711_assignsubmission_file_feedback.html": b"one",
            "Student Twin_4713_assignsubmission_file_feedback.html": b"twin",
        }
    assert notices == ("Left out, not being in the worksheet: 00124.",)


def test_canvas_import_omits_the_ungraded_and_avoids_reserved_titles():
    rows = parse(csv_text(canvas_gradebook([GRADES[0], GRADES[3]], "Final Grade")))
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Final-Grade"],
        ["Points Possible", "", "", "", "", "3"],
        ["Student One", "101", "00123", "one@example.edu", "", "2"],
    ]


def test_a_canvas_gradebook_is_filled_on_its_scale_and_otherwise_kept(tmp_path):
    export = fill_canvas_gradebook(save(tmp_path, CANVAS), GRADES, ["lista 1", "hw1"])
    expected = parse(CANVAS)
    expected[3][6] = "13.33"
    assert parse(csv_text(export)) == expected
    assert "excused, unassigned or not in the gradebook: 00124, 00125" in "".join(export.notices)


def test_a_portuguese_canvas_gradebook_keeps_its_semicolons(tmp_path):
    text = "Student;ID;SIS Login ID;Section;Prova (9)\n    Points Possible;;;;7,50\nA, B;101;x;T;\n"
    export = fill_canvas_gradebook(save(tmp_path, text), [replace(GRADES[0], points=3)], ["hw1"])
    assert csv_text(export).splitlines()[2] == "A, B;101;x;T;7.5"


def test_a_canvas_column_is_never_chosen_among_several(tmp_path):
    with pytest.raises(Refusal, match=r"'Quiz 1 \(555\)' or 'Lista 1 \(556\)'"):
        fill_canvas_gradebook(save(tmp_path, CANVAS), GRADES, ["hw9"])


def test_canvas_points_are_found_in_any_column_and_their_absence_is_told(tmp_path):
    text = "Prova (9),Section,ID,Student\n30,,,Points Possible\n,T,101,x\n"
    assert fill_canvas_gradebook(save(tmp_path, text), GRADES, ["hw1"]).rows[2][0] == 20
    bare = save(tmp_path, text.replace("30,,,Points Possible\n", ""))
    assert UNSCALED in fill_canvas_gradebook(bare, GRADES, ["hw1"]).notices
