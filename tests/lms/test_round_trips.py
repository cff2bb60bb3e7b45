import csv
import io
import zipfile

import pytest
from openpyxl import load_workbook

from tests.courses import GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.lms.files import CANVAS, WORKSHEETS, zipped

POLICY = 'title = "Lista 1"\ndue = 2027-03-10T23:59:00\nlate = [{ hours = 24, credit = 0.5 }]\n'
PARTICIPANTS = "{}\nStudent,One,00123,one@example.edu\n" + "".join(
    f"Student,Twin,{id},twin.{x}@example.edu\n" for id, x in (("00125", "a"), ("00126", "b"))
)
HEADERS = {
    "en": "First name,Last name,ID number,Email address",
    "pt-BR": "Nome,Sobrenome,Número de identificação,Endereço de email",
}


def rows_of(path, separator=","):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=separator))


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_from_moodles_download_to_its_worksheet_and_feedback_zip(tmp_path, lang):
    course = make_course(tmp_path, POLICY + GAIN, students=0, lang=lang)
    course.run("roster", "import", write(tmp_path / "p.csv", PARTICIPANTS.format(HEADERS[lang])))
    worksheet = write(tmp_path / "worksheet.csv", WORKSHEETS[lang[:2]])
    files = {
        "Student One_4711_assignsubmission_file/respostas (1).txt": UNWEIGHTED,
        "Student Twin_4712_assignsubmission_file/mine.zip": zipped({"hw/answers.txt": RIGHT}),
    }
    download = write(tmp_path / "download.zip", zipped(files))
    assert course.json("grade", "hw1", download, "--worksheet", worksheet)["attention"] == []
    out = tmp_path / "filled.csv"
    course.run("grades", "hw1", "--format", "moodle", "--template", worksheet, "--out", out)
    assert [float(row[4].replace(",", ".")) for row in rows_of(out)[1:]] == [8, 5, 4]
    out = tmp_path / "feedback.zip"
    course.run("feedback", "hw1", "--format", "moodle", "--worksheet", worksheet, "--out", out)
    with zipfile.ZipFile(out) as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["4711", "4712"]
        assert f'lang="{lang}"'.encode() in archive.read(archive.namelist()[0])


@pytest.mark.parametrize(("lang", "separator"), [("en", ","), ("pt-BR", ";")])
def test_from_canvass_download_to_its_gradebook(tmp_path, lang, separator):
    course = make_course(tmp_path, POLICY + GAIN, students=0, lang=lang)
    rows, text = list(csv.reader(io.StringIO(CANVAS))), io.StringIO()
    if lang == "pt-BR":
        rows = [[*row[:5], *(cell.replace(".", ",") for cell in row[5:])] for row in rows]
    csv.writer(text, delimiter=separator).writerows(rows)
    gradebook = write(tmp_path / "gradebook.csv", text.getvalue())
    course.run("roster", "import", gradebook)
    files = {"onestudent_101_9001_a.txt": UNWEIGHTED, "twinstudent_LATE_104_9002_a-1.txt": RIGHT}
    printed = course.json("grade", "hw1", write(tmp_path / "submissions.zip", zipped(files)))
    assert ["LATE" in entry["reason"] for entry in printed["attention"]] == [True]
    out = tmp_path / "filled.csv"
    course.run("grades", "hw1", "--format", "canvas", "--template", gradebook, "--out", out)
    one, excused, twin = (row[6].replace(",", ".") for row in rows_of(out, separator)[3:6])
    assert (float(one), excused, float(twin)) == (16, "EX", 20)


def test_a_mapping_file_settles_whose_a_file_is(tmp_path):
    course = make_course(tmp_path)
    assert "--map" in course.grade({"mine/answers.txt": RIGHT})["attention"][0]["reason"]
    course.grade({}, "--map", write(tmp_path / "map.csv", "path,student\nmine,002\n"))
    assert course.standing("002") == (5, 1, False)


def test_a_scaled_workbook_tells_missing_from_zero(tmp_path):
    course = make_course(tmp_path)
    course.grade({"001/answers.txt": UNWEIGHTED, "002/answers.txt": "[q1]\ngain = 0.7"})
    course.run("grades", "hw1", "--scale", 10, "--out", tmp_path / "grades.xlsx")
    rows = list(load_workbook(tmp_path / "grades.xlsx").active.values)
    assert [(row[0], row[4]) for row in rows[1:]] == [("001", 8), ("002", 0), ("003", None)]
    course.run("grades", "hw1", "--format", "xlsx", status=2)
