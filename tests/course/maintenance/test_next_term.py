"""`init --from`: a new course with another's material."""

from tests.commands import run, run_json
from tests.courses import GAIN, RIGHT, make_course, write

HW1 = """\
# Week 1, set on 2098-03-01
title   = "Lista 1"
opens   = 2098-03-01          # a Saturday
due     = "2098-03-10T23:59"  # in quotes
release = 2098-03-12 08:00:00-03:00
instructions = "![A tree](images/tree.svg)"
starter = "code/lab.py"

[section.B]
due = 2098-03-11T10:00:00 # after their class

[[item]]
id = "q1"
kind = "root"
dataset = "../data/tennis.csv"

[section."Turma C"]
opens = '2098-03-02'
""".replace("\n", "\r\n")
TENNIS = "sky,wind,play\nsun,low,yes\nsun,high,yes\nrain,low,no\nrain,high,no\nrain,low,no\n"


def test_the_material_is_copied_with_its_dates_moved_and_no_people(tmp_path):
    old, new = make_course(tmp_path), tmp_path / "next"
    old.submit(RIGHT)
    old.write_set("due = 2020-01-01\nsection.B = { due = 2020-01-02 }\n" + GAIN, "quiz")
    material = {"data/tennis.csv": TENNIS, "sets/code/lab.py": "x = 1\n", "questions.toml": ""}
    material |= {"tasks/_notes.txt": "t", "kinds/_notes.txt": "k", "images/tree.svg": "<svg></svg>"}
    people = {"sets/class.csv": "id\n001\n", "roster.csv": "id\n001\n", ".handouts/hw1": "001"}
    for name, content in {**material, **people, "sets/hw1.toml": HW1}.items():
        write(old.folder / name, content)
    settings = (old.folder / "course.toml").read_text(encoding="utf-8")
    old.configure(f'database = "sqlite:///{old.folder}/course.db"')

    said = run("init", new, "--from", old.folder, "--shift-days", 182).stderr

    moved = HW1.replace("= 2098-03-01", "= 2098-08-30")
    for before, after in ("03-10", "09-08"), ("03-12", "09-10"), ("03-11", "09-09"):
        moved = moved.replace(before, after)
    assert (new / "sets/hw1.toml").read_bytes().decode() == moved.replace("03-02", "08-31")
    assert "section.B = { due = 2020-07-02" in (new / "sets/quiz.toml").read_text()
    assert (new / "course.toml").read_text(encoding="utf-8").strip() == settings.strip()
    assert {name: (new / name).read_text() for name in material} == material
    assert not any((new / name).exists() for name in people)
    assert (new / "secret").read_text() != (old.folder / "secret").read_text()
    assert run_json("--course", new, "roster", "list") == []
    assert "no set names them: sets/class.csv" in said
    assert "released already: quiz." in said


def test_a_fault_or_a_folder_in_use_leaves_nothing_written(tmp_path):
    old, new = make_course(tmp_path, 'due = "Friday"\n' + GAIN), tmp_path / "next"
    assert "hw1.toml, `due`" in run("init", new, "--from", old.folder, status=1).stderr
    assert "is not a course" in run("init", new, "--from", old.scratch, status=1).stderr
    run("init", new, "--shift-days", 7, status=2)
    assert not new.exists()
    old.write_set(GAIN)
    secret = write(new / "secret", (old.folder / "secret").read_bytes())
    assert "secret is there already" in run("init", new, "--from", old.folder, status=1).stderr
    secret.unlink()
    run("init", new, "--from", old.folder, "--lang", "pt", "--timezone", "america/recife")
    settings = (new / "course.toml").read_text(encoding="utf-8")
    assert 'language = "pt-BR"' in settings
    assert 'timezone = "America/Recife"' in settings
