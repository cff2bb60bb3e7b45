"""A database is saved before it is migrated."""

import json
import shutil
import zipfile

import pytest
from pydantic import TypeAdapter

from db import revisions
from db.storage import Storage
from db.transfer import describe, fill, rows_of
from grader.course.maintenance.backup import MANIFEST, Manifest
from tests import courses
from tests.commands import ROOT
from tests.courses import SmallCourse, write

RELEASE = ROOT / "tests/released/0.1.0"
FAILING = """
from alembic import op

revision, down_revision = "9000", "{last}"

def upgrade():
    op.execute("DROP TABLE practice")
    op.execute("DROP TABLE absent")
"""


@pytest.fixture
def old(database, tmp_path):
    """A course in the first format, and the URL of its database."""
    course = SmallCourse(shutil.copytree(RELEASE / "course", tmp_path / "course"), tmp_path, [])
    if not (url := courses.new_database()):
        return course, course.folder / "course.db"
    (course.folder / "course.db").unlink()
    settings = course.folder / "course.toml"
    write(settings, f'database = "{url}"\n'.encode() + settings.read_bytes())
    with zipfile.ZipFile(RELEASE / "backup.zip") as archive, Storage(url) as storage:
        manifest = TypeAdapter(Manifest).validate_json(archive.read(MANIFEST))
        with storage.writing() as connection:
            fill(connection, manifest.database, lambda name: archive.open(f"tables/{name}.jsonl"))
    return course, url


def contents(url):
    with Storage(url) as storage, storage.reading() as connection:
        summary = describe(connection)
        return summary, {name: list(rows_of(connection, name)) for name in summary.tables}


def copies(course):
    return sorted(course.folder.glob("course.db.*"))


def test_one_private_copy_in_the_old_format_is_saved_and_announced(old):
    course, url = old
    before = contents(url)
    write(course.folder / "course.db.format-0001.part", "what a killed upgrade left")
    first = course.run("grades", "hw1", "--json")
    (copy,) = copies(course)
    assert f"was saved as {copy} before its upgrade" in first.stderr
    assert json.loads(first.stdout)[0]["points"] == 8.5
    assert copy.stat().st_mode & 0o777 == 0o600
    assert contents(copy) == before
    assert contents(url)[0].revision == revisions.revisions()[-1] != before[0].revision

    assert "was saved" not in course.run("grades", "hw1").stderr
    assert copies(course) == [copy]
    assert str(copy) in course.run("roster", "remove", "001", "--erase").stderr


def test_with_no_copy_there_is_no_upgrade(old):
    course, url = old
    before = contents(url)
    (course.folder / "course.db.format-0001.part").mkdir()
    assert course.standing()[0] == 8.5
    assert "no backup could be saved" in course.run("annul", "hw1", "q1", status=1).stderr
    assert contents(url) == before


def test_a_failed_upgrade_changes_nothing_and_piles_up_no_copies(old, tmp_path, monkeypatch):
    course, url = old
    before = contents(url)
    later = shutil.copytree(revisions.MIGRATIONS, tmp_path / "migrations")
    write(later / "versions" / "9000_later.py", FAILING.format(last=revisions.revisions()[-1]))
    monkeypatch.setattr(revisions, "MIGRATIONS", later)
    assert "absent" in course.run("grades", "hw1", status=1).stderr
    assert (contents(url), copies(course)) == (before, [])
