"""Choosing the next problem, recording tries and summing up progress."""

from collections import Counter

import pytest

from exercises.library import load_library
from grader.course.course import Course
from grader.course.people.roster import load_students
from grader.course.practice.scheduler import next_problem, progress
from grader.course.practice.store import Learner, lone_learner, record, tries
from grader.course.practice.topics import pose, topics
from grader.marking.typed import mark_typed
from tests.commands import run, run_json

LIBRARY = load_library()


@pytest.fixture
def learner(tmp_path):
    with lone_learner(tmp_path) as learner:
        yield learner


def answer(learner, topic, seed, mistake=None):
    exercise = pose(LIBRARY, topic, seed)
    parts = exercise.problem.parts
    typed = {part.id: part.answer.en for part in parts}
    if mistake:
        typed = {parts[-1].id: f"{parts[-1].wrong[mistake][0]:.3f}"}
    record(learner, exercise, typed, mark_typed(parts, typed))


def suggested(learner):
    found = (next_problem(learner, LIBRARY, seed).exercise.topic for seed in range(60))
    return Counter(topic.section for topic in found)


def section(learner, number):
    return next(one for one in progress(learner, LIBRARY) if one.section == number)


def test_a_seed_gives_the_same_problem_again(learner):
    exercise = next_problem(learner, LIBRARY, 7).exercise
    assert next_problem(learner, LIBRARY, 7).exercise == exercise
    assert pose(LIBRARY, exercise.topic.id, exercise.seed) == exercise


def test_every_kind_can_be_practised():
    assert {topic.kind for topic in topics(LIBRARY)} == set(LIBRARY.kinds)


def test_a_beginner_starts_early_in_the_chapter(learner):
    found = suggested(learner)
    assert found["3.3"] + found["3.4"] > 40


def test_a_miss_is_revisited_until_it_is_put_right(learner):
    answer(learner, "regression", 1, "sample-variance")
    assert suggested(learner)["3.18"] > 36
    answer(learner, "regression", 2)
    answer(learner, "review/regression-split", 2)
    assert suggested(learner)["3.18"] < 12


def test_a_mistake_leads_back_to_its_own_section(learner):
    answer(learner, "gain", 1, "natural-log")
    revisited = (next_problem(learner, LIBRARY, seed) for seed in range(60))
    assert {"gain", "entropy"} <= {s.exercise.topic.id for s in revisited if s.revisits}


def test_only_first_tries_count_and_three_in_a_row_master_a_section(learner):
    answer(learner, "entropy", 1, "log10")
    answer(learner, "entropy", 1)
    assert section(learner, "3.4").firsts == (False,)
    assert section(learner, "3.4").mistakes == ("log10",)
    for seed in (2, 3, 4):
        assert not section(learner, "3.4").mastered
        answer(learner, "entropy", seed)
    assert section(learner, "3.4").mastered
    assert section(learner, "3.4").mistakes == ()


def test_an_answer_sent_twice_and_an_unreadable_one_add_no_try(learner):
    answer(learner, "entropy", 1, "log10")
    answer(learner, "entropy", 1, "log10")
    exercise, typed = pose(LIBRARY, "entropy", 1), {"entropy": "abc"}
    record(learner, exercise, typed, mark_typed(exercise.problem.parts, typed))
    assert [one.mistakes for one in tries(learner, exercise)] == [["log10"]]


def test_a_course_keeps_each_students_practice_apart_and_out_of_the_grades(tmp_path):
    folder, roster = tmp_path / "course", tmp_path / "roster.csv"
    roster.write_text("id,name\n01,Student 01\n02,Student 02\n", encoding="utf-8")
    run("init", folder)
    run("--course", folder, "roster", "import", roster)
    (folder / "sets" / "one.toml").write_text('[[item]]\nid = "q"\nkind = "entropy"\n', "utf-8")
    before = run_json("--course", folder, "grades", "one")
    with Course(folder) as course:
        with course.reading() as connection:
            first, second = (Learner(course, student.pk) for student in load_students(connection))
        answer(first, "entropy", 1)
        assert (len(tries(first)), len(tries(second))) == (1, 0)
    assert run_json("--course", folder, "grades", "one") == before
