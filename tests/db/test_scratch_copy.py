from pathlib import Path

import pytest

from db import models
from grader.course.course import Course
from tests.course.adjustments.courses import every_row
from tests.courses import RIGHT, make_course


def rows(course):
    with course.reading() as connection:
        return [connection.execute(t.select()).all() for t in models.metadata.sorted_tables]


@pytest.mark.usefixtures("database")
def test_a_scratch_copy_has_every_row_changes_nothing_and_is_deleted(tmp_path):
    small = make_course(tmp_path)
    with Course(small.folder) as course:  # while it is open, SQLite's new rows stay in the WAL
        small.submit(RIGHT)
        before = every_row(small)
        with course.scratch_copy() as scratch:
            assert (scratch.folder, rows(scratch)) == (course.folder, rows(course))
            with scratch.writing() as connection:
                connection.execute(models.students.delete())
            assert rows(scratch) != rows(course)
        assert not Path(scratch.database.name).parent.exists()
    assert every_row(small) == before
