import errno
import os
import random
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from db import revisions
from grader.cli.main import treegrade
from grader.course.maintenance import backup as backing_up
from tests.commands import ROOT, run
from tests.course.adjustments.courses import (
    WRITTEN,
    course_with_a_wrong_key,
    edited,
    every_row,
    practise,
    with_rows,
    written,
)
from tests.courses import RIGHT, make_course, write

DATASET = '[[item]]\nid = "t"\nkind = "root"\ndataset = "../data/tennis.csv"\n'
TENNIS = ROOT / "tests/data/play-tennis.csv"


@pytest.fixture
def course(tmp_path):
    course = course_with_a_wrong_key(tmp_path, WRITTEN)
    course.submit(written("Só uma classe").encode("utf-16"))
    course.run("review", "hw1", input="c\nÓtimo\n3\n")
    course.run("annul", "hw1", "s1")
    practise(course, "002", "0,5")
    return course


@pytest.fixture
def backup(course, tmp_path):
    course.run("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def restored(course, backup, *args):
    copy = replace(course, folder=backup.parent / "new" / "copy")
    run("restore", backup, copy.folder, *args)
    return copy


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "course.db" not in path.name)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_restored_course_has_every_row_and_its_own_files_and_goes_on_working(course, tmp_path):
    write(course.folder / "data" / "tennis.csv", TENNIS.read_bytes())
    write(course.folder / "questions.toml", "# none yet\n")
    course.write_set(DATASET, "trees")
    course.run("generate", "trees", "--out", course.folder / "pages")
    left_out = [".venv/pyvenv.cfg", "kinds/env/pyvenv.cfg", "kinds/env/a.py", "sent/001.py"]
    for name in left_out:
        write(course.folder / name, "")
    course.run("backup", tmp_path / "backup.zip")

    copy = restored(course, tmp_path / "backup.zip")
    kept = files_of(copy.folder)
    assert set(kept) == {
        *("course.toml", "secret", "questions.toml", ".gitignore", ".handouts/trees"),
        *(
            "sets/hw1.toml",
            "sets/quiz.toml",
            "sets/trees.toml",
            "data/tennis.csv",
            "kinds/share.py",
        ),
    }
    assert kept["secret"] == (course.folder / "secret").read_bytes()
    assert every_row(copy) == every_row(course)
    assert copy.grades() == course.grades()
    assert copy.submit(copy.key_sheet("003", "trees"), student="003", set="trees")["points"] == 1
    for private in (tmp_path / "backup.zip", copy.folder / "secret"):
        assert private.stat().st_mode & 0o777 == 0o600


def test_an_erased_students_key_is_not_given_again_after_a_restore(course, tmp_path):
    course.run("roster", "remove", "003", "--erase")
    course.run("backup", tmp_path / "backup.zip")
    copy = restored(course, tmp_path / "backup.zip")
    copy.run("roster", "import", write(tmp_path / "late.csv", "id,name\n004,Student 04\n"))
    assert [row[0] for row in every_row(copy)["students"]] == [1, 2, 4]


def test_work_that_arrives_during_a_backup_is_taken_and_is_wholly_outside_it(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    before, write_table = every_row(course), backing_up._write_table

    def interrupted(archive, name, lines):
        if name == "students":
            course.submit(RIGHT, student="002")
        return write_table(archive, name, lines)

    monkeypatch.setattr(backing_up, "_write_table", interrupted)
    course.run("backup", tmp_path / "backup.zip")
    assert course.standing("002")[0] == 5
    assert every_row(restored(course, tmp_path / "backup.zip")) == before


def test_a_failed_backup_keeps_the_last_and_only_a_backup_is_replaced(course, backup, monkeypatch):
    for name in ("secret", "course.toml"):
        assert "is not a backup" in course.run("backup", course.folder / name, status=1).stderr
    course.run("backup", backup)
    last = files_of(backup.parent)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in course.run("backup", backup, status=1).stderr
    assert "is full" in run("restore", backup, backup.parent / "copy", status=1).stderr
    assert files_of(backup.parent) == last


def test_a_dataset_outside_the_course_is_named_as_not_saved(course, tmp_path):
    course.write_set(DATASET.replace("../data", "../.."), "trees")
    assert "../../tennis.csv is not saved" in course.run("backup", tmp_path / "b.zip").stderr


@pytest.mark.parametrize("line", ['database = "{}"', "  'database'='''\n{}''' # live\r"])
def test_a_restore_never_points_at_the_old_database(course, backup, monkeypatch, line):
    live = f"sqlite:///{backup.parent / 'live.db'}"
    settings = f'title = "Kept"\n{line.format(live)}\n'.encode()
    edited(backup, lambda _, members: members.update({"files/course.toml": settings}))
    monkeypatch.setenv("TREEGRADE_DATABASE", live)
    assert "Unset it" in run("restore", backup, backup.parent / "copy").stderr
    assert (backup.parent / "copy" / "course.toml").read_bytes() == b'title = "Kept"\n'
    assert not (backup.parent / "live.db").exists()


def test_a_restore_takes_only_an_empty_folder(course, backup):
    assert "not an empty folder" in run("restore", backup, course.folder, status=1).stderr
    (backup.parent / "new" / "copy").mkdir(parents=True)
    assert restored(course, backup).grades() == course.grades()


def with_file(name):
    def edit(manifest, members):
        manifest["files"].append(name)
        members[f"files/{name}"] = b"x"

    return edit


FAULTS = {
    "newer format": (lambda m, _: m.update(format=2, files=None), "newer version"),
    "newer tables": (lambda m, _: m["database"].update(revision="9999"), "newer version"),
    "no manifest": (lambda _, members: members.update({"treegrade.json": b"[]"}), "damaged"),
    "no secret": (lambda m, _: m["files"].remove("secret"), "no secret"),
    "no table": (lambda m, _: m["database"]["tables"].pop("marks"), "marks is missing"),
    "no member": (lambda _, members: members.pop("tables/marks.jsonl"), "damaged"),
    "lost rows": (with_rows("marks", lambda rows: b""), "lost or gained rows"),
    "orphans": (with_rows("students", lambda rows: rows.replace(b"[1,", b"[9,")), "contradict"),
    "wrong type": (with_rows("marks", lambda rows: rows.replace(b"1.0", b'"x"')), "cannot be read"),
    "nesting": (with_rows("marks", lambda rows: b"[" * 100_000), "cannot be read"),
    "bomb": (with_rows("marks", lambda rows: b" " * 20_000_000), "times its size"),
    **{
        name: (with_file(name), "no course has a file")
        for name in ("../escaped", "sets/../../escaped", "/escaped", ".git/config", "course.db-wal")
    },
}


def test_a_damaged_hostile_or_newer_backup_is_refused_and_leaves_nothing(backup, tmp_path):
    whole = backup.read_bytes()
    before = set(tmp_path.rglob("*"))
    for fault, (edit, says) in FAULTS.items():
        edited(write(backup, whole), edit)
        assert says in run("restore", backup, tmp_path / "new" / "copy", status=1).stderr, fault
        assert set(tmp_path.rglob("*")) == before, fault


def test_a_flipped_or_lost_byte_is_refused_or_does_no_harm(course, backup, tmp_path):
    whole, rng, rows = backup.read_bytes(), random.Random(0), every_row(course)
    for _ in range(25):
        at = rng.randrange(len(whole))
        middle = rng.choice([b"", bytes([whole[at] ^ 1 << rng.randrange(8)])])
        write(backup, whole[:at] + middle + whole[at + 1 :])
        result = CliRunner().invoke(treegrade, ["restore", str(backup), str(tmp_path / "copy")])
        if result.exit_code:
            assert str(backup) in result.stderr
            assert not (tmp_path / "copy").exists()
        else:
            assert every_row(replace(course, folder=tmp_path / "copy")) == rows
            shutil.rmtree(tmp_path / "copy")


LATER_MIGRATION = """
from alembic import op

revision, down_revision = "9000", "{last}"

def upgrade():
    op.execute("ALTER TABLE students ADD COLUMN nickname TEXT")
    op.execute("UPDATE students SET nickname = 'No. ' || id")
"""


def test_a_later_version_opens_a_backup_through_its_migrations(course, backup, monkeypatch):
    later = shutil.copytree(revisions.MIGRATIONS, backup.parent / "migrations")
    write(
        later / "versions" / "9000_later.py", LATER_MIGRATION.format(last=revisions.revisions()[-1])
    )
    monkeypatch.setattr(revisions, "MIGRATIONS", later)
    with restored(course, backup).connection() as connection:
        assert connection.scalar(text("SELECT min(nickname) FROM students")) == "No. 001"
