"""An LMS's files through the commands, as an instructor meets them on a second try."""

import csv
import io

import pytest

from tests.courses import GAIN, RIGHT, make_course, write
from tests.lms.files import zipped

POLICY = "due = 2020-03-10T23:59:00\nlate = [{ hours = 24, credit = 0.5 }]\nattempts = 1\n"
WORKSHEET = (
    "Identifier,Full name,Grade,Maximum grade,Last modified (submission)\n"
    "Participant 7,Student 001,,10.00,2020-03-11 09:00\n"
)
FOLDER = "Student 001_7_assignsubmission_file"
GRADEBOOK = 'Student,ID,Section,hw1 (5)\n    Points Possible,,,20.00\n"Name, Nick",101,S,\n'


def test_a_worksheet_given_on_a_second_run_supplies_the_times_and_spends_nothing(tmp_path):
    course = make_course(tmp_path, POLICY + GAIN)
    course.grade({f"{FOLDER}/answers.txt": RIGHT})
    course.grade({}, "--at", "2020-03-11T09:00")  # that time is for newcomers
    assert course.standing() == (5, 1, False)
    for _ in range(2):
        printed = course.grade({}, "--worksheet", write(tmp_path / "w.csv", WORKSHEET))
        assert (printed["results"][0]["points"], printed["attention"]) == (2.5, [])
        assert (course.standing(), course.count("attempts")) == ((2.5, 1, False), 2)
    record = course.json("attempts", "hw1", "--student", "001")
    assert record["attempts"][0]["late_credit"] == 0.5


def test_a_time_after_we_stored_the_work_does_not_make_it_late(tmp_path):
    course = make_course(tmp_path, POLICY + GAIN)
    course.grade({f"{FOLDER}/answers.txt": RIGHT})
    course.grade({}, "--worksheet", write(tmp_path / "w.csv", WORKSHEET.replace("2020", "2090")))
    assert (course.standing(), course.count("attempts")) == ((5, 1, False), 1)


@pytest.mark.parametrize(
    ("files", "listed"),
    [
        ({"001/a.txt": RIGHT, "001/Report [1].pdf": "%PDF"}, "001/Report [1].pdf"),
        ({"001/a.txt": RIGHT, "001/report.PDF": "%PDF", "syllabus.pdf": "%PDF"}, "*.pdf"),
        ({"001.zip": zipped({"a.txt": RIGHT, "README.md": "Mine"})}, "*README.md"),
        ({"001student_1_8_a.pdf": "%PDF", "001student_1_9_b.txt": RIGHT}, "*.pdf"),
    ],
)
def test_leaving_out_a_stray_file_settles_a_provisional_grade(tmp_path, files, listed):
    course = make_course(tmp_path, POLICY + GAIN)
    course.grade(files)
    assert course.standing() == (5, 1, True)
    assert course.grade({}, "--map", write(tmp_path / "m.csv", f"{listed},-\n"))["attention"] == []
    assert course.standing() == (5, 1, False)


def test_leaving_out_a_loose_file_keeps_its_namesakes_in_folders(tmp_path):
    course, mapping = make_course(tmp_path), write(tmp_path / "m.csv", "answers.txt,-\n")
    course.grade({"answers.txt": RIGHT, "001/answers.txt": RIGHT}, "--map", mapping)
    assert course.standing() == (5, 1, False)


@pytest.mark.parametrize("listed", ["namenick_101_9_a.txt", "Nick Name"])
def test_the_mapping_file_takes_a_grade_back_to_canvas(tmp_path, listed):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    template, mapping = write(tmp_path / "g.csv", GRADEBOOK), tmp_path / "m.csv"
    done = course.run(
        "grades", "hw1", "--template", template, "--map", write(mapping, f"{listed},001")
    )
    assert list(csv.reader(io.StringIO(done.stdout)))[2] == ["Name, Nick", "101", "S", "20"]


def test_a_template_or_a_worksheet_implies_its_format(tmp_path):
    course, worksheet = make_course(tmp_path), write(tmp_path / "w.csv", WORKSHEET)
    course.submit(RIGHT)
    assert course.json("grades", "hw1", "--template", worksheet, "--out", worksheet)[0]["points"]
    assert "Student 001,10,10.00" in worksheet.read_text(encoding="utf-8-sig")
    course.run("feedback", "hw1", "--worksheet", worksheet, "--out", tmp_path / "f.zip")
    assert (tmp_path / "f.zip").is_file()
    course.run("feedback", "hw1", "--out", tmp_path / "other.zip", status=2)
    course.run("grades", "hw1", "--map", worksheet, status=2)


@pytest.mark.parametrize(
    ("out", "told"),
    [
        ("course/secret", "part of the course"),
        ("course/course.db", "part of the course"),
        ("grades.xls", ".xlsx or .csv"),
        ("course/secret/grades.csv", "is a file, not a folder"),
    ],
)
def test_a_bad_place_for_a_gradebook_is_refused_and_loses_nothing(tmp_path, out, told):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    assert told in course.run("grades", "hw1", "--out", tmp_path / out, status=1).stderr
    assert course.standing() == (5, 1, False)


def test_a_class_table_may_come_from_libreoffice(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (("id", "q1.parent"), ("001", "0,940"))
    body = "".join(f"<table:table-row>{(cell * 2).format(*row)}</table:table-row>" for row in rows)
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
        "content.xml": f'<table:table table:name="Class">{body}</table:table>',
    }
    course = make_course(tmp_path)
    course.run("grade", "hw1", write(tmp_path / "answers.ods", zipped(files)))
    assert course.standing() == (1, 1, False)


def test_a_numbered_box_never_hides_or_invents_an_answer(tmp_path):
    course = make_course(tmp_path)
    table = "id,q1.box1,q1.parent\n001,0.94,\n002,0.5,0.94\n"
    printed = course.json("grade", "hw1", write(tmp_path / "t.csv", table))
    assert (course.standing(), course.standing("002")) == ((1, 1, False), (1, 1, True))
    assert ["box1" in entry["reason"] for entry in printed["attention"]] == [True]
