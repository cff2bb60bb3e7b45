"""What earlier versions stored opens whole. Each folder here was made by the version of its name.

A folder holds a synthetic course, its backup, a learner's practice record, and the JSON that some
commands printed. None of it may ever be edited or made again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests import courses
from tests.commands import run
from tests.courses import ENTROPY, SmallCourse

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
POINTS = {"hw1": [8.5, 4.9, 6.5, 2, None], "kinds": [18, 0, None, None, None]}
WORDING = {"what", "standing"}
"""Keys whose values are prose, which a later version may improve."""

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def cut_to(expected, found):
    """`found` without the keys that later versions have added."""
    if isinstance(expected, dict):
        return {k: v if k in WORDING else cut_to(v, found[k]) for k, v in expected.items()}
    if isinstance(expected, list):
        return [cut_to(*pair) for pair in zip(expected, found, strict=True)]
    return found


def check(release, course):
    printed = json.loads((release / "expected.json").read_text(encoding="utf-8"))
    for command, expected in printed.items():
        assert cut_to(expected, course.json(*command.split())) == expected, command
    for name, points in POINTS.items():
        assert [row["points"] for row in course.grades(name).values()] == points
    stored = row_counts(release)
    assert {table: course.count(table) for table in stored} == stored


def row_counts(release):
    """By table, so that what no command prints, such as drafts and scans, is checked too."""
    address = f"{(release / 'course/course.db').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for (table,) in tables
            if not table.startswith("sqlite_")
        }


@pytest.fixture
def course(release, tmp_path):
    return SmallCourse(shutil.copytree(release / "course", tmp_path / "course"), tmp_path, [])


def test_the_course_shows_all_that_it_showed(release, course):
    check(release, course)


@pytest.mark.usefixtures("database")
def test_its_backup_does_too(release, tmp_path):
    url = courses.new_database()
    run("restore", release / "backup.zip", tmp_path / "back", *["--database", url] * bool(url))
    check(release, SmallCourse(tmp_path / "back", tmp_path, []))


def test_the_course_goes_on(course, tmp_path):
    for name in (path.stem for path in (course.folder / "sets").glob("*.toml")):
        assert course.json("regrade", name)["changes"] == []
        for lang in ("en", "pt-BR"):
            course.run("feedback", name, "--out", tmp_path / name, "--lang", lang)
        assert course.json("report", name)["enrolled"] == 5
    assert "Faltou falar da entropia." in (tmp_path / "hw1/001.html").read_text(encoding="utf-8")
    course.submit(course.key_sheet("002", "kinds"), student="002", set="kinds")
    course.submit(ENTROPY, "--at", "2026-03-10T12:00", student="002", name="solution.py")
    assert (course.standing("002", "kinds")[0], course.standing("002")[0]) == (17, 5.2)


def test_the_practice_record_is_kept(release, tmp_path, monkeypatch):
    shutil.copy(release / "practice.db", tmp_path)
    monkeypatch.setenv("TREEGRADE_HOME", str(tmp_path))
    assert "0/1" in run("practice", "--progress").stdout
