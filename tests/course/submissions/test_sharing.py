import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from grader.course.autograding.jobs import pending_attempts
from grader.course.course import Course
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, wait_for
from tests.web.sites import Visitor, serving

SAME = {"answers.txt": RIGHT, "solution.py": ENTROPY}
"""Sent to both servers and in the batch."""


@pytest.mark.usefixtures("database")
def test_two_servers_and_a_batch_lose_and_double_nothing(tmp_path):
    course = make_course(tmp_path, "attempts = 3\n" + GAIN + CODE, students=12)
    repeaters, triers = course.students[:8], course.students[8:]
    batch = course.batch(
        {f"{id}/{name}": SAME[name] for id in repeaters for name in SAME}
        | {f"{id}/solution.py": ENTROPY for id in triers}
    )
    with (
        serving(course, "--jobs", 1) as first,
        serving(course, "--jobs", 1) as second,
        Course(course.folder) as opened,
    ):
        links = course.json("roster", "links", "--base-url", first.address)
        tokens = {row["student"]: row["url"].rpartition("/")[2] for row in links}

        def send(site, id, files):
            visitor = Visitor(site.address)
            visitor.token = tokens[id]
            return visitor.api("/api/sets/hw1/attempts", files).status

        sites = (first, second)
        repeats = [(site, id, SAME) for id in repeaters for site in sites]
        tries = [
            (sites[k % 2], id, {"answers.txt": UNWEIGHTED.replace("0,035", f"0,{k}5")})
            for id in triers
            for k in range(2, 8)
        ]
        with (
            subprocess.Popen(course.command("grade", "hw1", batch, "--jobs", 1)) as grading,
            ThreadPoolExecutor(12) as pool,
        ):
            wait_for(lambda: time.sleep(0.02) or course.count("papers") or grading.poll())
            statuses = list(pool.map(lambda sent: send(*sent), repeats + tries))
        assert grading.returncode == 0
        wait_for(lambda: time.sleep(0.1) or not pending_attempts(opened))
        assert "Traceback" not in first.log.read_text()

    assert set(statuses[: len(repeats)]) <= {200, 202}
    for at in range(len(repeats), len(statuses), 6):
        assert sorted(status // 100 for status in statuses[at : at + 6]) == [2, 2, 2, 4, 4, 4]
    with course.connection() as connection:
        numbers = connection.execute(
            text(
                "SELECT students.id, attempts.number FROM attempts "
                "JOIN students ON students.pk = student_pk ORDER BY 1, 2"
            )
        )
        assert list(map(tuple, numbers)) == [(id, 1) for id in repeaters] + [
            (id, number) for id in triers for number in (1, 2, 3, 4)
        ]
    assert course.count("answers") == course.count("marks") == 8 * 2 + 4 * 4
    points = {id: row["points"] for id, row in course.grades().items()}
    assert points == dict.fromkeys(repeaters, 6) | dict.fromkeys(triers, 4)
