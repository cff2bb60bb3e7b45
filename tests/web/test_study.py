"""The quiz and practice, in a course's site and with no course."""

import pytest

from grader.course.practice.topics import pose, quiz_topics
from tests.commands import COMMAND, run
from tests.courses import ENTROPY
from tests.problems import LIBRARY
from tests.web.sites import Visitor, running


@pytest.fixture
def learner(tmp_path):
    """At `practice --web`."""
    with running([*COMMAND, "practice", "--web"], tmp_path / "log", 1) as (_process, address):
        yield Visitor(address, f"{address}/quiz")


def key(topic, seed):
    parts = pose(LIBRARY, topic, seed).problem.parts
    return {f"part-{part.id}": part.answer.en.split("; ") for part in parts}


def test_a_wrong_answer_gets_a_hint_and_a_second_one_the_solution(learner):
    path = "/practice/entropy/1"
    assert not learner.get(path).html.select(".hint[open]")
    first = learner.post(path, {"part-entropy": "7"}).html
    assert first.select(".hint[open]")
    assert not first.select(".solution")
    assert learner.post(path, {"part-entropy": "8"}).html.select(".solution")
    assert "0 of 1" in learner.get("/practice").text


def test_progress_is_by_section_and_is_shared_with_the_terminal(learner):
    for seed in range(3):
        learner.post(f"/practice/gini/{seed}", key("gini", seed))
    assert "§3.11 Gini impurity Mastered" in learner.get("/practice").text
    assert "3/3" in run("practice", "--progress").stdout
    assert "/practice/gini/" in learner.get("/practice/next?within=gini").url


def test_a_quiz_takes_one_answer_to_each_question_and_is_scored(learner):
    for place, topic in enumerate(quiz_topics(LIBRARY)):
        path = f"/quiz/7/{place + 1}"
        if place == 0:
            learner.post(path, {"solution": ""})
        assert "Model answer" in learner.post(path, key(topic, 7 + place)).text
    assert "4 / 5" in learner.get("/quiz/7").text


def test_code_is_practised_too(learner):
    learner.post("/practice/code/entropy/1", {"code": ENTROPY})
    learner.settle()
    assert learner.get("/practice/code/entropy/1").html.select(".mark.correct")


def test_a_lone_learners_site_answers_only_to_this_machines_names(learner):
    assert learner.get("/practice", {"Host": "other.example"}).status == 400
    assert learner.get("/instructor").status == 404


def test_practice_in_a_course_is_each_students_own_and_never_a_grade(start):
    site = start()
    site.student().post("/practice/gini/1", key("gini", 1))
    assert "1 of 1" in site.student().get("/practice").text
    assert "1 of 1" not in site.student("002").get("/practice").text
    assert site.course.standing() == (None, 0, False)


def test_a_page_and_its_frame_are_each_translated_from_their_own_catalogue(start):
    student = start(lang="pt-BR").student()
    text = student.get("/practice").text
    assert "Seu progresso" in text
    assert "Sair" in text
