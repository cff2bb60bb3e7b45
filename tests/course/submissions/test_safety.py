import os
import random
import resource
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from exercises.refusal import Refusal
from grader.course.autograding.executors import JobRunner, local_runner
from grader.course.autograding.jobs import load_jobs
from grader.course.course import Course
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import load_set
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import submit_one
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, make_course, wait_for

MIXED = GAIN + CODE + '[[item]]\nid = "q2"\nkind = "gini"\n'
"""A pinned item, one of code and one that is drawn for each student."""


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in listing.read_text(encoding="ascii").split():
                found += [child, *descendants(child)]
    return found


def running(pid):
    with suppress(OSError):
        return b") Z " not in Path(f"/proc/{pid}/stat").read_bytes()
    return False


def kill_when(course, batch, table, rows, delay=0.0):
    """Start a batch, and kill it once a table has some rows. Gives the processes that it had."""
    process = subprocess.Popen(
        course.command("grade", "hw1", batch, "--jobs", 2), stderr=subprocess.DEVNULL
    )
    with Course(course.folder) as opened:

        def reached():
            with opened.reading() as connection:
                count = connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()
            return count >= rows or process.poll() is not None

        wait_for(reached)
    time.sleep(delay)
    children = descendants(process.pid)
    process.kill()
    process.wait()
    return children


@pytest.mark.usefixtures("database")
def test_a_batch_killed_at_random_points_resumes_with_nothing_lost_or_doubled(tmp_path):
    course, rng = make_course(tmp_path, students=900), random.Random(5)
    batch = course.batch({f"{id}/answers.txt": RIGHT for id in course.students})
    for table, rows in [("papers", 1), ("attempts", 200), ("marks", 200)]:
        kill_when(course, batch, table, rows, rng.uniform(0, 0.04))
        assert course.count("attempts") == course.count("files") == course.count("answers")
    assert course.count("marks") < 900
    assert len(course.json("grade", "hw1", batch)["results"]) == 900
    assert {(row["points"], row["attempts"]) for row in course.grades().values()} == {(5, 1)}
    assert course.count("attempts") == course.count("marks") == 900


def test_workers_die_with_their_batch_and_the_next_run_marks_its_code(tmp_path):
    course = make_course(tmp_path, CODE, students=6)
    batch = course.batch({f"{id}.py": ENTROPY for id in course.students})
    children = kill_when(course, batch, "attempts", 1)
    assert len(children) >= 2
    wait_for(lambda: not any(map(running, children)), 20)
    results = course.json("grade", "hw1", batch, "--jobs", 1)["results"]
    assert ([result["points"] for result in results], course.count("attempts")) == ([1] * 6, 6)


def test_a_dead_worker_blames_nobody(tmp_path):
    small = make_course(tmp_path)
    small.submit(RIGHT)
    with Course(small.folder) as course, local_runner(1, code=False, confined=True) as runner:
        runner.submit(os._exit, 1)
        (marked,) = runner.collect(runner.start(load_jobs(course)))
    assert (marked.state, marked.credit) == ("settled", 1)


@pytest.mark.usefixtures("database")
def test_parallel_submissions_cannot_pass_the_limit(tmp_path):
    small, start = make_course(tmp_path, "attempts = 3\n" + GAIN), threading.Barrier(10, timeout=60)

    def send(number):
        with Course(small.folder) as course:  # a connection of its own, like another process
            sheet = {"answers.txt": f"[q1]\ngain = 0.{number}1".encode()}
            hw1, student = load_set(course, "hw1"), find_student(course, "001")
            start.wait()
            try:
                submit_one(course, hw1, Submission(student, "submit", sheet), JobRunner())
            except Refusal as refusal:
                return "limit is reached" in str(refusal)
            return None

    with ThreadPoolExecutor(10) as pool:
        refused = list(pool.map(send, range(10)))
    assert (refused.count(None), refused.count(True), small.count("attempts")) == (3, 7, 3)


@pytest.mark.usefixtures("database")
def test_a_locked_database_gives_a_clear_error_and_can_still_be_read(tmp_path):
    course = make_course(tmp_path)
    course.configure("lock_seconds = 0.1")
    with course.connection():
        assert "locked by another program" in course.submit(RIGHT, status=1)
        assert course.standing() == (None, 0, False)
    assert course.submit(RIGHT)["points"] == 5


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.usefixtures("database")
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(tmp_path):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    batch = course.batch({"002/answers.txt": RIGHT + f"# {'x' * 150_000}\n"})

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    command = course.command("grade", "hw1", batch)
    done = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert done.returncode == 1
    assert "disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert (course.standing(), course.standing("002")) == ((5, 1, False), (None, 0, False))
    course.run("grade", "hw1", batch)
    assert course.standing("002") == (5, 1, False)


@pytest.mark.parametrize("command", ["generate", "grade", "grades", "report"])
def test_no_command_makes_a_query_for_each_student(tmp_path, command):
    def queries(students):
        course, seen = make_course(tmp_path / str(students), MIXED, students=students), []
        work = {"answers.txt": RIGHT + "[q2]\ngini = 0.3\n", "solution.py": ENTROPY}
        batch = course.batch(
            {f"{id}/{name}": work[name] for id in course.students for name in work}
        )
        more = {"generate": ["--out", course.scratch / "out"], "grade": [batch]}
        if command != "generate":
            course.run("generate", "hw1", *more["generate"])
        if command not in more:
            course.run("grade", "hw1", batch)

        def note(connection, cursor, statement, *_):
            seen.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        course.run(command, "hw1", *more.get(command, []))
        event.remove(Engine, "before_cursor_execute", note)
        return len(seen)

    assert queries(2) == queries(12)
