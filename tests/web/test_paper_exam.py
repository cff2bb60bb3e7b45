"""An exam from `generate` to `grades`, on really printed pages filled in by a simulated hand."""

import re
from dataclasses import dataclass
from random import Random

import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from benchmarks.filled_pages import Hand, Struck, filled, layout_of, read_digits, scanned, write_pdf
from grader.web.limits import UPLOAD_BYTES
from tests.commands import ROOT, THOROUGH, run
from tests.courses import CODE, GAIN, SmallCourse, make_course
from tests.web.browsing import check, follow, press
from tests.web.sites import WRITTEN, serving

SCANS = "/instructor/sets/hw1/scans"
ON_PAPER = 'delivery = "paper"\nattempts = 1\n'
ROOT_AND_TREE = """
[[item]]
id = "q2"
kind = "best-attribute"
points = 4

[[item]]
id = "q3"
kind = "tree"
points = 2
"""
UNWEIGHTED = {("q1", "weighted"): "0.906", ("q1", "gain"): "0.035"}


@dataclass
class Exam:
    """Printed papers, on which each student writes their key unless `written` says otherwise."""

    course: SmallCourse
    layout: list[dict]
    written: dict[str, dict]

    @classmethod
    def printed(cls, course, spare=0):
        out = course.scratch / "exam"
        more = ("--variants", spare) if spare else ()
        course.run("generate", "hw1", "--format", "pdf", "--out", out, *more)
        written = {
            id: {
                (problem["item"], part["id"]): str(part["key"]).replace(";", ",")
                for problem in course.json("show", "hw1", "--student", id, "--key")
                for part in problem["parts"]
            }
            for id in course.students
        }
        return cls(course, layout_of(course.folder, out), written)

    def pages(self, student):
        return sorted({entry["page"] for entry in self.layout if entry["student"] == student})

    def pictures(self, pages, seed=1):
        def answer(entry):
            text = self.written[entry["student"]].get((entry["item"], entry["part"]), "")
            return text[:40] if entry["kind"] == "picture" else text

        hand = Hand(read_digits(ROOT / "tests/data/digits.png"), Random(seed))
        pdf = self.course.scratch / "exam/papers.pdf"
        return (
            scanned(page, hand.random) for page in filled(pdf, self.layout, answer, hand, pages)
        )

    def stack(self, pages, name="stack.pdf", seed=1):
        return write_pdf(self.pictures(pages, seed), self.course.scratch / name)

    def truth(self):
        """By the key of each stored box, what a person sees in its picture."""
        with self.course.connection() as connection:
            rows = connection.exec_driver_sql(
                "SELECT b.pk, t.id, item_id, part_id FROM scanned_boxes b "
                "JOIN scanned_papers s ON s.pk = scanned_paper_pk JOIN papers p ON p.pk = paper_pk "
                "LEFT JOIN students t ON t.pk = issued_to"
            ).all()
        seen = {key: self.written[id].get((item, part), "") for key, id, item, part in rows}
        return {key: x.again if isinstance(x, Struck) else x for key, x in seen.items()}


def form_of(reply, texts=None):
    """The boxes of a page as a form, with `texts` typed over the readings."""
    fields = reply.html.select(".boxes input")
    form = {field["name"]: field["value"] for field in fields}
    form["box"] = [field["value"] for field in fields if field["name"] == "box"]
    return form | {f"text-{key}": text for key, text in (texts or {}).items()}


def check_all(marker, exam):
    truth = exam.truth()
    while (page := marker.get(SCANS)).html.select(".boxes"):
        assert marker.post(SCANS, form_of(page, truth)).status == 200


def reasons(report):
    return "\n".join(f"{entry['path']}: {entry['reason']}" for entry in report["attention"])


def check_in_the_browser(page, truth):
    """Go through every box with the keyboard alone. Gives the number of boxes."""
    count = 0
    while names := page.locator(".boxes label input").evaluate_all("all => all.map(x => x.name)"):
        with page.expect_navigation(timeout=120_000):
            for name in names:
                assert page.evaluate("document.activeElement.name") == name
                seen = truth[int(name.removeprefix("text-"))]
                if page.evaluate("document.activeElement.value") != seen:
                    page.keyboard.type(seen) if seen else page.keyboard.press("Delete")
                page.keyboard.press("Enter")
        count += len(names)
    return count


def test_an_exam_goes_from_generate_to_grades(tmp_path, visit):
    size = 120 if THOROUGH else 4
    course = make_course(tmp_path, ON_PAPER + GAIN + ROOT_AND_TREE, students=size)
    exam = Exam.printed(course)
    exam.written["002"] |= UNWEIGHTED
    exam.written["003"] |= {("q1", "gain"): Struck("0.048", "0.480"), ("q3", "tree"): ""}
    *present, absent = course.students
    pages = [page for id in present for page in exam.pages(id)]
    Random(1).shuffle(pages)
    stack = exam.stack(pages)

    with serving(course, "--jobs", 1) as site:
        page = visit(site.instructor_link)
        page.goto(f"{site.address}/instructor/sets/hw1")
        follow(page, "Scans")
        follow(page, "Upload")
        page.locator("[type=file]").set_input_files(stack)
        press(page, "Read the scans")
        expect(page.locator("h1")).to_have_text("The scans are read", timeout=900_000)
        expect(page.locator("#attention")).to_contain_text(f"{absent}: No page has come")
        assert course.standing("002")[2] is True

        tables = ("attempts", "imports", "scanned_pages", "scanned_boxes")
        before = [course.count(table) for table in tables]
        again = course.json("scan", "hw1", stack)
        assert (again["pages"], again["new"], again["import"]) == (len(pages), 0, None)
        assert again["read"] > again["to_check"] >= 4
        assert [course.count(table) for table in tables] == before

        follow(page, "Start checking")
        check(page)
        # 002 wrote 0.906. The key may show only as the reading of a box in which it is written.
        assert "0.892" not in re.sub(r'value="0\.892"', "", page.content())
        assert check_in_the_browser(page, exam.truth()) == again["to_check"]
        follow(page, "Accepted")
        assert page.locator(".boxes img").count() == min(again["read"], 120)
        check(page)

        assert course.standing("001") == (9, 1, True)  # the tree is still to be marked
        assert "marked on the site" in course.run("review", "hw1").stderr
        follow(page, "Written answers")
        while cards := page.locator("[data-answer]").all():
            for card in cards:
                assert card.locator("img.scan").evaluate("picture => picture.naturalWidth")
                expect(card.locator(".beside svg")).to_have_count(1)
                card.get_by_label("50%").check()
            press(page, "Save these marks")

        rows = course.grades()
        points = dict.fromkeys(present, 10) | {"002": 9, "003": 8, absent: None}
        assert {id: row["points"] for id, row in rows.items()} == points
        assert not any(row["provisional"] for row in rows.values())

        course.run("release", "hw1")
        for reader, path in [
            (site.instructor(), "/instructor/sets/hw1/students/2"),
            (site.student("002"), "/sets/hw1"),
        ]:
            shown = reader.get(path)
            assert "Follows through" in shown.text
            addresses = [picture["src"] for picture in shown.html.select("#scanned img")]
            assert len(addresses) == len(exam.pages("002"))
            picture = reader.get(addresses[0]).body
            assert picture.startswith(b"\xff\xd8")
            assert site.student("001").get(addresses[0]).status == 404
        assert "Traceback" not in site.log.read_text()

    course.run("feedback", "hw1", "--out", tmp_path / "feedback")
    [handed_back] = (tmp_path / "feedback").rglob("*002*")
    assert handed_back.read_text().count("data:image/jpeg") == len(addresses)
    course.run("backup", tmp_path / "backup.zip")
    run("restore", tmp_path / "backup.zip", tmp_path / "restored")
    piece = picture[len(picture) // 2 :][:40], picture[len(picture) // 3 :][:40]
    assert any(x in (tmp_path / "restored/course.db").read_bytes() for x in piece)
    course.run("roster", "remove", "002", "--erase")
    assert course.count("scanned_pages") == len(pages) - len(addresses)
    assert not any(
        x in file.read_bytes() for x in piece for file in course.folder.glob("course.db*")
    )


def test_odd_pages_are_listed_and_are_nobodys_zero(tmp_path):
    course = make_course(tmp_path, ON_PAPER + GAIN + ROOT_AND_TREE + WRITTEN + CODE, students=1)
    exam = Exam.printed(course)
    first, *rest = range(1, len(PdfDocument(course.scratch / "exam/papers.pdf")) + 1)
    odd = course.batch({"notes.txt": "no picture"})
    Image.new("L", (800, 1100), 255).save(odd / "back.png")
    Image.effect_noise((400, 550), 90).save(odd / "smudge.png")
    stack = exam.stack([first, first])

    listed = reasons(course.json("scan", "hw1", stack, odd))
    assert re.search(r"stack.pdf, page 2: Page 1 of paper \w+ came twice", listed)
    assert "of 001: Page 2 is missing" in listed
    assert "notes.txt: It is not a PDF" in listed
    assert "smudge.png: No QR code" in listed
    assert "back.png" not in listed
    course.write_set(GAIN, "other")
    assert "another set: hw1" in reasons(course.json("scan", "other", stack))
    assert "not a page of this course" in reasons(
        make_course(tmp_path / "b").json("scan", "hw1", stack)
    )
    assert "no file" in course.run("scan", "hw1", tmp_path / "absent.pdf", status=1).stderr

    with serving(course, "--jobs", 1) as site:
        marker = site.instructor()
        large = {("scans", "large.pdf"): bytes(UPLOAD_BYTES + 1)}  # more than a student may send
        uploaded = marker.finished(marker.post(f"{SCANS}/upload", None, large))
        assert "large.pdf : It is not a PDF" in uploaded.text
        smudged = {
            ("scans", "a.pdf"): write_pdf(
                [Image.open(odd / "smudge.png")], odd / "a.pdf"
            ).read_bytes()
        }
        translated = site.instructor()
        translated.get(f"{SCANS}/upload?lang=pt-BR")
        uploaded = translated.finished(translated.post(f"{SCANS}/upload", None, smudged))
        assert "a.pdf, página 1 : Não foi possível ler nenhum QR code" in uploaded.text
        check_all(marker, exam)
        points, _, provisional = course.standing()
        assert (points >= 5, provisional) == (True, True)
        assert course.json("scan", "hw1", exam.stack(rest, "rest.pdf"))["attention"] == []
        check_all(marker, exam)

        queue = marker.get("/instructor/sets/hw1/review").html
        beside = [card.text for card in queue.select(".beside")]
        assert [
            x in text
            for x, text in zip(("valid tree", "Rubric", "def entropy"), beside, strict=True)
        ] == [True] * 3
        form = {
            field["name"]: field["value"] for field in queue.select("[data-answer] [type=hidden]")
        }
        form |= {"group": ["1", "2", "3"]} | {f"percent-{n}": "100" for n in (1, 2, 3)}
        assert marker.post("/instructor/sets/hw1/marks", form).status == 200
        whole = course.grades()["001"]["max_points"]
        assert course.standing() == (whole, 1, False)

        # A second copy with another gain goes to a person, and the marks given by hand stay.
        exam.written["001"]["q1", "gain"] = "0.400"
        copies = exam.stack([first] * 3, "copies.pdf", seed=2)
        assert "the two differ" in reasons(course.json("scan", "hw1", copies))
        assert course.standing()[2] is True
        assert marker.get(SCANS).html.select("img[alt*='second copy']")
        check_all(marker, exam)
        assert course.standing() == (whole - 1, 1, False)
        for command in (
            ("report", "hw1"),
            ("attempts", "hw1", "--student", "001"),
            ("regrade", "hw1"),
        ):
            course.json(*command)
        assert marker.get("/instructor/sets/hw1/students/1").status == 200


def test_a_typed_table_does_not_settle_the_boxes_that_await_a_check(tmp_path):
    course = make_course(tmp_path, ON_PAPER + GAIN + GAIN.replace('"q1"', '"q2"'), students=1)
    exam = Exam.printed(course)
    exam.written["001"] |= UNWEIGHTED
    stack = exam.stack(exam.pages("001"))
    assert "leaked" not in course.run("scan", "hw1", stack).stderr
    table = tmp_path / "table.csv"
    table.write_text("id,q2.gain\n001,0.048\n")
    course.run("grade", "hw1", table)
    assert course.standing()[2] is True

    table.write_text("id,q1.gain,q2.gain\n001,0.035,0.048\n")
    course.run("grade", "hw1", table)
    assert course.standing()[2] is False


def test_a_lost_page_that_was_typed_in_is_not_missed_after_the_check(tmp_path):
    items = "".join(GAIN.replace('"q1"', f'"q{n}"') for n in range(1, 5))
    course = make_course(tmp_path, ON_PAPER + items, students=1)
    exam = Exam.printed(course)
    exam.written["001"] |= UNWEIGHTED
    first = exam.pages("001")[0]
    course.run("scan", "hw1", exam.stack([first]))
    lost = sorted({f"{x['item']}.gain" for x in exam.layout if x["page"] != first})
    assert lost
    table = tmp_path / "table.csv"
    table.write_text(f"id,{','.join(lost)}\n001{',0.048' * len(lost)}\n")
    course.run("grade", "hw1", table)
    with serving(course, "--jobs", 1) as site:
        check_all(site.instructor(), exam)
    assert course.standing()[2] is False

    course.run("void", "hw1", "--import", 2, "--reason", "Another student's page")
    table.write_text("id,q1.gain\n001,0.048\n")
    course.run("grade", "hw1", table)
    assert course.standing()[2] is True  # that table says nothing of the lost page


@pytest.fixture
def small(tmp_path):
    """A site, and an exam with one unnamed paper, on which everyone forgets the weights."""
    course = make_course(tmp_path, ON_PAPER + GAIN)
    exam = Exam.printed(course, spare=1)
    for own in exam.written.values():
        own |= UNWEIGHTED
    exam.written[None] = exam.written["003"] | {("", ""): "student 003"}
    with serving(course, "--jobs", 1) as site:
        yield site, exam


def test_markers_share_the_boxes_and_an_import_can_be_voided(small):
    site, exam = small
    site.sections(A=["001"], B=["002", "003"])
    course, stack = site.course, exam.stack([*exam.pages("001"), *exam.pages("002")])
    report = course.json("scan", "hw1", stack)
    assistant, instructor, truth = site.staff("Assistant A", "A"), site.instructor(), exam.truth()
    hers, his = assistant.get(SCANS), instructor.get(SCANS)
    own, others = form_of(hers)["box"], form_of(his)["box"]
    assert min(len(own), len(others)) >= 2
    assert len({*own, *others}) == len(own + others) == report["to_check"]
    assert "no longer yours" in assistant.post(SCANS, form_of(his, truth)).text

    taken = instructor.get(f"{SCANS}?take=1")
    refused = assistant.post(SCANS, form_of(hers, truth | {int(own[-1]): "<b>1..2"}))
    assert (refused.status, form_of(refused)[f"text-{own[-1]}"]) == (422, "<b>1..2")
    assert course.standing("001") == (None, 0, True)
    assistant.post(SCANS, form_of(refused, truth))
    stale = instructor.post(SCANS, form_of(taken, truth | {int(own[-1]): "0.048"}))
    assert "Someone else has just read this as 0.035" in stale.text
    assert course.standing("001") == course.standing("002") == (4, 1, False)

    # A correction counts even if it lowers the grade, and so does taking it back.
    for text, points in ("0.5", 3), ("0.035", 4):
        sheet = assistant.get(f"{SCANS}/sheet?checked=1")
        assistant.post(f"{SCANS}/sheet", form_of(sheet, {own[-1]: text}))
        assert course.standing("001") == (points, 1, False)

    course.run("void", "hw1", "--import", report["import"], "--reason", "A trial")
    assert course.standing("001") == (None, 0, False)
    assert not instructor.get(f"{SCANS}/sheet").html.select(".boxes")
    assert course.json("scan", "hw1", stack)["new"] == 2
    check_all(instructor, exam)
    assert course.standing("001") == (4, 1, False)


def test_an_unnamed_paper_is_matched_by_its_name(small):
    site, exam = small
    exam.written["003"] = {}  # their own paper comes back unused
    stack = exam.stack([*exam.pages("001"), *exam.pages("003"), *exam.pages(None)])
    course, instructor = site.course, site.instructor()
    first = course.json("scan", "hw1", stack)
    assert "nobody's until its name" in reasons(first)
    course.run("void", "hw1", "--import", first["import"], "--reason", "Leaves an unnamed copy")
    assert course.json("scan", "hw1", stack)["new"] == 3
    assert "De quem é esta prova?" in instructor.get(f"{SCANS}?lang=pt-BR").text
    instructor.get(f"{SCANS}?lang=en")
    site.sections(A=["002"])
    assert not site.staff("Assistant A", "A").get(SCANS).html.select(".boxes")
    name = form_of(instructor.get(SCANS))["box"][0]
    for text, why in ("Student", "Several"), ("Nobody", "No student"), ("001", "already has"):
        assert why in instructor.post(SCANS, {"box": name, f"text-{name}": text}).text

    instructor.post(SCANS, {"box": name, f"text-{name}": "002"})  # a slip, mended below
    check_all(instructor, exam)
    assert (course.standing("002"), course.standing("003")) == ((4, 1, False), (None, 0, False))
    sheet = instructor.get(f"{SCANS}/sheet?checked=1")
    assert instructor.post(f"{SCANS}/sheet", form_of(sheet, {name: "student 003"})).status == 200
    assert (course.standing("002"), course.standing("003")) == ((None, 0, False), (4, 1, False))
    course.run("roster", "remove", "003", "--erase")
    assert course.count("scanned_pages") == 2  # those of 001


def test_a_zero_is_provisional_while_a_paper_awaits_its_name(tmp_path):
    course = make_course(tmp_path, ON_PAPER + GAIN, students=2)
    course.configure('[[final.category]]\nname = "Exam"\nweight = 1\nsets = ["hw1"]')
    exam = Exam.printed(course, spare=1)
    exam.written[None] = exam.written["001"]
    course.run("scan", "hw1", exam.stack([*exam.pages("001"), *exam.pages(None)]))
    course.run("release", "hw1")
    assert course.json("final")[1]["provisional"]
    spare = next(entry["variant"] for entry in exam.layout if entry["student"] is None)
    course.run("scan", "hw1", "--erase", spare)
    assert not course.json("final")[1]["provisional"]


def test_an_unnamed_paper_that_is_nobodys_can_be_erased(tmp_path):
    course = make_course(tmp_path, ON_PAPER + GAIN, students=1)
    exam = Exam.printed(course, spare=1)
    exam.written[None] = exam.written["001"]
    course.run("scan", "hw1", exam.stack([*exam.pages("001"), *exam.pages(None)]))
    codes = {entry["student"]: entry["variant"] for entry in exam.layout}
    with course.connection() as connection:
        query = "SELECT picture FROM scanned_pages ORDER BY pk DESC"
        picture = connection.exec_driver_sql(query).scalar()
    pieces = picture[len(picture) // 2 :][:40], picture[len(picture) // 3 :][:40]

    def is_on_disk():
        return any(
            x in file.read_bytes() for x in pieces for file in course.folder.glob("course.db*")
        )

    refused = course.run("scan", "hw1", "--erase", codes["001"], status=1)
    assert f"Those that are: {codes[None]}." in refused.stderr
    assert (course.count("scanned_pages"), is_on_disk()) == (2, True)
    course.run("scan", "hw1", "--erase", codes[None].lower())
    assert (course.count("scanned_pages"), is_on_disk()) == (1, False)
