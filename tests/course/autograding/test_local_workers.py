import json
import os
import subprocess
from collections import Counter

from tests.courses import CODE, ENTROPY, GAIN, RIGHT, make_course


def grade_counting_imports(course, batch):
    """The points that `grade` gives, and how many of its processes import each module."""
    done = subprocess.run(
        course.command("grade", "hw1", batch, "--jobs", 2, "--json"),
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    modules = Counter(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())
    return [result["points"] for result in json.loads(done.stdout)["results"]], modules


def test_grading_code_imports_only_what_each_process_needs(tmp_path):
    course = make_course(tmp_path, CODE, students=4)
    batch = course.batch({f"{id}.py": ENTROPY for id in course.students})
    points, modules = grade_counting_imports(course, batch)
    assert points == [1] * 4
    assert modules["grader.marking.typed"] == 3  # the command and both workers
    assert modules["sqlalchemy"] == modules["pydantic"] == 1
    assert not modules.keys() & {"alembic", "bs4", "flask", "jinja2", "rich"}


def test_a_small_class_of_typed_work_starts_no_worker(tmp_path):
    course = make_course(tmp_path, GAIN, students=4)
    batch = course.batch({f"{id}/answers.txt": RIGHT for id in course.students})
    points, modules = grade_counting_imports(course, batch)
    assert (points, modules["grader.marking.typed"]) == ([5] * 4, 1)
