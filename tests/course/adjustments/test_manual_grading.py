import os
import subprocess
import termios
import time
from contextlib import contextmanager

import pytest

from exercises.refusal import Refusal
from grader.course.adjustments import claims
from grader.course.adjustments.manual_grading import grading_queues, mark_written
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import load_set
from tests.course.adjustments.courses import WRITTEN, written
from tests.courses import GAIN, RIGHT, make_course

ANSWERS = {
    "001": "All of one class.",
    "002": "It has a leaf",
    "003": "all of  ONE class",
    "004": "Examples are all of one class",
    "005": "[red]Bananas[/red]",
}


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, WRITTEN + GAIN, students=5)
    course.run("generate", "hw1", "--out", tmp_path / "handouts")
    course.grade({f"{id}/answers.txt": written(text) for id, text in ANSWERS.items()})
    return course


def points(course):
    return {id: row["points"] for id, row in course.grades().items() if not row["provisional"]}


def test_identical_answers_are_grouped_and_similar_ones_adjacent(course):
    queue = course.json("review", "hw1")
    assert [(each["text"], each["answers"]) for each in queue[:2]] == [
        (ANSWERS["001"], 2),
        (ANSWERS["004"], 1),
    ]
    assert len(queue) == 4


def test_one_key_marks_a_group_and_a_later_session_goes_on_from_there(course):
    shown = course.run("review", "hw1", input="4\ns\n").stdout
    assert "Model answer:" in shown
    assert "•" in shown
    assert "Student" not in shown
    assert shown.endswith("Marked 2 answers; 3 left: review again to go on.\n")
    assert points(course) == {"001": 2, "003": 2}
    assert ANSWERS["005"] in course.run("review", "hw1", input="1\n1\n1\n").stdout
    assert points(course) == {"001": 2, "002": 0.5, "003": 2, "004": 0.5, "005": 0.5}
    assert "No written answer awaits" in course.run("review", "hw1").stdout


def test_going_back_changes_a_mark_even_from_the_end(course):
    course.run("review", "hw1", input="b\n0\nb\n3\n0\n0\n0\nb\n0\nb\nb\nb\n2\nq\n")
    assert points(course) == {"001": 1.5, "002": 0, "003": 1.5, "004": 1, "005": 0}
    assert course.count("marks") == 5 + 8


def test_a_comment_reaches_its_students_and_can_be_used_again_later(course, tmp_path):
    course.run("review", "hw1", input="c\nDiga por quê.\n3\nq\n".encode("cp1252"))
    assert "1. Diga por quê." in course.run("review", "hw1", input="c\n1\n2\n2\n2\n").stdout
    course.run("feedback", "hw1", "--out", tmp_path / "out")
    pages = {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir()}
    assert sum("Diga por quê." in page for page in pages.values()) == 3
    assert "Diga por quê." in pages["003"]


def test_again_brings_back_what_was_marked(course):
    course.run("review", "hw1", input="0\n0\n0\n0\n")
    assert "Marked 0%" in course.run("review", "hw1", "--again", input="4\n").stdout
    assert sum(points(course).values()) == 4


def test_a_piped_line_that_is_no_key_stops_before_marks_go_astray(course):
    assert (
        "“4.5” is not one of" in course.run("review", "hw1", input="4\n4.5\n0\n", status=1).stderr
    )
    assert points(course) == {"001": 2, "003": 2}


def test_answers_come_by_question_and_only_those_that_can_count(tmp_path):
    second = WRITTEN.replace("w1", "w2").replace("pure-node", "why-greedy")
    course = make_course(tmp_path, f'keep = "last"\n{WRITTEN}{second}')
    course.run("generate", "hw1", "--out", tmp_path / "handouts")
    course.submit(written("a draft") + written("same", "w2"))
    course.submit(written("same"))
    course.submit(written("decided"), student="002")
    course.run("override", "hw1", "w1", "--student", "002", "--points", 1, "--reason", "x")
    queue = [(each["item"], each["text"]) for each in course.json("review", "hw1")]
    assert queue == [("w1", "same"), ("w2", "same")]
    assert len(course.json("review", "hw1", "--item", "w2")) == 1


def test_a_caller_names_the_author_and_cannot_mark_what_is_not_written(course):
    course.submit(RIGHT)
    with Course(course.folder) as opened:
        hw1 = load_set(opened, "hw1")
        assert mark_written(opened, hw1, "gain", range(100), 0) == 0
        assert mark_written(opened, hw1, "answer", range(100), 1, author="Assistant") == 5
        assert grading_queues(opened, hw1, enrolled(opened)) == []
        with pytest.raises(Refusal):
            mark_written(opened, hw1, "answer", [1], float("nan"))
    assert "Assistant: 100%" in course.run("attempts", "hw1", "--student", "001").stdout


@contextmanager
def at_a_terminal(course):
    """Runs `review`, and gives a function that waits for some text and then presses a key."""
    keyboard, terminal = os.openpty()

    def press(sight, key):
        screen = b""
        while sight and not screen.endswith(b"> "):
            screen += os.read(keyboard, 4096)
        assert sight in screen.decode()
        while key and termios.tcgetattr(keyboard)[3] & termios.ICANON:
            time.sleep(0.01)
        os.write(keyboard, key.encode())

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(course.command("review", "hw1"), **streams) as process:
        os.close(terminal)
        try:
            yield press
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(keyboard)


def test_at_a_terminal_a_key_needs_no_enter_and_markers_share_the_answers(course):
    with at_a_terminal(course) as first:
        first("1 of 4", "4")
        first(ANSWERS["004"], "")
        with at_a_terminal(course) as second:
            second(ANSWERS["002"], "2")
            second("Bananas", "s")
            second("Left to other markers: 1 answer.", "q")
        course.run("review", "hw1", input="c\nTheirs\n0\nq\n")
        first("", "3")
        first("gave 0%, with “Theirs”", "3")
        first("Bananas", "q")
    assert points(course) == {"001": 2, "002": 1, "003": 2, "004": 1.5}


def test_a_piped_mark_that_comes_second_is_refused_and_the_next_still_lands(course):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(course.command("review", "hw1"), text=True, **pipes) as process:
        next(line for line in process.stdout if "1 of 4" in line)
        course.run("review", "hw1", input="4\nq\n")
        shown, errors = process.communicate("0\n2\n")
    assert (process.returncode, points(course)) == (1, {"001": 2, "003": 2, "004": 1})
    assert "someone else has marked this meanwhile, and gave 100%" in errors
    assert "Marked 1 answer; 2 left" in shown


def test_a_claim_lapses_and_a_reload_keeps_the_same_answers(course, monkeypatch):
    with Course(course.folder) as opened:
        (queue,) = grading_queues(opened, load_set(opened, "hw1"), enrolled(opened))
        entries = [(queue, group) for group in queue.groups]

        def places(marker):
            return claims.claim(opened, marker, entries, size=3).places

        assert [places(marker) for marker in "abca"] == [[0, 1, 2], [3], [], [0, 1, 2]]
        later = claims.now() + claims.HELD_FOR
        monkeypatch.setattr(claims, "now", lambda: later)
        assert places("c") == [0, 1, 2]
