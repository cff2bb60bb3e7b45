"""The instructor's pages give what the commands give."""

import io

import openpyxl

from tests.courses import GAIN, RIGHT, UNWEIGHTED, write
from tests.web.sites import WRITTEN

SET = "/instructor/sets/hw1"


def cells(reply):
    return [
        [cell.get_text(" ") for cell in row.select("td")] for row in reply.html.select("tbody tr")
    ]


def test_the_gradebook_tells_missing_from_zero_and_is_paged_and_searched(start):
    site = start(students=101)
    site.course.submit(UNWEIGHTED)
    site.course.submit("[q1]\ngain = 0,7\n", student="002")
    instructor = site.instructor()
    assert cells(instructor.get(SET))[:3] == [["4", "4"], ["0", "0"], ["missing", "–"]]
    assert len(cells(instructor.get(f"{SET}?page=99"))) == 1
    assert cells(instructor.get(f"{SET}?q=S001@EXAMPLE")) == [["4", "4"]]


def test_an_override_keeps_its_reason_private_and_can_be_withdrawn(start):
    site = start()
    site.course.submit(UNWEIGHTED)
    instructor, path = site.instructor(), f"{SET}/students/1/items/q1/override"
    form = {"points": "4,5", "reason": "Seen on paper", "comment": "Well argued"}
    assert "Private reason: Seen on paper" in instructor.post(path, form).text
    told = site.student().get("/sets/hw1/items/q1").text
    assert ("Well argued" in told, "Seen on paper" in told) == (True, False)
    assert site.course.standing()[0] == 4.5
    instructor.post(path, form | {"withdraw": ""})
    assert site.course.standing()[0] == 4


def test_an_extension_lifts_a_penalty_and_the_due_time_withdraws_it(start):
    site = start("due = 2020-01-01\n" + GAIN)
    site.course.submit(RIGHT)
    instructor, path = site.instructor(), f"{SET}/students/1/extension"
    instructor.post(path, {"until": "2099-01-01T10:00"})
    assert site.course.standing()[0] == 5
    instructor.post(path, {"until": "2020-01-01T23:59"})
    assert site.course.standing()[0] == 0


def test_identical_written_answers_are_marked_together_and_the_rest_stay(start):
    site = start(WRITTEN)
    for student, text in zip(
        site.course.students, ["One class.", "one class", "No idea"], strict=True
    ):
        site.course.submit(f"[w]\nanswer =\n{text}\n", student=student)
    instructor = site.instructor()
    hidden = instructor.get(f"{SET}/review").html.select("main [type=hidden]")
    form = {field["name"]: field["value"] for field in hidden} | {"group": ["1", "2"]}
    after = instructor.post(f"{SET}/marks", form | {"percent-1": "75", "comment-1": "Say why"})
    assert [quote.text for quote in after.html.select("blockquote")] == ["No idea"]
    assert [row["points"] for row in site.course.grades().values()] == [0.75, 0.75, 0]
    assert [row[-1] for row in cells(instructor.get(SET))] == ["0.75", "0.75", "pending"]
    assert "Say why" in site.student("002").get("/sets/hw1/items/w").text
    assert len(instructor.get(f"{SET}/review?again=1").html.select("blockquote")) == 2


def test_exports_are_those_of_the_command(start):
    site = start()
    site.course.submit(UNWEIGHTED)
    instructor, path = site.instructor(), f"{SET}/exports"
    canvas = "Student,ID,SIS User ID,hw1 (7)\nPoints Possible,,,10.00\nStudent 001,9,001,\n"
    template = write(site.course.scratch / "canvas.csv", canvas)
    for form, files, options in [
        ({"format": "csv", "scale": "10"}, {}, ["--scale", 10]),
        ({"format": "moodle"}, {}, []),
        ({"format": "canvas"}, {("template", "canvas.csv"): canvas}, ["--template", template]),
    ]:
        printed = site.course.run("grades", "hw1", "--format", form["format"], *options)
        assert (
            instructor.post(path, form, files).body.decode("utf-8-sig")
            == printed.stdout_bytes.decode()
        )
    book = openpyxl.load_workbook(io.BytesIO(instructor.post(path, {"format": "xlsx"}).body))
    assert [cell.value for cell in book.active[2]][-3:] == [4, 5, "graded"]
    assert "002, 003" in instructor.post(path, {"format": "moodle", "preview": ""}).text


def test_a_refused_form_comes_back_as_it_was_typed_with_the_reason_in_english(start):
    instructor = start("due = 2099-01-01\n" + GAIN, lang="pt-BR").instructor()
    override = {"points": "4", "reason": "On <paper>", "comment": "Well argued"}
    for path, form, why in [
        ("students/1/items/q1/override", override | {"points": "6"}, "from 0 to 5"),
        ("students/1/items/q1/override", override | {"points": "four"}, "not a number"),
        ("students/1/items/q1/override", override | {"reason": " "}, "reason"),
        ("students/1/extension", {"until": "2098-01-01T10:00", "reason": "Ill"}, "later time"),
        ("exports", {"scale": "0"}, "above 0"),
    ]:
        reply = instructor.post(f"{SET}/{path}", form)
        (alert,) = reply.html.select("details[open] > [role=alert], main > [role=alert]")
        shown = alert.find_next("form")
        assert (reply.status, why in alert.text) == (422, True), alert.text
        assert {name: shown.find("input", {"name": name})["value"] for name in form} == form
    assert "There is nothing here" in instructor.get(f"{SET}/students/99").text
    assert "marked: 0" in instructor.post(f"{SET}/marks", {"group": 1, "percent-1": "9" * 400}).text
