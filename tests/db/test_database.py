import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text
from sqlalchemy.exc import IntegrityError

from db import models
from db.database import Database, StorageError
from tests import courses
from tests.courses import RIGHT, make_course

OPEN = "import sys; from db.database import Database; Database(sys.argv[1])"


@pytest.fixture
def url(database, tmp_path):
    """An empty database of each kind."""
    return courses.new_database() or f"sqlite:///{tmp_path}/a.db"


def test_the_migration_builds_exactly_what_the_models_describe(url):
    with Database(url) as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), models.metadata) == []


def test_a_current_database_opens_without_alembic(url):
    Database(url).close()
    check = f"{OPEN}; assert 'alembic' not in sys.modules"
    subprocess.run([sys.executable, "-c", check, url], check=True)


def test_several_processes_may_open_a_new_database_at_once(url):
    racers = [subprocess.Popen([sys.executable, "-c", OPEN, url]) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    with Database(url) as database, database.reading() as connection:
        assert len(connection.execute(models.instructor.select()).all()) == 1


def test_a_reader_keeps_its_view_and_holds_up_no_writer(url):
    students = select(func.count(models.students.c.pk))
    with Database(url) as database, Database(url, wait_seconds=1) as other:
        with database.reading() as reader:
            assert reader.scalar(students) == 0
            with other.writing() as writer:
                writer.execute(models.students.insert(), {"id": "001", "name": "Student 01"})
            assert reader.scalar(students) == 0
        with database.reading() as reader:
            assert reader.scalar(students) == 1


def test_a_newer_database_is_refused_with_its_revision_kept(url):
    with Database(url) as database:
        with database.writing() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(StorageError, match="newer version"):
            Database(url)
        with database.reading() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_a_missing_postgresql_database_is_named_without_its_password(postgres):
    url = postgres.new_database().replace("@/course", ":hidden@/absent")
    with pytest.raises(StorageError, match=r"absent.*does not exist") as caught:
        Database(url)
    assert "hidden" not in str(caught.value)


def test_the_environment_names_the_database_before_the_settings(postgres, tmp_path, monkeypatch):
    course = make_course(tmp_path)
    monkeypatch.setenv("TREEGRADE_DATABASE", postgres.new_database())
    assert course.json("roster", "list") == []
    monkeypatch.delenv("TREEGRADE_DATABASE")
    assert len(course.json("roster", "list")) == 3


def test_a_newer_sqlite_file_is_refused_untouched(tmp_path):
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


@pytest.mark.parametrize("password", ["a@hidden", "a@b/hidden", "a@b?hidden=c"])
def test_a_password_with_an_at_sign_is_never_shown(tmp_path, password):
    with pytest.raises(StorageError, match="%40") as caught:
        Database(f"postgresql://user:{password}@/x?host={tmp_path}")
    assert "hidden" not in str(caught.value)


def test_text_and_times_are_stored_portably(url):
    noon = datetime(2027, 3, 10, 12, tzinfo=timezone(timedelta(hours=-3)))
    row = {"set_id": "a", "author": "a\0b\ud800", "made_at": noon}
    with Database(url) as database, database.writing() as connection:
        connection.execute(models.releases.insert(), row)
        stored = connection.execute(select(models.releases)).one()
    assert (stored.author, stored.made_at, stored.made_at.tzinfo) == ("a\ufffdb?", noon, UTC)


@pytest.mark.usefixtures("database")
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
