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


def test_a_refused_form_comes_back_as_it_was_typed_with_the_reason(start):
    instructor = start("due = 2099-01-01\n" + GAIN, lang="pt-BR").instructor()
    instructor.get("/instructor?lang=en")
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
    group = {"group": 1, "part-1": "answer", "shown-1": '{"credit": null, "comment": null}'}
    for answers, percent, status in [("1", "9" * 400, 200), ("9" * 30, 50, 400), ("x", 50, 400)]:
        form = group | {"answers-1": answers, "percent-1": percent}
        assert instructor.post(f"{SET}/marks", form).status == status
    reply = instructor.post(f"{SET}/marks", group | {"answers-1": "1", "comment-1": "Kept"})
    assert (reply.status, "Kept" in reply.text) == (422, True)


def test_an_override_or_an_extension_from_an_outdated_page_is_refused_once(start):
    site = start("due = 2099-01-01\n" + GAIN)
    site.course.submit(UNWEIGHTED)
    instructor, path = site.instructor(), f"{SET}/students/1"

    def send(page, action, typed):
        shown = page.html.select_one(f"form[action*='/{action}#'] [name=shown]")["value"]
        return instructor.post(f"{path}/{action}", typed | {"shown": shown})

    def record():
        found = site.course.json("attempts", "hw1", "--student", "001")
        return found["points"], found["due"][:19]

    old = instructor.get(path)
    send(old, "items/q1/override", {"points": "3", "reason": "First"})
    send(old, "extension", {"until": "2099-03-01T23:59"})
    assert record() == (3, "2099-03-01T23:59:59")
    for action, typed, now in [
        ("items/q1/override", {"points": "2", "reason": "Second"}, "an override of 3"),
        ("extension", {"until": "2099-02-01T10:00", "reason": "Second"}, "now 2099-03-01 23:59"),
    ]:
        before, refused = record(), send(old, action, typed)
        assert (refused.status, now in refused.text, record()) == (422, True, before)
        assert refused.html.select("details[open] [value=Second]")
        send(refused, action, typed)
    assert record() == (2, "2099-02-01T10:00:59")

    send(instructor.get(path), "items/q1/override", {"withdraw": "", "reason": "Slip"})
    old = instructor.get(path)
    site.course.submit(RIGHT)
    assert "5 of 5 points" in send(old, "items/q1/override", {"points": "4", "reason": "x"}).text


def test_the_gradebook_sorts_finds_by_any_names_and_says_why_points_differ(start):
    site = start("due = 2020-01-01\nlate = [{ hours = 24, credit = 0.8 }]\n" + GAIN, students=4)
    course, instructor = site.course, site.instructor()
    names = "id,name\n001,Student Zêta Omega\n002,Student Álpha Omega\n"
    course.run("roster", "import", write(course.scratch / "names.csv", names))
    course.submit(RIGHT, "--at", "2020-01-02T10:00")
    course.submit(RIGHT, "--at", "2020-01-02T10:00", student="003")
    course.run("extend", "hw1", "--student", "003", "--until", "2020-01-03")
    course.run("override", "hw1", "q1", "--student", "004", "--points", 0, "--reason", "x")

    def listed(reply):
        return [cell.text for cell in reply.html.select("tbody th small")]

    page = instructor.get(SET)
    assert listed(page) == ["001 late", "002", "003 extended", "004 overridden"]
    assert [row[1] for row in cells(page)] == ["4 late, 80%", "–", "5", "0 overridden"]
    for heading, order in [
        ("Total", "4132"),
        ("Total", "3142"),
        ("q1", "4132"),
        ("Notes", "3142"),
        ("Student", "3421"),
    ]:
        (link,) = (a for a in page.html.select("thead a") if a.text.startswith(heading))
        page = instructor.get(link["href"])
        assert "".join(row[2] for row in listed(page)) == order
    assert listed(instructor.get(f"{SET}?q=student+omega&sort=name")) == ["002", "001 late"]
    assert listed(instructor.get(f"{SET}?q=Omega,+zeta&sort=nonsense")) == ["001 late"]

    why = "Attempt 1 was late, so it keeps 80%"
    assert why in instructor.get(f"{SET}/students/1").html.select_one("#item-q1").text
    assert why in course.run("attempts", "hw1", "--student", "001").stdout
    table = course.run("grades", "hw1").stdout
    assert all(flag in table for flag in ("late", "extended", "overridden"))
    course.run("feedback", "hw1", "--out", course.scratch / "out")
    assert "4/5</b> · late" in (course.scratch / "out/001.html").read_text(encoding="utf-8")
