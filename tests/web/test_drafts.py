"""Unsent work on the site, first with no JavaScript and then in Chromium.

Most tests share one server, and each takes a student of its own.
"""

import json
from itertools import count

import pytest
from playwright.sync_api import expect

from grader.web.limits import DRAFT_BYTES
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, SmallCourse, make_course
from tests.tree_problems import TENNIS
from tests.web.browsing import WIDTH, check, press
from tests.web.sites import fields, serving

Q1, C1, PICK, CUT, TREE = (f"/sets/hw1/items/{id}" for id in ("q1", "c1", "pick", "cut", "tree"))
OTHERS = f"""
[[item]]
id = "pick"
kind = "review"
question = "pure-node"
closed_form = "definition"

[[item]]
id = "cut"
kind = "threshold"
data = {{ values = [90, 96, 100, 110], labels = ["a", "a", "b", "b"] }}

[[item]]
id = "tree"
kind = "tree"
data.table = {{ columns = {json.dumps(TENNIS["columns"])}, rows = {json.dumps(TENNIS["rows"])} }}
"""
WRONG = ENTROPY.replace("log2", "log")
NOTEBOOK = json.dumps(
    {
        "nbformat": 4,
        "cells": [
            {"cell_type": "code", "source": text} for text in ("%pip list", *ENTROPY.split("\n\n"))
        ],
    }
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    hw1 = "attempts = 3\n" + GAIN + CODE + OTHERS
    course = make_course(tmp_path_factory.mktemp("drafts"), hw1, students=24)
    course.write_set(CODE, "hw2")
    with serving(course, "--jobs", 1) as site:
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def who(numbers=count(2)):  # noqa: B008
    """A student who has done nothing yet. Student 001 is kept for looking on."""
    return f"{next(numbers):03}"


def form_of(page):
    """What a browser would post from a page's answer form, if nobody touched it."""
    form = page.html.select_one("form.answer")
    inputs = form.select("input:not([type=file], [type=radio], [type=checkbox])")
    texts = {area["name"]: area.text.removeprefix("\n") for area in form.select("textarea")}
    return {field["name"]: field["value"] for field in inputs} | texts


def autosave(student, path, form):
    return student.post(f"{path}/draft", form, method="PUT")


def offers(page):
    return [offer.text for offer in page.html.select(".offer")]


def test_checked_code_outlives_other_checks_a_restart_and_a_backup_but_not_its_student(tmp_path):
    course = make_course(tmp_path, CODE)
    course.write_set(CODE, "hw2")
    with serving(course, "--jobs", 1) as site:
        student = site.student()
        student.post(C1, form_of(student.get(C1)) | {"check": ""}, {"mine.py": ENTROPY})
        student.post("/sets/hw2/items/c1", {"code": WRONG, "check": ""})
        assert form_of(student.get(C1))["code"] == ENTROPY
    course.run("backup", tmp_path / "backup.zip")
    course.run("restore", tmp_path / "backup.zip", tmp_path / "restored")
    course = SmallCourse(tmp_path / "restored", course.scratch, course.students)
    with serving(course, "--jobs", 1) as site:
        student = site.student()
        assert form_of(student.get("/sets/hw2/items/c1"))["code"] == WRONG
        assert "what you uploaded: mine.py" in student.get(C1).text
    assert (course.count("drafts"), course.count("draft_files")) == (2, 1)
    course.run("roster", "remove", "001", "--erase")
    assert (course.count("drafts"), course.count("draft_files")) == (0, 0)


def test_a_failed_send_is_kept_in_another_language_and_on_another_device(site, who):
    student = site.student(who)
    typed = fields(RIGHT) | {"part-gain": "0,0,4"}
    assert student.post(Q1, form_of(student.get(Q1)) | typed).status == 422
    for page in student.get(f"{Q1}?lang=pt-BR"), site.student(who).get(Q1):
        assert typed.items() <= form_of(page).items()
    assert form_of(site.student().get(Q1))["part-gain"] == ""


def test_an_uploaded_notebook_sent_again_untouched_spends_one_attempt(site, who):
    student = site.student(who)
    page = student.post(C1, form_of(student.get(C1)), {"hw1.ipynb": NOTEBOOK})
    assert "no attempt was spent" in student.post(C1, form_of(page)).text
    student.settle()
    assert site.course.standing(who) == (1, 1, False)


def test_the_files_that_were_checked_are_sent_until_the_student_types_again(site, who):
    student = site.student(who)
    page = student.post(C1, form_of(student.get(C1)) | {"code": WRONG})
    files = {"main.py": ENTROPY, "notes.py": "UNUSED = 1\n"}
    page = student.post(C1, form_of(page) | {"check": ""}, files)
    assert "what you uploaded: main.py, notes.py" in page.text
    page = student.post(C1, form_of(page))
    student.settle()
    assert site.course.standing(who) == (1, 2, False)
    assert "UNUSED" in student.get("/sets/hw1/attempts/2").text

    student.post(C1, form_of(page) | {"code": "def entropy(counts):\n    return 7\n"})
    sent = student.get("/sets/hw1/attempts/3").text
    assert ("return 7" in sent, "UNUSED" in sent) == (True, False)


def test_typing_that_an_upload_replaces_can_be_put_back_or_discarded(site, who):
    student = site.student(who)
    form = form_of(student.get(C1)) | {"code": WRONG, "check": ""}
    page = student.post(C1, form, {"a.py": ENTROPY})
    key = page.html.select_one("[name=restore]")["value"]
    page = student.post(C1, form_of(page) | {"restore": key})
    assert form_of(page)["code"] == WRONG
    assert "a.py" in offers(page)[0]
    key = page.html.select_one("[name=discard]")["value"]
    assert offers(student.post(C1, form_of(page) | {"discard": key})) == []
    assert site.course.standing(who)[1] == 0


@pytest.mark.parametrize("by_api", [False, True])
def test_an_old_draft_neither_hides_a_newer_answer_nor_is_sent_over_it(site, who, by_api):
    phone, laptop = site.student(who), site.student(who)
    old = form_of(phone.get(Q1)) | fields(UNWEIGHTED)
    assert autosave(phone, Q1, old).json["stale"] is False
    if by_api:
        laptop.api("/api/sets/hw1/attempts", {"answers.txt": RIGHT})
    else:
        laptop.post(Q1, form_of(laptop.get(Q1)) | fields(RIGHT))
    assert autosave(phone, Q1, old).json["stale"] is True
    refused = phone.post(Q1, old)
    assert refused.status == 409
    for page in refused, phone.get(Q1):
        assert form_of(page)["part-gain"] == "0,048"
        assert ["0,035" in offer for offer in offers(page)] == [True]
    assert site.course.standing(who) == (5, 1, False)


def test_a_tab_may_save_again_and_again_but_not_over_another_tabs_draft(site, who):
    student = site.student(who)
    first, second = form_of(student.get(Q1)), form_of(student.get(Q1))
    saves = [(first, "1"), (first, "12"), (second, "7"), (second, "78"), (first, "123")]
    replies = [autosave(student, Q1, form | {"part-gain": text}).json for form, text in saves]
    assert [reply["stale"] for reply in replies] == [False, False, True, True, False]
    page = student.get(Q1)
    assert form_of(page)["part-gain"] == "123"
    assert ["78" in offer for offer in offers(page)] == [True]


def test_a_draft_that_is_malformed_or_too_long_is_refused_and_the_last_one_stays(site, who):
    student, markup = site.student(who), '</textarea>"><marquee>\0'
    form = form_of(student.get(C1))
    autosave(student, C1, form | {"code": markup})
    assert autosave(student, C1, form | {"code": "x" * DRAFT_BYTES}).status == 413
    assert autosave(student, C1, form | {"code": "x", "revision": "new"}).status == 400
    page = student.get(C1)
    assert form_of(page)["code"] == markup
    assert not page.html.select("marquee")


def opened(site, visit, who, path, **options):
    page = visit(site.link(who), **options)
    page.goto(site.address + path)
    return page


def fill(page, sheet):
    for name, text in fields(sheet).items():
        page.locator(f"[name={name}]").fill(text)


def test_typing_follows_a_student_to_another_device_and_leaves_a_shared_browser(site, visit, who):
    lab = opened(site, visit, who, C1)
    lab.locator("#code").fill(WRONG)
    expect(lab.get_by_text("Draft saved")).to_be_visible()
    assert lab.evaluate("localStorage.length") == 0
    lab.locator("#code").fill(ENTROPY)
    press(lab, "Sign out")
    assert lab.evaluate("localStorage.length") == 0
    assert form_of(site.student(who).get(C1))["code"] == ENTROPY
    lab.goto(site.link())
    lab.goto(site.address + C1)
    assert "log2" not in lab.locator("#code").input_value()


def test_a_tab_left_open_saves_nothing_as_the_next_student(site, visit, who):
    left = opened(site, visit, who, Q1)
    left.context.new_page().goto(site.link())
    left.locator("[name=part-gain]").fill("0,5")
    expect(left.get_by_text("You were signed out")).to_be_visible()
    assert form_of(site.student().get(Q1))["part-gain"] == ""
    left.goto(site.link(who))
    left.goto(site.address + Q1)
    expect(left.locator("[name=part-gain]")).to_have_value("0,5")


def test_send_while_offline_stays_on_the_page_and_the_draft_is_saved_later(site, visit, who):
    page = opened(site, visit, who, Q1)
    page.context.set_offline(True)
    fill(page, RIGHT)
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("We cannot reach the site")).to_be_in_viewport()
    page.context.set_offline(False)
    expect(page.get_by_text("Draft saved")).to_be_visible()
    press(page, "Send")
    assert site.course.standing(who) == (5, 1, False)
    assert page.evaluate("localStorage.length") == 0


def test_what_was_typed_offline_is_offered_beside_a_newer_answer(site, visit, who):
    page = opened(site, visit, who, Q1)
    phone = page.context
    phone.set_offline(True)
    fill(page, UNWEIGHTED)
    page.close()
    site.student(who).post(Q1, fields(RIGHT))
    phone.set_offline(False)
    page = phone.new_page()
    page.goto(site.address + Q1)
    expect(page.locator(".offer")).to_contain_text("0,035")
    expect(page.locator("[name=part-gain]")).to_have_value("0,048")
    check(page)
    press(page, "Put it in the form")
    expect(page.locator("[name=part-gain]")).to_have_value("0,035")
    assert site.course.standing(who) == (5, 1, False)


@pytest.mark.parametrize("scripts", [True, False])
def test_enter_sends_nothing_and_blanks_are_sent_only_when_asked(site, visit, who, scripts):
    page = opened(site, visit, who, PICK, java_script_enabled=scripts)
    page.get_by_role("radio").first.check()
    page.get_by_role("radio").first.press("Enter")
    page.goto(site.address + Q1)
    page.locator("[name=part-parent]").fill("0,940")
    page.keyboard.press("Enter")
    press(page, "Send")
    expect(page.get_by_role("alert").get_by_role("listitem")).to_have_count(4)
    assert site.course.standing(who)[1] == 0
    press(page, "Send with blanks")
    assert site.course.standing(who) == (1, 1, False)


def test_the_fields_take_every_spelling_that_the_marker_reads(site, visit, who):
    page = opened(site, visit, who, CUT)
    numbers, echoes = page.locator(".numeric input"), page.locator(".numeric .echo")
    numbers.first.fill("área <= 98")
    for text, read in ("G = 0,281", "0.281"), ("60%", "0.60"), ("G = 1", "1"):
        numbers.last.fill(text)
        expect(echoes).to_have_text(["Read as 98", f"Read as {read}"])
    press(page, "Send")
    assert site.course.standing(who) == (1, 1, False)


def test_every_node_of_a_wide_marked_tree_is_in_view_on_a_phone(site, visit, who):
    rules = {
        f"outlook = {sky} & temperature = {heat} & wind = {wind} -> {play}"
        for sky, heat, _humidity, wind, play in TENNIS["rows"]
    }
    site.student(who).post(TREE, {"part-tree": "\n".join(rules)})
    page = opened(site, visit, who, TREE)
    nodes = page.locator(".feedback .plot").locator("rect:visible, span:visible")
    boxes = [node.bounding_box() for node in nodes.all()]
    assert len(boxes) == 1 + 3 + 8 + len(rules)
    assert all(0 <= box["x"] <= WIDTH - box["width"] for box in boxes)
    expect(page.locator(".outline .wrong")).to_contain_text("✗")
