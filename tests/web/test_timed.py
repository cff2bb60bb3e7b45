"""Timed sets: the start, saved answers, closing by itself, extra time, and the staff's view."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from db import models as db
from grader.clock import now
from grader.course.course import Course
from grader.course.people.roster import find_student
from grader.course.problem_sets import sittings
from grader.course.problem_sets.cache import ProblemSetCache
from grader.course.problem_sets.policy import policy_for
from tests.courses import CODE, ENTROPY, GAIN, PARENT_ONLY, RIGHT, make_course, wait_for, write
from tests.web.browsing import check, follow, press
from tests.web.sites import fields, serving

QUIZ = "minutes = 10\n" + GAIN
SECOND = GAIN.replace("q1", "q2")


def wait(course, seconds, student="001"):
    """Let time pass for one student, by moving their start back."""
    with course.connection() as connection:
        pk = connection.scalar(select(db.students.c.pk).filter_by(id=student))
        row = connection.execute(db.sittings.select().filter_by(student_pk=pk)).one()
        back = timedelta(seconds=seconds)
        times = {
            "started_at": row.started_at - back,
            "collected_at": row.collected_at and row.collected_at - back,
        }
        # A new row, since a running site does not expect a start to move.
        connection.execute(db.sittings.delete().filter_by(pk=row.pk))
        connection.execute(db.sittings.insert(), {"student_pk": pk, "set_id": "hw1", **times})


def save(visitor, form, item="q1"):
    return visitor.post(f"/sets/hw1/items/{item}/draft", form, method="PUT").status


def test_a_quiz_from_its_start_to_its_solutions(start):
    site = start(QUIZ + CODE)
    course, first, second = site.course, site.student("001"), site.student("002")
    for path in "", "/items/q1", "/items/c1", "/notebook", "/attempts/1":
        page = first.get(f"/sets/hw1{path}")
        assert "You can start only once" in page.text
        assert "entropy" not in page.text.lower()
    sheet = {"answers.txt": PARENT_ONLY}
    refused = first.api("/api/sets/hw1"), first.api("/api/sets/hw1/result")
    refused += first.api("/api/sets/hw1/attempts", sheet), first.post("/sets/hw1/items/q1")
    assert [reply.status for reply in refused] + [save(first, fields(RIGHT))] == [403] * 5
    assert course.count("problems") == 0

    started = first.api("/api/sets/hw1/start", {}).json
    assert first.api("/api/sets/hw1/start", {}).json["ends"] == started["ends"]
    assert first.api("/api/sets/hw1").status == 200
    assert "Time left" in second.post("/sets/hw1/start").text
    assert "still running: 2" in course.run("release", "hw1").stderr
    assert "Started 2 / 3 Answering 2 Finished 0" in (
        site.instructor().get("/instructor/sets/hw1/live").text
    )

    # With no JavaScript, a button saves. Finishing hands in at once, and for good.
    second.post("/sets/hw1/items/q1", fields(RIGHT) | {"save": ""})
    assert "Your grade 5 / 6" in second.post("/sets/hw1/finish").text
    assert (
        "chose to finish" in course.run("extend", "hw1", "--student", "002", "--minutes", 5).stdout
    )
    assert save(second, fields(PARENT_ONLY)) == 422
    assert "Worked solution" not in second.get("/sets/hw1/items/q1").text

    wait(course, 605)  # in the grace
    assert first.api("/api/sets/hw1/attempts", sheet).json["result"]["points"] == 1
    assert save(first, fields(RIGHT) | {"part-gain": "0,0,4"}) == 200
    assert save(first, {"code": ENTROPY}, "c1") == 200
    wait(course, 60)
    wait_for(lambda: course.count("marks") == 4)  # with no request from the student
    assert course.standing() == (5, 2, True)  # the unreadable part loses no other
    assert "time is over" in first.api("/api/sets/hw1/attempts", {"a.txt": RIGHT}).json["error"]
    assert "Worked solution" in second.get("/sets/hw1/items/q1").text
    assert site.student("003").api("/api/sets/hw1/start", {}).status == 422
    assert "Traceback" not in site.log.read_text()


def test_saved_answers_count_after_a_crash_with_no_server_running(tmp_path):
    course = make_course(tmp_path, QUIZ + CODE)
    with serving(course, "--jobs", 1) as site:
        for id in "001", "002":
            (visitor := site.student(id)).post("/sets/hw1/start")
            assert save(visitor, fields(RIGHT)) == save(visitor, {"code": ENTROPY}, "c1") == 200
        site.process.kill()
    assert course.standing() == (None, 0, False)
    wait(course, 700)
    assert course.standing() == course.standing() == (6, 1, False)
    assert course.standing("002") == (None, 0, False)

    wait(course, 700, "002")
    with serving(course, "--jobs", 1) as site:
        wait_for(lambda: course.count("marks") == 4)
        # Extra time opens a clock that had run out, and what is saved then is collected too.
        form = {"student": "1", "minutes": "5"}
        assert "runs until" in site.instructor().post("/instructor/sets/hw1/live", form).text
        assert save(site.student(), fields(PARENT_ONLY)) == 200
        wait(course, 700)
        wait_for(lambda: course.count("marks") == 5)
    assert [course.standing(id) for id in ("001", "002")] == [(6, 2, False), (6, 1, False)]


def test_the_due_time_caps_a_clock_and_extra_time_moves_both(tmp_path):
    due = (now() + timedelta(minutes=4)).replace(microsecond=0)
    small = make_course(tmp_path, f"due = {due.isoformat()}\n{QUIZ}")
    small.run("extend", "hw1", "--student", "002", "--minutes", 2.5)
    with Course(small.folder) as course:
        cache, students = ProblemSetCache(course), [find_student(course, x) for x in ("001", "002")]
        sittings.start(course, cache.sets().loaded["hw1"], students[0])
        before = cache.sets().loaded["hw1"]
        sittings.start(course, before, students[1])
        after = cache.sets().loaded["hw1"]
        assert after.items is before.items  # a start does not reload the set
        usual, longer = (policy_for(student, after) for student in students)
        assert (usual.clock.ends, longer.clock.ends) == (due, due + timedelta(seconds=150))
        assert usual.release == due + timedelta(seconds=180)
        small.run("extend", "hw1", "--student", "002", "--withdraw")
        assert policy_for(students[1], cache.sets().loaded["hw1"]).clock.ends == due


def test_a_section_has_its_own_minutes(tmp_path):
    course = make_course(tmp_path, "minutes = 10\n[section.B]\nminutes = 15\n" + GAIN)
    course.run("roster", "import", course.scratch / "roster.csv", "--section", "B")
    assert "has 20 min" in course.run("extend", "hw1", "--student", "001", "--minutes", 5).stdout


@pytest.mark.parametrize(
    "other", ["minutes = 60", "minutes = 1", "due = 2020-01-01", "opens = 2098-01-01"]
)
def test_a_change_of_section_leaves_a_started_clock_as_it_is(tmp_path, other):
    top = f"due = 2099-01-01\nminutes = 10\n[section.A]\n[section.B]\n{other}\n"
    small = make_course(tmp_path, top + GAIN)
    roster = small.scratch / "roster.csv"
    small.run("roster", "import", roster, "--section", "A")
    with Course(small.folder) as course:
        cache = ProblemSetCache(course)

        def policy():
            return policy_for(find_student(course, "001"), cache.sets().loaded["hw1"])

        sittings.start(course, cache.sets().loaded["hw1"], find_student(course, "001"))
        clock = policy().clock
        small.run("roster", "import", roster, "--section", "B")
        assert (policy().clock, policy().minutes, policy().is_on_site) == (clock, 10, True)
        small.submit(RIGHT)
        assert small.standing() == (5, 1, False)


def test_a_clock_follows_a_section_that_is_renamed(tmp_path):
    top = "due = 2020-01-01\nminutes = 10\n[section.{}]\ndue = 2099-01-01\n"
    small = make_course(tmp_path, top.format("B") + GAIN)
    small.run("roster", "import", small.scratch / "roster.csv", "--section", "B")
    with Course(small.folder) as course:
        cache = ProblemSetCache(course)
        sittings.start(course, cache.sets().loaded["hw1"], find_student(course, "001"))
        small.run("roster", "import", small.scratch / "roster.csv", "--section", "Night")
        small.write_set(top.format("Night") + GAIN)
        assert policy_for(find_student(course, "001"), cache.sets().loaded["hw1"]).is_running


@pytest.mark.parametrize(
    ("top", "minutes", "message"),
    [
        ("minutes = 0", 1, "minutes"),
        ('minutes = 5\ndelivery = "paper"', 1, "only the site can keep time"),
        ("minutes = 5\nteams = true", 1, "sits a timed set alone"),
        ("", 1, "has no `minutes`"),
        ("minutes = 5", -1, "Give from 0 to"),
        ("minutes = 5", "nan", "Give from 0 to"),
    ],
)
def test_bad_minutes_are_refused(tmp_path, top, minutes, message):
    course = make_course(tmp_path, f"{top}\n{GAIN}")
    refused = course.run("extend", "hw1", "--student", "001", "--minutes", minutes, status=1)
    assert message in refused.stderr
    assert course.count("extra_time") == 0


def test_a_quiz_on_a_phone_that_loses_its_network(start, visit):
    site = start('title = "Quiz 1"\n' + QUIZ + SECOND + CODE)
    page, staff = visit(site.link()), visit(site.instructor_link)
    staff.goto(f"{site.address}/instructor/sets/hw1/live")
    follow(page, "Quiz 1")
    press(page, "Start")
    check(page)
    page.goto(f"{page.url}?lang=pt-BR")  # where a fraction is written with a comma
    assert re.fullmatch(r"\d+:\d\d", page.get_by_role("timer").inner_text())
    page.goto(page.url.replace("pt-BR", "en"))
    with page.expect_navigation():  # a chosen file is saved at once
        page.set_input_files("#file", write(site.course.scratch / "mine.py", ENTROPY))
    follow(page, "Back to the set")
    expect(staff.locator("#counts")).to_contain_text("Answering 1")

    page.context.set_offline(True)
    for field in page.locator("[name='part-parent']").all():
        field.fill("0,940")
    expect(page.locator("[data-note='unsaved']")).to_be_visible()
    page.get_by_text("Finish before the time is up").click()
    page.get_by_role("button", name="Finish and hand in").click()
    expect(page.locator("[data-state='offline']").last).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("[data-note='saved']")).to_be_visible()
    assert (site.course.count("drafts"), site.course.count("attempts")) == (3, 0)

    def ask_the_clock():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    staff.get_by_label("Student").first.select_option("1")
    staff.get_by_label("Extra minutes").fill("30")
    press(staff, "Give extra time")
    ask_the_clock()
    expect(page.get_by_role("timer")).to_contain_text("39:")
    wait(site.course, 2500)
    ask_the_clock()
    expect(page.locator(".score")).to_contain_text("3 / 11")
    expect(staff.locator("#counts")).to_contain_text("Finished 1")
