import csv
import io
import stat

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import text

from exercises.mistakes import MISTAKES
from tests.commands import run
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, write

pytestmark = pytest.mark.usefixtures("database")


def page_text(path):
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").get_text(" ").split())


def test_the_chapters_answers_earn_full_marks_and_an_unweighted_mean_is_named(tmp_path):
    course = make_course(tmp_path, GAIN + CODE, lang="pt-BR")
    files = {"001/answers.txt": RIGHT, "001/solution.py": ENTROPY, "002/answers.txt": UNWEIGHTED}
    printed = course.grade(files)
    first, second = printed["results"]
    assert (first["student"], first["points"], first["max_points"]) == ("001", 6, 6)
    weighted, gain = second["items"][0]["parts"][-2:]
    assert (weighted["mistakes"], gain["verdict"]) == (["unweighted-mean"], "follow-through")
    assert MISTAKES["unweighted-mean"].explanation.pt in weighted["message"]
    assert second["items"][1]["parts"][0]["verdict"] == "blank"
    assert printed["attention"] == []
    assert [course.standing(id) for id in course.students] == [
        (6, 1, False),
        (4, 1, False),
        (None, 0, False),
    ]
    with course.connection() as connection:
        stored = connection.scalars(text("SELECT content FROM files")).all()
    assert sorted(map(bytes, stored)) == sorted(content.encode() for content in files.values())


def test_feedback_database_and_export_show_one_total_after_follow_through(tmp_path):
    course = make_course(tmp_path)
    assert course.submit(UNWEIGHTED)["points"] == 4
    course.run("feedback", "hw1", "--out", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["001.html"]
    assert "Your grade 4 / 5" in page_text(tmp_path / "out" / "001.html")
    rows = list(csv.DictReader(io.StringIO(course.run("grades", "hw1", "--format", "csv").stdout)))
    assert (float(rows[0]["points"]), rows[1]["points"], rows[1]["status"]) == (4, "", "missing")
    with course.connection() as connection:
        assert connection.scalar(text("SELECT credit FROM marks")) == 0.8


def test_keys_stay_out_of_all_that_a_student_gets_until_release(tmp_path):
    course = make_course(tmp_path)

    def received():
        course.run("generate", "hw1", "--out", tmp_path / "out")
        result = course.submit("[q1]\nweighted = 0.5\n")
        course.run("feedback", "hw1", "--out", tmp_path / "out")
        files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
        shown = course.run("show", "hw1", "--student", "001").stdout
        return [str(result), shown, *(path.read_text(encoding="utf-8") for path in files)]

    assert not any("0.892" in each for each in received())
    course.run("release", "hw1")
    assert sum("0.892" in each for each in received()) == 2  # the result and the feedback


@pytest.mark.parametrize(("lang", "zone"), [("en", "UTC"), ("pt-BR", "America/Sao_Paulo")])
def test_the_example_sets_work_as_init_writes_them(tmp_path, lang, zone):
    course = make_course(tmp_path, None, students=1, lang=lang)
    assert f'"{zone}"' in (course.folder / "course.toml").read_text(encoding="utf-8")
    assert stat.S_IMODE((course.folder / "secret").stat().st_mode) == 0o600
    assert course.submit(course.key_sheet(set="quiz"), set="quiz")["points"] == 5
    problems = course.json("show", "hw1", "--student", "001", "--key")
    code = "\n".join(p["parts"][0]["key"] for p in problems if p["kind"] == "code")
    course.submit(course.key_sheet())
    result = course.submit(code, name="solution.py")
    assert result["points"] == result["max_points"] == 10
    total = course.json("grades", "hw1", "quiz", "--scale", "10")[0]
    assert (total["points"], total["max_points"], total["attempts"]) == (10, 10, 3)


def test_init_replaces_no_course_and_takes_no_unknown_zone(tmp_path):
    course = make_course(tmp_path, students=0)
    assert "already a course" in run("init", course.folder, status=1).stderr
    assert "Sao_Paulo" in run("init", tmp_path / "b", "--timezone", "Mars/X", status=1).stderr
    assert not (tmp_path / "b").exists()
    assert "treegrade init" in run("--course", tmp_path, "grades", "hw1", status=1).stderr


def test_a_number_that_replaces_an_email_keeps_the_students_work(tmp_path):
    course = make_course(tmp_path, students=0)
    course.run("roster", "import", write(tmp_path / "a.csv", "name,email\nA,a@example.edu\n"))
    course.submit(RIGHT, student="a@example.edu")
    roster = "\ufeffMatrícula;Nome;E-mail\n00123;A;a@example.edu\n00124;A;\n"
    course.run("roster", "import", write(tmp_path / "b.csv", roster))
    assert course.json("roster", "list") == [
        {"id": "00123", "name": "A", "email": "a@example.edu"},
        {"id": "00124", "name": "A", "email": None},
    ]
    assert course.standing("00123") == (5, 1, False)
    assert "Did you mean 00123?" in course.submit(RIGHT, student="123", status=1)
    assert course.submit(f"student = a@example.edu\n{RIGHT}", student="00123")["points"] == 5
