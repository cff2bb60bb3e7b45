import shutil
from dataclasses import replace

import pytest
from sqlalchemy import create_engine, inspect, make_url, text

from grader.course.config import read_config
from tests.commands import run
from tests.course.adjustments.courses import (
    TRUE_SHARE,
    WRITTEN,
    course_with_a_wrong_key,
    edited,
    every_row,
    mend_kind,
    practise,
    with_rows,
    written,
)
from tests.courses import write


@pytest.fixture
def course(tmp_path):
    course = course_with_a_wrong_key(tmp_path, WRITTEN)
    course.submit(written("Só uma classe").encode("utf-16"))
    practise(course, "002", "0,5")
    course.run("roster", "remove", "003")
    return course


def moved(course, name, *args):
    backup = course.scratch / f"{name}.zip"
    course.run("backup", backup)
    run("restore", backup, course.scratch / name, *args)
    return replace(course, folder=course.scratch / name)


def test_a_course_moves_to_postgresql_is_put_right_there_and_moves_back(course, postgres):
    there = moved(course, "there", "--database", postgres.new_database())
    assert not (there.folder / "course.db").exists()
    assert every_row(there) == every_row(course)

    there.run("roster", "import", write(course.scratch / "late.csv", "id,name\n004,Student 04\n"))
    there.submit(TRUE_SHARE, student="004")
    practise(there, "004", "1")
    mend_kind(there)
    there.run("regrade", "hw1", "--apply")
    there.run("review", "hw1", input="2\n")
    there.run("override", "hw1", "w1", "--student", "004", "--points", 2, "--reason", "Oral")
    there.run("roster", "remove", "002", "--erase")
    assert len(there.json("attempts", "hw1", "--student", "001")["decisions"]) == 1

    back = moved(there, "back")
    assert read_config(back.folder).database is None
    assert (back.folder / "course.db").exists()
    assert every_row(back) == every_row(there)
    assert [row[0] for row in every_row(back)["students"]] == [1, 4]
    assert {id: row["points"] for id, row in back.grades().items()} == {"001": 3, "004": 4}


def test_a_failed_restore_leaves_postgresql_as_it_was(course, postgres, tmp_path):
    url, backup = postgres.new_database(), tmp_path / "backup.zip"
    course.run("backup", backup)
    engine = create_engine(
        make_url(url).set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT"
    )
    for change in (lambda rows: b"", lambda rows: rows.replace(b"[1,", b"[99999999999,")):
        bad = edited(shutil.copy(backup, tmp_path / "bad.zip"), with_rows("marks", change))
        run("restore", bad, tmp_path / "copy", "--database", url, status=1)
        assert inspect(engine).get_table_names() == []
    with engine.connect() as connection:
        connection.execute(text("CREATE TABLE precious (id integer)"))
    refused = run("restore", backup, tmp_path / "copy", "--database", url, status=1)
    assert "Name an empty one" in refused.stderr
    assert inspect(engine).get_table_names() == ["precious"]
    assert not (tmp_path / "copy").exists()
    engine.dispose()
