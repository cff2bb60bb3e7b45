"""Sections: from the roster, with their own times, papers, exports and reports."""

import json

import pytest

from tests.course.adjustments.courses import WRITTEN, written
from tests.courses import GAIN, PARENT_ONLY, RIGHT, make_course, write

TIMES = """\
due = 2127-03-10
late = [{ hours = 24, credit = 0.8 }]
[section.b]
due = 2127-03-12
"""


def enrol(course, text, *args):
    return course.run("roster", "import", write(course.scratch / "turmas.csv", text), *args)


def two_sections(tmp_path, hw1):
    course = make_course(tmp_path, hw1)
    enrol(course, "Matrícula;Turma\n001;A\n002;B\n003;b\n")
    return course


def sections(course):
    return [row.get("section") for row in course.json("roster", "list")]


def test_the_roster_gives_sections_and_names_the_columns_that_it_ignored(tmp_path):
    course = make_course(tmp_path)
    assert sections(course) == [None, None, None]
    told = enrol(course, "id,Curso,Turma,Situação\n001,BCC,A,Ativo\n002,BCC,,Ativo\n").stderr
    assert "Ignored the columns: Curso, Situação." in told
    groups = 'id,Grupos\n001,\n002,"Dupla 3, Turma B"\n003,"Dupla 3, Monitores"\n'
    assert "give their section with --section: 003" in enrol(course, groups).stderr
    assert sections(course) == ["A", "Turma B", None]
    assert "002 moves from section Turma B to A" in enrol(course, groups, "--section", "a").stderr
    assert sections(course) == ["A", "A", "A"]


@pytest.mark.parametrize("header", ["Prontuário", "Código", "Registration Number"])
def test_other_headers_for_the_id_are_read(tmp_path, header):
    course = make_course(tmp_path, students=0)
    enrol(course, f"Lista de presença\n{header};Nome\nSP301;Student 01\n")
    assert course.json("roster", "list") == [{"id": "SP301", "name": "Student 01", "email": None}]


def test_any_header_can_be_named(tmp_path):
    course = make_course(tmp_path, students=0)
    path = write(tmp_path / "x.csv", "Nº;Chapa;Quem;Contato\n1;77;Student 01;s@example.edu\n")
    assert "--id COLUMN" in course.run("roster", "import", path, status=1).stderr
    assert "`Placa`" in course.run("roster", "import", path, "--id", "Placa", status=1).stderr
    course.run("roster", "import", path, "--id", "chapa", "--name", "Quem", "--email", "Contato")
    assert course.json("roster", "list") == [
        {"id": "77", "name": "Student 01", "email": "s@example.edu"}
    ]


def test_each_section_has_its_own_due_time_and_extensions_count_from_it(tmp_path):
    course = two_sections(tmp_path, TIMES + GAIN)
    course.grade({f"{id}/answers.txt": RIGHT for id in course.students}, "--at", "2127-03-13")
    assert [row["points"] for row in course.grades().values()] == [0, 4, 4]
    extension = ("extend", "hw1", "--until", "2127-03-11T12:00", "--student")
    assert "for section B" in course.run(*extension, "002", status=1).stderr
    course.run(*extension, "001")
    assert [
        row["late_credit"] for row in course.json("attempts", "hw1", "--student", "001")["attempts"]
    ] == [0]
    assert "extended" not in course.run("grades", "hw1", "--section", "B").stdout


def test_a_change_of_section_lifts_a_penalty_and_never_adds_one(tmp_path):
    course = two_sections(tmp_path, TIMES + GAIN)
    course.grade({f"{id}/answers.txt": RIGHT for id in ("001", "002")}, "--at", "2127-03-11")
    assert [course.standing(id)[0] for id in ("001", "002")] == [4, 5]
    enrol(course, "id,section\n001,B\n002,A\n")
    assert [course.standing(id)[0] for id in ("001", "002")] == [5, 5]


@pytest.mark.parametrize("release", ["", "release = 2001-03-20\n"])
def test_solutions_wait_for_the_last_section(tmp_path, release):
    course = two_sections(tmp_path, release + TIMES.replace("2127", "2001", 1) + GAIN)
    assert "0.892" not in json.dumps(course.submit(PARENT_ONLY))
    said = course.run("feedback", "hw1", "--section", "A", "--out", tmp_path / "out")
    assert ("wait for the last section" in said.stdout, said.stderr) == (True, "")
    course.write_set(release + TIMES.replace("2127", "2001") + GAIN)
    assert "0.892" in json.dumps(course.submit(PARENT_ONLY))


def test_a_release_can_be_taken_back(tmp_path):
    course = two_sections(tmp_path, TIMES + GAIN)
    course.run("release", "hw1", "--undo", status=1)
    for args, is_shown in [((), True), (["--undo"], False), ((), True)]:
        course.run("release", "hw1", *args)
        assert ("0.892" in json.dumps(course.submit(PARENT_ONLY))) == is_shown


def test_commands_take_one_section(tmp_path):
    course = two_sections(tmp_path, GAIN + WRITTEN)
    course.grade({f"{id}/answers.txt": RIGHT + written(f"By {id}") for id in course.students})
    only = ("--section", "b")
    for command, names in (("generate", ["002", "003"]), ("feedback", ["002.html", "003.html"])):
        course.run(command, "hw1", "--out", tmp_path / command, *only)
        assert sorted(path.name for path in (tmp_path / command).glob("0*")) == names
    assert [(r["student"], r["section"]) for r in course.json("grades", "hw1", *only)] == [
        ("002", "B"),
        ("003", "B"),
    ]
    assert "By 001" not in json.dumps(course.json("review", "hw1", *only))
    assert "on 2 students" in course.run("report", "hw1", *only).stdout
    assert len(course.json("roster", "links", "--base-url", "https://example.edu", *only)) == 2
    assert course.run("grades", "hw1", "--format", "csv").stdout.splitlines()[1].endswith(",A")
    assert (
        "The sections are: A, B" in course.run("grades", "hw1", "--section", "C", status=1).stderr
    )


def test_a_set_for_one_section_is_in_nobody_elses_total(tmp_path):
    course = two_sections(tmp_path, GAIN)
    course.write_set('sections = ["B"]\n' + GAIN, "hw2")
    course.submit(RIGHT, student="002", set="hw2")
    assert list(course.grades("hw2")) == ["002", "003"]
    assert [row["max_points"] for row in course.json("grades", "hw1", "hw2")] == [5, 10, 10]
    refused = course.run("generate", "hw2", "--section", "A", "--out", tmp_path / "o", status=1)
    assert "Section A does not get hw2" in refused.stderr
    enrol(course, "id,section\n002,A\n")
    assert course.standing("002", "hw2")[0] == 5
    (listed,) = course.grade({"001/answers.txt": RIGHT}, set="hw2")["attention"]
    assert "section does not get this set" in listed["reason"]


@pytest.mark.parametrize(
    ("toml", "status", "message"),
    [
        ("[section.C]\ndue = 2127-01-01\n", 0, "no student is in section `C`"),
        ("[section.B]\ndeu = 2127-01-01\n", 1, "[section.B]"),
        ("[section.B]\nattempts = 2\n", 1, "`attempts` belongs to the whole set"),
        ('[section.B]\ndue = "soon"\n', 1, "[section.B], `due`"),
        ("[section.B]\nlate = [{ hours = 1, credit = 0.5 }]\n", 1, "Add `due`"),
        ("[section.B]\n[section.b]\n", 1, "the same section"),
        ("sections = []\n", 1, "sections"),
        ('delivery = "mail"\n', 1, "delivery"),
    ],
)
def test_a_slip_in_the_file_is_named(tmp_path, toml, status, message):
    told = two_sections(tmp_path, toml + GAIN).run("grades", "hw1", status=status).stderr
    assert message in told
    assert "hw1.toml" in told
