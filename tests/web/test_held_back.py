"""Practice and the quiz show no key of a student's own unreleased problem, and swap no question."""

from urllib.parse import urljoin

import pytest

from exercises.tasks.catalogue import CATALOGUE, TASKS
from grader.course.practice.topics import pose, quiz_topics, topics
from tests.courses import GAIN, make_course
from tests.problems import LIBRARY
from tests.web.sites import serving
from tests.web.test_study import key

DRAWN = '[[item]]\nid = "r"\nkind = "review"\n[[item]]\nid = "c"\nkind = "code"\n'
EVERY_TOPIC = {topic.id for topic in topics(LIBRARY)}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(make_course(tmp_path_factory.mktemp("held"), students=8), "--jobs", 1) as site:
        yield site


@pytest.fixture
def site(served):
    """With no sets. Each test names its own, since a set's history outlasts its file."""
    for path in (served.course.folder / "sets").glob("*.toml"):
        path.unlink()
    return served


def asking(question):
    return f'[[item]]\nid = "r"\nkind = "review"\nquestion = "{question}"\n'


def missing(student):
    """The topics that the student's Practice page has no link to."""
    links = student.get("/practice").html.select(".rows a[href]")
    return EVERY_TOPIC - {link["href"].partition("within=")[2] for link in links}


def issued(site, name, id="001"):
    data = (problem["data"] for problem in site.course.json("show", name, "--student", id))
    return {f"code/{d['task']}" if "task" in d else f"review/{d['question']}" for d in data}


def onward(reply):
    return urljoin(reply.url, reply.html.select_one(".actions a")["href"])


def test_every_topic_can_be_chosen_and_every_code_task_is_one(site):
    student = site.student()
    assert missing(student) == set()
    for topic in "tree", *(f"code/{task}" for task in CATALOGUE):
        page = student.get(f"/practice/next?within={topic}")
        assert f"/practice/{topic}/" in page.url
        assert page.html.select("form.answer")


@pytest.mark.parametrize("task", sorted(CATALOGUE.keys() - TASKS.keys()))
def test_a_task_that_check_does_not_know_is_marked_in_practice(site, task):
    student, path = site.student(), f"/practice/code/{task}/1"
    [part] = pose(LIBRARY, f"code/{task}", 1).problem.parts
    for code, verdict in (f"def {task}(*given): return 0, 0", "wrong"), (part.answer.en, "correct"):
        student.post(path, {"code": code})
        student.settle()
        assert student.get(path).html.select(f".mark.{verdict}")


def test_what_a_student_draws_is_held_back_before_and_after_it_is_issued(site):
    site.course.write_set("opens = 2099-01-01\n" + DRAWN, "drawn")
    students = {id: site.student(id) for id in site.course.students}
    frozen = site.course.count("items")
    before = {id: missing(student) for id, student in students.items()}
    assert site.course.count("items") == frozen
    for id, student in students.items():
        assert before[id] == issued(site, "drawn", id) == missing(student)

    student, (task, question) = students["001"], sorted(before["001"])
    name = question.removeprefix("review/")
    for path in f"/practice/{task}/1", f"/practice/{question}/1", f"/quiz/1/1?ask={name}":
        for reply in student.get(path), student.post(path, {"solution": ""}):
            assert (reply.status, reply.html.select(".question")) == (403, []), path
    assert student.get(f"/practice/next?within={question}").status == 403
    assert name not in student.get("/quiz").url

    site.course.run("release", "drawn")
    assert missing(student) == set()


def test_an_extension_holds_a_released_set_back_from_that_student_alone(site):
    site.course.write_set("due = 2020-01-01\n" + DRAWN, "past")
    extended, classmate = site.student(), site.student("002")
    assert missing(extended) == set()
    site.course.run("extend", "past", "--student", "001", "--until", "2099-01-01")
    assert (missing(extended), missing(classmate)) == (issued(site, "past"), set())


def test_unclaimed_papers_are_held_back_until_the_student_has_answered(site):
    site.course.write_set('[[item]]\nid = "r"\nkind = "review"\n', "exam")
    student, own = site.student(), issued(site, "exam")
    out = site.course.scratch / "spares"
    site.course.run("generate", "exam", "--variants", 12, "--out", out)
    assert missing(student) > own
    site.course.submit(site.course.key_sheet(set="exam"), set="exam")
    assert missing(student) == own


def test_an_issued_question_stays_held_back_while_its_set_cannot_be_read(site):
    site.course.write_set(asking("pruning"), "broken")
    own = issued(site, "broken")
    site.course.write_set("due = ", "broken")
    assert missing(site.student()) == own


def test_a_quiz_keeps_its_questions_and_score_whatever_is_released_or_held_back(site):
    site.course.write_set(asking("pure-node"), "first")
    student, asked = site.student("002"), quiz_topics(LIBRARY, whole_bank=True)[1:6]
    page = student.get("/quiz")
    seed = int(page.url.split("/")[4])
    for place, topic in enumerate(asked[:4]):
        if place == 3:  # between seeing a question and answering it
            site.course.run("release", "first")
        page = student.get(onward(student.post(page.url, key(topic, seed + place))))
    assert "4 / 5" in student.get(onward(page)).text
    assert "4 / 5" in student.get(f"/quiz/{seed}").text

    site.course.write_set(GAIN + asking(asked[4].removeprefix("review/")), "second")
    closed = student.get(page.url)
    assert closed.status == 403
    score = student.get(onward(closed)).text
    assert "4 / 4" in score
    assert "Not counted" in score


@pytest.mark.parametrize("ask", ["nothing", "pure-node,", ",".join(["pure-node"] * 6)])
def test_a_quiz_of_unknown_questions_is_not_found(site, ask):
    assert site.student().get(f"/quiz/1/1?ask={ask}").status == 404
