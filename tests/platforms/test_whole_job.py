"""An instructor's main job, each step a process of its own, with accented paths and piped output.

`.ci/wine` runs this under Windows's Python too.
"""

import csv
import io
import json
import os
import shutil
import subprocess
from random import Random

import pytest

from benchmarks.filled_pages import Hand, filled, layout_of, read_digits, scanned, write_pdf
from tests.commands import COMMAND, ROOT
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, SmallCourse, make_course, write
from tests.web.sites import serving

ROSTER = "Matrícula;Nome\r\n001;Estudante Número 1\r\nlms|2;Estudante Nº 2\r\naux;Estudante 3\r\n"
IDS = ["001", "aux", "lms|2"]  # Windows allows no folder to have either of the last two names


@pytest.fixture(autouse=True)
def _western_code_page(monkeypatch):
    """Give pipes the encoding that they have on Windows, and report any text opened without one."""
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")


def treegrade(folder, *args):
    """What a command prints, when it is run in a folder."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)], cwd=folder, input=b"", capture_output=True, check=False
    )
    errors = done.stderr.decode()
    assert done.returncode == 0, errors
    for package in ("db", "exercises", "grader", "reference"):
        assert f"{ROOT / package}{os.sep}" not in errors
    return done.stdout.decode()


def test_a_course_goes_from_init_to_restore(tmp_path):
    home = tmp_path / "Usuários" / "Área de Trabalho"
    course = SmallCourse(home / "Árvores de decisão 100%", home / "rascunho", IDS)

    write(home / "turma ç.csv", ROSTER.encode("cp1252"))
    assert course.folder.name in treegrade(home, "init", course.folder.name, "--lang", "pt-BR")
    course.write_set(f'title = "Lição ≤ 1"\n{GAIN}{CODE}'.replace("\n", "\r\n"), "lição")
    treegrade(course.folder, "roster", "import", home / "turma ç.csv")

    treegrade(course.folder, "generate", "lição", "--out", "distribuição")
    first, second, third = sorted((course.folder / "distribuição").iterdir(), key=_owner)
    assert "Lição ≤ 1" in (first / "problems.html").read_text(encoding="utf-8")

    write(first / "answers.txt", RIGHT.replace("\n", "\r\n").encode("utf-16"))
    write(first / "solution.py", f"# função\n{ENTROPY}".replace("\n", "\r\n").encode("cp1252"))
    write(second / "answers.txt", UNWEIGHTED)
    write(third / "solution.py", ENTROPY)
    for litter in ("Thumbs.db", "desktop.ini", ".DS_Store", "._answers.txt", "~$respostas.docx"):
        write(first / litter, b"\0\5\26\7")
    sent = shutil.make_archive(home / "submissões", "zip", course.folder / "distribuição")
    graded = json.loads(treegrade(course.folder, "grade", "lição", sent, "--json"))
    assert graded["attention"] == []
    assert {r["student"]: r["points"] for r in graded["results"]} == {
        "001": 6,
        "aux": 4,
        "lms|2": 1,
    }

    with serving(course, "--jobs", 1) as site:
        student = site.student("aux")
        assert "Lição ≤ 1" in student.get("/").text
        reply = student.api("/api/sets/li%C3%A7%C3%A3o/attempts", {"answers.txt": RIGHT})
        assert reply.json["result"]["points"] == 5
        assert student.get("/static/site.js").headers.get_content_type() == "text/javascript"
        assert site.instructor().get("/").status == 200
        treegrade(course.folder, "backup", home / "cópia.zip")

    table = treegrade(course.folder, "grades", "lição", "--format", "csv")
    assert table.count("\r") == table.count("\r\n") == 4
    rows = {row["name"]: row["points"] for row in csv.DictReader(io.StringIO(table))}
    assert rows == {"Estudante Número 1": "6", "Estudante 3": "5", "Estudante Nº 2": "1"}

    write(home / "reposição" / ".DS_Store", b"\0")
    treegrade(home, "restore", "cópia.zip", "reposição")
    assert treegrade(home / "reposição", "grades", "lição", "--format", "csv") == table


def _owner(folder):
    sheet = (folder / "answers.txt").read_text(encoding="utf-8")
    return next(place for place, id in enumerate(IDS) if f"= {id}\n" in sheet)


def test_a_printed_paper_is_filled_in_scanned_and_graded(tmp_path):
    course = make_course(tmp_path / "Área", f'delivery = "paper"\n{GAIN}', students=1, lang="pt-BR")
    course.run("generate", "hw1", "--format", "pdf", "--out", out := course.scratch / "impressão")
    keys = {
        "parent": "0.940",
        "child1": "0.811",
        "child2": "1",
        "weighted": "0.892",
        "gain": "0.048",
    }
    hand = Hand(read_digits(ROOT / "tests/data/digits.png"), Random(1))
    layout = layout_of(course.folder, out)
    pages = filled(
        out / "papers.pdf", layout, lambda box: keys[box["part"]], hand, [layout[0]["page"]]
    )
    stack = write_pdf((scanned(page, hand.random) for page in pages), out / "digitalização.pdf")
    course.run("scan", "hw1", stack)
    assert course.standing() == (5, 1, False)
