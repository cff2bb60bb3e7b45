"""Grading an upload, importing the roster and making handouts on the site."""

import io
import zipfile

import pytest

from grader.web.limits import UPLOAD_BYTES
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course
from tests.web.sites import serving

SET = "/instructor/sets/hw1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("weekly"), "due = 2020-01-01\n" + GAIN + CODE)
    course.write_set(GAIN, "hw2")
    with serving(course, "--jobs", 1) as site:
        yield site


@pytest.fixture(scope="module")
def lecturer(site):
    return site.staff("Lecturer 1", role="instructor")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def download(visitor, path, form=None, files=None):
    ready = visitor.finished(visitor.post(path, form, files))
    address = ready.html.select_one("a.button")["href"]
    return zipfile.ZipFile(io.BytesIO(visitor.get(address).body))


def test_an_upload_is_tried_and_then_stored_once_under_its_senders_name(site, lecturer):
    course = site.course
    work = {"001/a.txt": RIGHT, "001/a.py": ENTROPY, "002/a.txt": UNWEIGHTED, "who/a.txt": RIGHT}
    files, form = {("work", "../lista 1.zip"): zipped(work)}, {"at": "2019-12-01T10:00"}
    tried = lecturer.finished(lecturer.post(f"{SET}/upload", form | {"dry-run": ""}, files))
    assert all(words in tried.text for words in ("Dry run", "Graded 2", "Needs attention (1) who"))
    assert tried.url.endswith(
        lecturer.get(f"{SET}/upload").html.select_one("[href*=tasks]")["href"]
    )
    assert course.count("attempts") == course.count("imports") == 0

    assert "Import 1" in lecturer.finished(lecturer.post(tried.url)).text
    assert [course.standing(id) for id in ("001", "002")] == [(6, 1, False), (4, 1, False)]
    assert lecturer.post(tried.url).status == 404
    assert "Stored before 2" in lecturer.finished(lecturer.post(f"{SET}/upload", form, files)).text
    [listed] = course.json("imports", "hw1")
    assert (listed["author"], listed["source"]) == ("Lecturer 1", "_lista 1.zip (uploaded)")

    files["map", "map.csv"] = "path,student\nwho,003\n"
    lecturer.finished(lecturer.post(f"{SET}/upload", {"at": "2020-02-01T10:00"}, files))
    assert course.standing("003") == (0, 1, False)


def test_a_class_table_is_graded_and_its_feedback_goes_to_moodle(site, lecturer):
    path = "/instructor/sets/hw2"
    handouts = download(lecturer, f"{path}/handouts")
    assert "[q1]" in handouts.read("003/answers.txt").decode()
    table = {("work", "answers.csv"): "id,q1.parent\n002,0.940\n"}
    lecturer.finished(lecturer.post(f"{path}/upload", files=table))
    assert site.course.standing("002", "hw2") == (1, 1, False)
    sheet = "Identifier,Full name,Email address,Grade\nParticipant 7,Student 002,s002@example.edu,"
    feedback = download(lecturer, f"{path}/feedback", files={("worksheet", "grades.csv"): sheet})
    assert feedback.namelist() == ["Student 002_7_assignsubmission_file_feedback.html"]


def test_an_anonymous_worksheet_brings_its_extension_and_takes_feedback_back(site, lecturer):
    site.course.write_set("due = 2020-01-01\n" + GAIN, "hw3")
    path = "/instructor/sets/hw3"
    status = "Extension granted until: 5 January 2020 10:00"
    sheet = f"Identifier,Status,Last modified (submission)\nParticipant 7,{status},2020-01-04"
    work = {"Participant_7_assignsubmission_file/a.txt": f"student = 002\n{RIGHT}"}
    files = {("work", "a.zip"): zipped(work), ("worksheet", "w.csv"): sheet}
    page = lecturer.finished(lecturer.post(f"{path}/upload", files=files))
    assert "002 has an extension in Moodle" in page.text
    assert site.course.standing("002", "hw3") == (5, 1, False)
    with site.course.connection() as connection:
        authors = connection.exec_driver_sql("SELECT author FROM extensions").scalars().all()
    assert authors == ["Lecturer 1"]
    feedback = download(lecturer, f"{path}/feedback", files={("worksheet", "w.csv"): sheet})
    assert feedback.namelist() == ["Participant 7_7_assignsubmission_file_feedback.html"]


def test_a_bad_upload_is_explained_by_its_own_name(site, lecturer):
    before = site.course.count("attempts")
    for name in "work.zip", "work.xlsx":
        page = lecturer.finished(lecturer.post(f"{SET}/upload", files={("work", name): b"PK\0"}))
        message = page.html.select_one("[role=alert]").text
        assert (name in message, "treegrade-" in message) == (True, False), message
    big = lecturer.post(f"{SET}/upload", files={("work", "a.zip"): b"0" * UPLOAD_BYTES})
    assert (big.status, "takes 10 MB" in big.text) == (413, True)
    assert site.course.count("attempts") == before


def test_a_roster_is_imported_with_its_notices(site, lecturer):
    files = {("roster", "turma.csv"): "Código,Nome,Curso\n009,Student 009,Física\n"}
    assert lecturer.post("/instructor/roster", {"id": "Other"}, files).status == 422
    page = lecturer.post("/instructor/roster", {"id": "Código", "section": "C"}, files)
    assert all(words in page.text for words in ("Students added: 1.", "Curso", "Student 009 009 C"))
    assert site.course.json("roster", "list")[-1]["section"] == "C"
