"""Named staff on the site: what an assistant sees and may do, and whose name a decision carries."""

import io
import zipfile

import pytest

from tests.courses import GAIN, make_course
from tests.web.sites import WRITTEN, Visitor, serving

SET = "/instructor/sets/hw1"
DUE = "due = 2099-01-01\n"
UNTIL = {"until": "2099-02-01T10:00", "reason": "ill"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Students 001 and 002 are in section A, and 003 and 004 in B. Each has sent some words."""
    course = make_course(tmp_path_factory.mktemp("staff"), DUE + GAIN + WRITTEN, students=4)
    course.write_set(DUE + GAIN, "hw2")
    course.write_set("minutes = 20\n" + GAIN, "timed")
    course.write_set("teams = true\n" + GAIN, "lab")
    with serving(course, "--jobs", 1) as site:
        site.sections(A=["001", "002"], B=["003", "004"])
        course.grade({f"{id}/a.txt": f"[w]\nanswer = Words of {id}\n" for id in course.students})
        yield site


def cards(page):
    """By its text, the form that gives an answer on the marking page full marks."""
    found = {}
    for card in page.html.select("[data-answer]"):
        form = {field["name"]: field["value"] for field in card.select("[type=hidden]")}
        found[card.blockquote.text] = form | {f"percent-{form['group']}": "100"}
    return found


def test_an_assistant_is_shown_nobody_of_another_section(site):
    assistant = site.staff("Assistant B", "b")
    for path in "", "?q=Student", "/report", "/extensions", "/review?again=1":
        body = assistant.get(SET + path).body.decode()
        assert "Student 003" in body or "Words of 003" in body, path
        assert not any(each in body for each in ("Student 001", "Words of 001")), path
    assert "Nobody matches" in assistant.get(f"{SET}?q=001").text
    assert assistant.get(f"{SET}?section=A").status == 404
    export = assistant.post(f"{SET}/exports", {"format": "csv", "set": "hw1"}).body
    assert (b"003" in export, b"001" in export) == (True, False)

    ready = assistant.finished(assistant.post(f"{SET}/feedback"))
    address = ready.html.select_one("a.button")["href"]
    files = zipfile.ZipFile(io.BytesIO(assistant.get(address).body))
    assert files.namelist() == ["003.html", "004.html"]
    assert site.staff("Assistant A", "A").get(address).status == 404
    site.staff_link("Assistant B", "A")
    assert assistant.get(address).status == assistant.get(f"{SET}/students/3").status == 404


def test_an_assistant_is_offered_only_what_they_may_use(site):
    assistant = site.staff("Assistant B", "B")
    for path in "/instructor", SET, f"{SET}/students/3", f"{SET}/downloads":
        page = assistant.get(path).html
        for link in page.select("main a[href^='/']"):
            assert assistant.get(link["href"]).status == 200, link
        actions = {form["action"].rpartition("/")[2] for form in page.select("main [action]")}
        assert actions <= {"extension#refused", "feedback"}, path


def test_an_assistant_marks_their_own_sections_under_their_name(site):
    assistant, everyone = site.staff("Assistant B", "B"), site.staff("Assistant C")
    forms = cards(everyone.get(f"{SET}/review?again=1"))
    assert len(forms) == 4
    assert "Answers marked: 1." in assistant.post(f"{SET}/marks", forms["Words of 003"]).text
    refused = assistant.post(f"{SET}/marks", forms["Words of 001"])
    assert (refused.status, "Words of 001" in refused.text) == (422, False)
    assert [site.course.standing(id)[2] for id in ("001", "003")] == [True, False]
    assert "Assistant B · 100%" in everyone.get(f"{SET}/students/3").text


def test_a_picked_section_stays_picked_across_a_sets_pages(site):
    instructor = site.instructor()
    whole = instructor.get(SET)
    assert "001 · A" in whole.text
    book = instructor.get(whole.html.select(".picker a")[2]["href"])
    assert ("Student 003" in book.text, "Student 001" in book.text) == (True, False)
    assert book.html.select_one("[role=search] [name=section]")["value"] == "B"
    assert book.html.select(".picker a")[0]["href"] == f"{SET}?sort=id"
    tabs = {tab.text: tab["href"] for tab in book.html.select(".tabs a")}
    for address in tabs.values():
        assert "001" not in instructor.get(address).text, address
    export = instructor.post(tabs["Exports"], {"format": "csv"}).body
    assert (b"003" in export, b"001" in export) == (True, False)


def test_a_proposal_changes_nothing_until_it_is_accepted(site):
    course, assistant = site.course, site.staff("Assistant B", "B")
    lecturer = site.staff("Lecturer 1", role="instructor")
    for _ in range(2):
        assistant.post(f"{SET}/extensions", UNTIL | {"student": ["3", "4"]})
    assert assistant.post(f"{SET}/students/3/extension", {"withdraw": ""}).status == 403
    early = assistant.post(f"{SET}/extensions", {"student": "3", "until": "2098-01-01T10:00"})
    assert "Give a later time" in early.text
    assert (course.count("proposals"), course.count("extensions")) == (2, 0)
    assert "await a reply: 2" in lecturer.get("/instructor").text
    assert "await a reply" not in site.staff("Assistant A", "A").get("/instructor").text

    page = lecturer.post(f"{SET}/proposals", {"proposal": "1", "accept": ""})
    assert "Extended to Sun 1 Feb 2099, 10:00" in page.text
    record = lecturer.get(f"{SET}/students/3").text
    assert "Lecturer 1 · Private reason: Proposed by Assistant B. ill" in record
    again = lecturer.post(f"{SET}/proposals", {"proposal": ["2", "1"], "accept": ""})
    assert "Lecturer 1 has already accepted" in again.text

    lecturer.post(f"{SET}/students/4/extension", {"until": "2099-03-01T10:00"})
    assert "Decline it" in course.run("proposals", "hw1", "--accept", 2, status=1).stderr
    assert "no proposal 2" in course.run("proposals", "hw2", "--accept", 2, status=1).stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TREEGRADE_AUTHOR", "Lecturer 2")
        listed = course.json("proposals", "hw1", "--decline", 2)
    assert [(row["state"], row["decided_by"]) for row in listed] == [
        ("accepted", "Lecturer 1"),
        ("declined", "Lecturer 2"),
    ]
    assert "Declined by Lecturer 2" in assistant.get(f"{SET}/extensions").text
    assert course.count("extensions") == 2


def test_extra_minutes_are_proposed_too(site):
    assistant, path = site.staff("Assistant B", "B"), "/instructor/sets/timed"
    assert "Student 001" not in assistant.get(f"{path}/live").text
    for minutes in "10", "5":
        page = assistant.post(f"{path}/live", {"student": "3", "minutes": minutes})
    assert ("is proposed" in page.text, "+5" in page.text) == (True, False)
    listed = site.instructor().get(f"{path}/extensions").html.select("[name=proposal]")
    form = {"proposal": [box["value"] for box in listed], "accept": ""}
    assert "extra minutes: 10" in site.instructor().post(f"{path}/proposals", form).text
    assert "+10 min" in assistant.get(f"{path}/live").text


def test_a_team_mate_of_another_section_is_not_named(site):
    table = {("table", "teams.csv"): "id,team\n001,Oak\n003,Oak\n"}
    site.instructor().post("/instructor/sets/lab/teams", files=table)
    assistant = site.staff("Assistant B", "B")
    for path in "teams", "students/3":
        text = assistant.get(f"/instructor/sets/lab/{path}").text
        assert ("student of another section" in text, "001" in text) == (True, False), path


def test_several_students_are_extended_and_withdrawn_at_once(site):
    instructor, path = site.instructor(), "/instructor/sets/hw2/extensions"
    page = instructor.post(path, UNTIL | {"student": ["1", "3"]})
    assert page.text.count("Extended to") == 2
    refused = instructor.post(path, {"student": ["1", "2"], "withdraw": ""})
    assert "no extension to withdraw for 002" in refused.text
    assert [box["value"] for box in refused.html.select("[name=student][checked]")] == ["1", "2"]
    assert "Extended to" not in instructor.post(path, {"student": ["1", "3"], "withdraw": ""}).text
    assert "at least one student" in instructor.post(path, UNTIL).text


def test_revoking_ends_one_members_sessions_and_link(site):
    course, link = site.course, site.staff_link("Assistant D")
    assistant, other, instructor = Visitor(site.address, link), site.staff("E"), site.instructor()
    course.run("staff", "revoke", "assistant.d@example.edu")
    assert assistant.get(SET).status == site.nobody().get(link).status == 401
    assert other.get(SET).status == instructor.get(SET).status == 200
    listed = course.json("staff", "links", "--base-url", site.address)
    assert "Assistant D" not in [row["name"] for row in listed]

    assert site.staff("Assistant D").get(SET).status == 200
    assert assistant.get(SET).status == site.nobody().get(link).status == 401
    course.run("staff", "links", "E", "--base-url", site.address, "--reissue")
    assert other.get(SET).status == 401


def test_a_course_can_let_assistants_extend_and_override(tmp_path):
    course = make_course(tmp_path, DUE + GAIN)
    course.configure('assistants_may = ["extend", "override"]')
    with serving(course, "--jobs", 1) as site:
        site.sections(A=["001"], B=["002"])
        assistant, form = site.staff("Assistant A", "A"), UNTIL | {"points": "1"}
        for path in "extension", "items/q1/override":
            assert assistant.post(f"{SET}/students/2/{path}", form).status == 404
            record = assistant.post(f"{SET}/students/1/{path}", form)
        assert assistant.post(f"{SET}/release").status == 403
    assert record.text.count("Assistant A · Private reason: ill") == 2


def test_bad_details_of_staff_are_refused(site):
    def add(name, email, *more):
        args = "staff", "add", name, "--email", email, "--role", "assistant", *more
        return site.course.run(*args, status=1).stderr

    site.staff_link("Assistant A", "A")
    assert "The sections are: A, B." in add("New", "new@example.edu", "--section", "C")
    assert "is not an email" in add("New", "new")
    assert "Give a name" in add(" ", "new@example.edu")
    assert "already on the staff" in add("assistant a", "new@example.edu")
    assert "Nobody on the staff" in site.course.run("staff", "revoke", "New", status=1).stderr
    assert {
        "name": "Assistant A",
        "email": "assistant.a@example.edu",
        "role": "assistant",
        "sections": ["A"],
        "revoked": False,
    } in site.course.json("staff", "list")
