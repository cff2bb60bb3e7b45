"""A student's sets, with no JavaScript."""

import json
import os
import re
import signal
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from urllib3 import encode_multipart_formdata

from db import models as db
from grader.clock import now
from grader.course.autograding.fair_queue import FairQueue
from grader.sandbox.runner import PRETEND_NO_SANDBOX
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, wait_for, write
from tests.exercises.tasks.labs import ON_FRAMES
from tests.problems import LIBRARY
from tests.web.sites import WRITTEN, fields, serving

Q1, C1 = "/sets/hw1/items/q1", "/sets/hw1/items/c1"
LOOP = "def entropy(counts):\n    while True:\n        pass\n"


def test_a_mistake_is_named_in_the_courses_language_until_the_student_switches(start):
    site = start(lang="pt-BR")
    student = site.student()
    assert "não ponderou" in student.post(Q1, fields(UNWEIGHTED)).text
    assert site.course.standing() == (4, 1, False)
    student.get("/sets?lang=en")
    page = student.get("/sets/hw1/attempts/1")
    assert page.html.html["lang"] == "en"
    assert LIBRARY.mistakes["unweighted-mean"].explanation.en in page.text


def test_unreadable_empty_and_repeated_answers_spend_nothing_and_the_limit_holds(start):
    site = start("attempts = 2\n" + GAIN)
    student = site.student()
    refused = student.post(Q1, fields(RIGHT) | {"part-gain": "0,0,4"})
    assert refused.status == student.post(Q1).status == 422
    assert [field["value"] for field in refused.html.select("[aria-invalid]")] == ["0,0,4"]
    assert refused.html.find("input", {"name": "part-parent"})["value"] == "0,940"

    assert "1 attempt left" in student.post(Q1, fields(UNWEIGHTED)).text
    assert "no attempt was spent" in student.post(Q1, fields(UNWEIGHTED)).text
    assert not student.post(Q1, {"part-parent": "1"}).html.select("form.answer")
    assert "the limit is reached" in student.post(Q1, fields(RIGHT)).text
    assert site.course.standing() == (4, 2, False)


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_the_key_of_every_kind_earns_full_marks_through_its_form(start, lang):
    kinds = [kind for kind in LIBRARY.kinds if kind != "code"]
    site = start("".join(f'[[item]]\nid = "{k}"\nkind = "{k}"\n' for k in kinds), lang=lang)
    student = site.student()
    for problem in site.course.json("show", "hw1", "--student", "001", "--key"):
        path, form = f"/sets/hw1/items/{problem['item']}", {}
        for part in problem["parts"]:
            picks = part["type"] in ("choice", "order")
            form[f"part-{part['id']}"] = part["key"].split("; ") if picks else part["key"]
        offered = student.get(path).html.select("[name^='part-']")
        assert {field["name"] for field in offered} == set(form)
        assert "Text(" not in student.post(path, form).text
    assert site.course.standing()[0] == len(kinds)


@pytest.mark.parametrize("is_broken", [False, True])
def test_late_work_is_announced_and_an_extension_applies_at_once(start, is_broken):
    site = start(f"due = {now():%F}T00:00:00Z\nlate = [{{ hours = 48, credit = 0.8 }}]\n" + GAIN)
    student = site.student()
    assert "earns 80% of its points" in student.get(Q1).text
    assert "4 / 5" in student.post(Q1, fields(RIGHT)).text
    for path in Q1, "/sets/hw1", "/sets/hw1/attempts/1":
        assert re.search("Sent late.* earns 80% of its points", student.get(path).text)
    if is_broken:
        site.course.write_set("[[item]\n")
    site.instructor().post(
        "/instructor/sets/hw1/students/1/extension", {"until": "2099-01-01T10:00"}
    )
    assert "5 / 5" in student.get("/sets").text


def test_the_late_steps_are_shown_before_the_deadline_and_follow_an_extension(start):
    late = "late = [{ hours = 24, credit = 0.8 }, { hours = 72, credit = 0.5 }]\n"
    site = start(f"due = 2099-01-10\n{late}{GAIN}")
    site.course.run("extend", "hw1", "--student", "002", "--until", "2099-01-20")
    for id, first, second in ("001", 11, 13), ("002", 21, 23):
        student = site.student(id)
        for path in "/sets", "/sets/hw1":
            steps = student.get(path).html.select_one(".late-steps").text
            assert re.search(rf"80% until [^;]*{first}[^;]*; 50% until [^;]*{second}", steps)
    site.course.run("release", "hw1")
    assert not site.student().get("/sets/hw1").html.select(".late-steps")


def test_with_no_due_time_the_release_ends_a_set_for_students_and_not_for_the_instructor(start):
    site = start()
    student = site.student()
    student.post(Q1, fields(UNWEIGHTED))
    site.course.run("release", "hw1")
    assert "This set is over" in student.get(Q1).text
    assert "after the solutions were released" in student.post(Q1, fields(RIGHT)).text
    site.student("002").api("/api/sets/hw1/attempts", {"answers.txt": RIGHT})
    site.course.submit(RIGHT, student="003")
    assert [row["points"] for row in site.course.grades().values()] == [4, 0, 5]


def test_code_is_checked_for_free_and_then_sent_by_paste_or_upload(start):
    site = start("attempts = 2\n" + CODE)
    student, natural = site.student(), ENTROPY.replace("log2", "log")
    assert student.post(C1, {"code": student.get(C1).html.textarea.text}).status == 422
    refused = student.post(C1, {"code": natural}, {"lista.pdf": b"%PDF"})
    assert refused.html.select_one("[role=alert]").text == "Choose a .py file or a notebook."
    assert "math.log(" in refused.html.textarea.text
    student.post(C1, {"code": natural, "check": ""})
    student.settle()
    assert LIBRARY.mistakes["natural-log"].explanation.en in student.get(C1).text
    assert site.course.count("attempts") == 0

    student.post(C1, {"code": natural})
    student.post(C1, {"code": natural}, {"meu código.py": ENTROPY})
    student.settle()
    assert site.course.standing() == (1, 2, False)
    assert "log2" in student.get(C1).html.textarea.text
    assert "math.log(" in student.get("/sets/hw1/attempts/1").html.select("pre")[-1].text


def test_a_lab_shows_its_signature_and_its_notebook_can_be_downloaded_and_sent(start):
    site = start(CODE + 'call = "entropia(df, target)"')
    student = site.student()
    page = student.get(C1).html
    assert "def entropia(df, target):" in page.textarea.text
    assert page.select(".question table")
    notebook = json.loads(student.get(page.select_one("a[download]")["href"]).body)
    site.course.run("generate", "hw1", "--format", "notebook", "--out", site.course.scratch)
    assert notebook == json.loads((site.course.scratch / "001/hw1.ipynb").read_bytes())

    student.post(C1, {"code": "def entropia(df, alvo): return len(df)", "check": ""})
    student.settle()
    assert "df =" in student.get(C1).html.select_one("#check .listing").text
    notebook["cells"][3]["source"] = ON_FRAMES
    student.post(C1, {"code": ""}, {"hw1.ipynb": json.dumps(notebook)})
    student.settle()
    assert site.course.standing() == (1, 1, False)


def test_attempts_that_were_unmarked_when_the_server_died_are_marked_after_a_restart(tmp_path):
    course = make_course(tmp_path, CODE)
    course.configure("[limits]\ncpu_seconds = 100\nwall_seconds = 100")
    with serving(course, "--jobs", 1) as site:
        looping, student = site.student("002"), site.student()
        looping.post(C1, {"code": LOOP, "check": ""})
        assert student.post(C1, {"code": ENTROPY}).html.select("[data-waiting]")
        site.process.kill()
    assert course.standing() == (None, 1, True)
    with serving(course):
        wait_for(lambda: course.standing() == (1, 1, False))
    assert course.count("marks") == 1


def test_stopping_the_site_does_not_wait_for_endless_code_and_leaves_it_unmarked(tmp_path):
    course = make_course(tmp_path, CODE)
    course.configure("[limits]\ncpu_seconds = 100\nwall_seconds = 100")
    with serving(course, "--jobs", 2) as site:
        site.student("002").post(C1, {"code": LOOP, "check": ""})
        site.student().post(C1, {"code": LOOP})
        site.process.send_signal(signal.SIGTERM)
        assert site.process.wait(timeout=50) == 0
    assert (course.count("attempts"), course.count("marks")) == (1, 0)
    assert len(site.log.read_text().splitlines()) == 1  # how to list the links


def test_one_students_endless_loops_do_not_hold_up_a_classmate(tmp_path):
    course = make_course(tmp_path, CODE)
    course.configure("[limits]\ncpu_seconds = 100\nwall_seconds = 100")
    with serving(course, "--jobs", 2) as site:
        looping, student = site.student("002"), site.student()
        for number in range(4):
            looping.post(C1, {"code": LOOP.replace("pass", f"x = {number}")})
        student.post(C1, {"code": ENTROPY})
        student.settle()
        site.process.kill()
    assert (course.standing("001"), course.standing("002")) == ((1, 1, False), (None, 4, True))


def test_submissions_that_wait_their_turn_hold_up_no_page_and_count_from_their_arrival(start):
    site = start()
    student = site.student()
    student.get(Q1)
    body, kind = encode_multipart_formdata({"file": ("answers.txt", RIGHT)})
    headers = {"Authorization": f"Bearer {student.token}", "Content-Type": kind}
    with ExitStack() as stack:
        host = site.address.removeprefix("http://")
        waiting = [stack.enter_context(closing(HTTPConnection(host))) for _ in range(20)]
        with site.course.connection():  # keeps every writer waiting
            for connection in waiting:
                connection.request("POST", "/api/sets/hw1/attempts", body, headers)
            assert student.get(Q1).status == 200
            freed = now()
        assert {connection.getresponse().status for connection in waiting} == {200}
    with site.course.connection() as connection:
        (attempt,) = connection.execute(db.attempts.select())
    assert attempt.sent_at < freed < attempt.received_at


def test_owners_take_turns():
    turns, gate, done = FairQueue(1), threading.Event(), []
    turns.add("a", 0, gate.wait)
    for chore in ("a1", "a2", "b1", "b2", "c1"):
        turns.add(chore[0], chore, lambda chore=chore: done.append(chore))
    gate.set()
    wait_for(lambda: len(done) == 5)
    turns.close()
    assert done == ["b1", "c1", "a1", "b2", "a2"]


def test_with_no_sandbox_code_is_refused_and_numbers_are_still_marked(start, monkeypatch):
    monkeypatch.setitem(os.environ, PRETEND_NO_SANDBOX, "1")
    site = start(GAIN + CODE)
    student = site.student()
    refused = student.post(C1, {"code": ENTROPY})
    assert (refused.status, refused.html.textarea.text.strip()) == (422, ENTROPY.strip())
    assert student.api("/api/sets/hw1/attempts", {"code.txt": ENTROPY}).status == 422
    student.post(Q1, fields(RIGHT))
    assert site.course.standing() == (5, 1, False)


def test_a_broken_set_file_troubles_the_instructor_and_not_the_class(start):
    site = start()
    student = site.student()
    site.course.write_set("[[item]\n")
    assert student.post(Q1, fields(RIGHT)).status == 200
    assert "hw1.toml" in site.instructor().get("/instructor").text


def test_markup_in_names_answers_code_and_exceptions_stays_text(start):
    markup = "</textarea></pre>\"'><marquee onstart=x>{{7*7}}"
    site = start(f"title = '''{markup}'''\n" + GAIN + CODE + WRITTEN)
    quoted = markup.replace('"', '""')
    roster = write(site.course.scratch / "more.csv", f'id,name\n001,"{quoted}"\n')
    site.course.run("roster", "import", roster)
    student, instructor, staff = site.student(), site.instructor(), "/instructor/sets/hw1"
    code = f"def entropy(counts):\n    raise ValueError('''{markup}''')\n"
    student.post(C1, files={"<marquee>.py": code})
    student.settle()
    remarks = {"points": "1", "reason": markup, "comment": markup}
    pages = [
        student.post(Q1, {"part-gain": markup}),
        student.post("/sets/hw1/items/w", {"part-answer": markup}),
        instructor.post(f"{staff}/students/1/items/q1/override", remarks),
        instructor.post(f"{staff}/students/1/items/q1/override", remarks | {"points": markup}),
        *map(student.get, ["/sets", "/sets/hw1", Q1, C1, "/sets/hw1/attempts/1"]),
        *map(instructor.get, ["/instructor", staff, f"{staff}/report", f"{staff}/review"]),
    ]
    for page in pages:
        assert markup in page.text, page.url
        assert not page.html.select("marquee, [onstart]"), page.url
    assert any(markup in remark.text for remark in student.get(C1).html.select(".remark"))
    sent = instructor.get(f"{staff}/students/1/attempts/1/files/0")
    assert (sent.body, sent.headers["Content-Type"]) == (code.encode(), "application/octet-stream")
