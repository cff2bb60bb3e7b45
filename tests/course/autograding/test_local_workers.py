import json
import multiprocessing
import os
import subprocess
from collections import Counter

import pytest

from grader.course.autograding.local_workers import LocalWorkers
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, make_course, wait_for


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


@pytest.mark.parametrize("spare", [0, 1])
def test_workers_keep_to_a_core_each_only_if_they_fill_the_machine(spare):
    cores, before = os.sched_getaffinity(0), set(multiprocessing.active_children())
    with LocalWorkers(len(cores) + spare, warm=True) as workers:
        pids = {child.pid for child in set(multiprocessing.active_children()) - before}
        started = set()
        wait_for(lambda: started.add(workers.submit(os.getpid).result()) or started == pids)
        found = sorted(sorted(os.sched_getaffinity(pid)) for pid in pids)
    assert found == ([sorted(cores)] * len(pids) if spare else [[core] for core in sorted(cores)])
