"""Servers that are not set up as PostgreSQL is by default."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import func, select, text

from db import models
from db.database import Database, StorageError
from tests import courses
from tests.commands import run
from tests.course.adjustments.courses import every_row
from tests.courses import RIGHT, make_course, wait_for
from tests.postgres import pgbouncer

STUDENTS = select(func.count(models.students.c.pk))


@pytest.mark.parametrize("default", ["repeatable read", "serializable"])
def test_a_writer_that_waited_sees_what_the_one_before_it_stored(postgres, default):
    url = postgres.new_database()
    postgres.configure(url, f"default_transaction_isolation = '{default}'")

    def count(database):
        with database.writing() as connection:
            return connection.scalar(STUDENTS)

    with Database(url) as first, Database(url) as second, ThreadPoolExecutor(1) as pool:
        with first.writing() as connection:
            counted = pool.submit(count, second)
            wait_for(lambda: connection.scalar(text("SELECT 1 FROM pg_locks WHERE NOT granted")))
            connection.execute(models.students.insert(), {"id": "001", "name": "Student 01"})
        assert counted.result() == 1


def test_a_read_only_server_is_read_and_backed_up(postgres, tmp_path, monkeypatch):
    url = postgres.new_database()
    monkeypatch.setattr(courses, "new_database", lambda: url)
    course = make_course(tmp_path)
    course.submit(RIGHT)
    postgres.configure(url, "default_transaction_read_only = on")
    assert course.standing() == (5, 1, False)
    assert "1 attempt" in course.run("backup", tmp_path / "backup.zip").stdout
    assert "set to be read-only" in course.submit(RIGHT, student="002", status=1)


def test_a_course_works_behind_pgbouncer_in_transaction_mode(postgres, tmp_path, monkeypatch):
    with pgbouncer(postgres) as pooled:
        url = pooled(postgres.new_database())
        monkeypatch.setattr(courses, "new_database", lambda: url)
        course = make_course(tmp_path, students=8)
        # psycopg prepares a statement at its sixth run, or at once if it is given many rows.
        course.grade({f"{id}/answers.txt": RIGHT for id in course.students})
        course.run("roster", "remove", "008", "--erase")
        assert [row["points"] for row in course.grades().values()] == [5] * 7

        with Database(url, wait_seconds=0.1) as one, Database(url, wait_seconds=0.1) as other:
            for database in (one, other) * 7:
                with database.reading() as connection:
                    assert connection.scalar(STUDENTS) == 7
            with one.writing(), pytest.raises(StorageError, match="locked"), other.writing():
                pass

        course.run("backup", saved := tmp_path / "backup.zip")
        run("restore", saved, tmp_path / "copy", "--database", pooled(postgres.new_database()))
        assert every_row(replace(course, folder=tmp_path / "copy")) == every_row(course)
