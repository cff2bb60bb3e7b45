"""A set's `feedback` keeps marks from its students, by every route."""

import re
from datetime import timedelta

from grader.clock import now
from tests.commands import run
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.web.sites import fields

PAGES = "", "/hw1", "/hw1/items/q1", "/hw1/items/c1", "/hw1/attempts/1", "/hw1/attempts/2"
API = "", "/hw1", "/hw1/result", "/hw1/result?answer=q1:1&answer=c1:1"


def everything(visitor):
    """All that a student is shown, but for names, digits, tokens and their own code."""
    pages = [visitor.get(f"/sets{path}").html.main for path in PAGES]
    for page in pages:
        for own in page.select("input, textarea, pre, .eyebrow"):
            own.decompose()
    replies = [visitor.api(f"/api/sets{path}").body.decode() for path in API]
    return [re.sub(r"\d", "", str(text)) for text in (*pages, *replies)]


def test_right_and_wrong_work_look_alike_until_marks_come_out(start):
    site = start('feedback = "due"\ndue = 2099-01-01\n' + GAIN + CODE)
    good, bad = site.student("001"), site.student("002")
    in_nats, worse = ENTROPY.replace("log2", "log"), UNWEIGHTED.replace("0,940", "0,5")
    for visitor, sheets, code in (
        (good, (UNWEIGHTED, RIGHT), ENTROPY),
        (bad, (UNWEIGHTED, worse), in_nats),
    ):
        for sheet in sheets:
            visitor.post("/sets/hw1/items/q1", fields(sheet))
        visitor.post("/sets/hw1/items/c1", {"code": code})
        visitor.post("/sets/hw1/items/c1", {"code": code, "check": ""})
        visitor.settle()
    site.course.run("override", "hw1", "--student", "002", "c1", "--points", 0.5, "--reason", "r")
    assert everything(good) == everything(bad)
    page = good.get("/sets/hw1").text
    assert "Your grade – / 6" in page
    assert "Marks come out after the deadline." in page
    assert "0,048" in good.get("/sets/hw1/attempts/2").text
    assert good.api("/api/sets").json[0]["points"] is None
    result = good.api("/api/sets/hw1/result").json["result"]
    assert [each["points"] for each in (result, *result["items"])] == [None] * 3
    sheet = write(site.course.scratch / "answers.txt", RIGHT)
    assert "Total: –/6" in run("submit", "hw1", sheet, "--link", site.link("003")).stdout
    assert site.course.standing() == (6, 3, False)

    late = f"due = {now().date() - timedelta(days=2)}\nlate = [{{ hours = 99, credit = 1 }}]\n"
    site.course.write_set(f'feedback = "due"\n{late}{GAIN}{CODE}')
    assert good.api("/api/sets").json[0]["points"] == 6
    site.course.write_set(f'feedback = "release"\n{late}{GAIN}{CODE}')
    assert good.api("/api/sets").json[0]["points"] is None
    site.course.run("release", "hw1")
    assert "Your grade 6 / 6" in good.get("/sets/hw1").text


def test_feedback_at_the_due_time_needs_one(tmp_path):
    course = make_course(tmp_path, 'feedback = "due"\n' + GAIN)
    assert "needs a due time. Add `due`" in course.run("grades", "hw1", status=1).stderr
