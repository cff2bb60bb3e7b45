import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text
from sqlalchemy.exc import IntegrityError

from db import models
from db.database import Database, StorageError
from tests.courses import RIGHT, make_course

OPEN = "import sys, pathlib; from db.database import Database; Database(pathlib.Path(sys.argv[1]))"


def test_the_migration_builds_exactly_what_the_models_describe(tmp_path):
    with Database(tmp_path / "a.db") as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), models.metadata) == []
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"


def test_a_current_database_opens_without_alembic(tmp_path):
    Database(tmp_path / "a.db").close()
    check = f"{OPEN}; assert 'alembic' not in sys.modules"
    subprocess.run([sys.executable, "-c", check, tmp_path / "a.db"], check=True)


def test_several_processes_may_open_a_new_database_at_once(tmp_path):
    racers = [subprocess.Popen([sys.executable, "-c", OPEN, tmp_path / "a.db"]) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    with Database(tmp_path / "a.db") as database, database.reading() as connection:
        assert len(connection.execute(models.instructor.select()).all()) == 1


def test_a_newer_database_is_refused_untouched(tmp_path):
    path = tmp_path / "a.db"
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    before = path.read_bytes()
    with pytest.raises(StorageError, match="newer version"):
        Database(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "a.db").write_bytes(b"id,name\n" * 200)
    with pytest.raises(StorageError, match=r"a\.db is damaged"):
        Database(tmp_path / "a.db")


@pytest.mark.parametrize("url", ["course.db", "mysql://user:hidden@host/x", "sqlite://"])
def test_only_urls_of_the_two_databases_are_taken(url):
    with pytest.raises(StorageError, match="must be a URL") as caught:
        Database(url)
    assert "hidden" not in str(caught.value)


def test_text_and_times_are_stored_portably(tmp_path):
    noon = datetime(2027, 3, 10, 12, tzinfo=timezone(timedelta(hours=-3)))
    row = {"set_id": "a", "author": "a\0b\ud800", "made_at": noon}
    with Database(tmp_path / "a.db") as database, database.writing() as connection:
        connection.execute(models.releases.insert(), row)
        stored = connection.execute(select(models.releases)).one()
    assert (stored.author, stored.made_at, stored.made_at.tzinfo) == ("a\ufffdb?", noon, UTC)


def test_the_record_cannot_be_rewritten_but_a_student_can_be_erased(tmp_path):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    course.submit(RIGHT, student="002")
    tables = ("problems", "attempts", "files", "answers", "marks")
    changes = [f"UPDATE {table} SET pk = pk" for table in (*tables, "items")]
    changes += [f"DELETE FROM {table}" for table in (*tables, "items", "papers")]
    for change in changes:
        with pytest.raises(IntegrityError, match="append-only"), course.connection() as connection:
            connection.execute(text(change))
    with course.connection() as connection:
        connection.execute(text("DELETE FROM students WHERE id = '001'"))
    assert [course.count(table) for table in tables] == [1] * 5
    assert course.standing("002") == (5, 1, False)
