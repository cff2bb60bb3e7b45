"""The lessons: their figures, their pictures, and the links that lead to them."""

import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

import exercises
from grader.course.practice.topics import topics
from grader.web.lessons.catalogue import LESSONS
from tests.commands import COMMAND
from tests.problems import LIBRARY
from tests.web.browsing import check, follow, press
from tests.web.sites import Visitor, running

JSON = {"Accept": "application/json"}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """At `practice --web`."""
    folder = tmp_path_factory.mktemp("lessons")
    command = ["env", f"TREEGRADE_HOME={folder}", *COMMAND, "practice", "--web"]
    with running(command, folder / "log", 1) as (_process, address):
        yield Visitor(address, f"{address}/quiz")


@pytest.fixture(scope="module")
def pages(reader):
    return {
        (number, lang): reader.get(f"/lessons/{number}?lang={lang}")
        for lang in ("pt-BR", "en")
        for number in LESSONS
    }


def test_every_section_that_is_cited_has_a_lesson():
    cited = {each.section for each in (*LIBRARY.mistakes.values(), *topics(LIBRARY))}
    assert cited - {""} <= set(LESSONS)


def test_each_lesson_has_an_example_and_a_picture_in_both_languages(pages):
    for (number, lang), page in pages.items():
        assert page.status == 200, number
        assert page.html.select("#picture svg"), number
        assert not page.html.select("[style], style, script:not([src])"), number
        assert ("Exemplo resolvido" in page.text) == (lang == "pt-BR"), number
        assert not re.search(r"\d\.\d{3}" if lang == "pt-BR" else r"\d,\d{3}", page.text), number


def test_both_languages_give_the_same_figures(pages):
    for number in LESSONS:
        english, portuguese = (
            re.findall(r"\d+(?:\.\d+)?", pages[number, lang].text.replace(",", "."))
            for lang in ("en", "pt-BR")
        )
        assert sorted(english) == sorted(portuguese), number


@pytest.mark.parametrize(
    ("number", "words"),
    [
        ("3.6", "7/11 0.636 −0.652 0.415"),
        ("3.8", "the gain would seem to be 0.457"),
        ("3.9", "rain's gain of 0.205"),
        ("3.9", "Gain with entropy: 0.092"),
        ("3.10", "Split on period."),
        ("3.14", "A 0.271 0.128 B 0.259 0.164"),
        ("3.15", "The best is passengers ≤ 28.5"),
        ("3.16", "gets 2 trips wrong. This one starts with no gain at all, and gets 0 wrong"),
        ("3.17", "gains only 0.350"),
        ("3.18", "For the cut passengers ≤ 32,"),
    ],
)
def test_the_figures_bear_out_what_a_lesson_says_of_them(pages, number, words):
    assert words in pages[number, "en"].text


def test_no_lesson_repeats_the_key_of_a_review_question(pages):
    def runs(text, length):
        words = re.findall(r"[^\W\d]+", text.lower())
        return set(zip(*(words[k:] for k in range(length)), strict=False))

    lessons = " ".join(page.text for page in pages.values())
    found = {length: runs(lessons, length) for length in range(4, 9)}
    for file in (Path(exercises.__file__).parent / "quiz" / "questions").glob("*.toml"):
        for question in tomllib.loads(file.read_text(encoding="utf-8")).values():
            right = [key for form in question["closed"].values() for key in form.get("right", [])]
            for key in (key for key in (question["answer"], *right) if isinstance(key, dict)):
                for text in key.get("en", ""), key.get("pt", ""):
                    length = max(4, min(8, len(runs(text, 1))))
                    assert not runs(text, length) & found[length], text


def test_every_picture_can_be_drawn_at_both_ends_of_its_sliders(reader):
    for number, lesson in LESSONS.items():
        for end in "low", "high":
            query = "&".join(f"{s.name}={getattr(s, end)}" for s in lesson.picture.sliders())
            assert "reading" in reader.get(f"/lessons/{number}?{query}", JSON).json["picture"]


@pytest.mark.parametrize(
    ("address", "reading"),
    [
        ("3.4?late=9&punctual=5", "Entropy, in bits: 0.940. Gini impurity: 0.459."),
        ("3.7?late=5&punctual=3", "Gain with entropy: 0.000."),
        ("3.15?t=26", "passengers ≤ 26 has a gain of 0.522."),
        ("3.17?splits=1", "Errors in training: 2 of 12. Errors on new trips: 1 of 10."),
        ("3.17?splits=5", "Errors in training: 0 of 12. Errors on new trips: 5 of 10."),
        ("3.18?t=30", "reduces the squared error by 16.000."),
        ("3.19?min_samples_leaf=7", "Leaves: 1."),
    ],
)
def test_a_picture_follows_its_address(reader, address, reading):
    assert reading in reader.get(f"/lessons/{address}&lang=en").text


def test_what_no_slider_could_send_is_refused(reader):
    for value in "13", "-1", "1.5", "x", "":
        assert reader.get(f"/lessons/3.4?late={value}").status == 400
    assert reader.get("/lessons/3.20").status == 404


def test_each_section_in_practice_links_to_its_lesson(reader):
    rows = reader.get("/practice").html.select(".rows > li")
    assert rows
    for row in rows:
        assert row.select_one(".lesson")["href"] == f"/lessons/{row.select_one('.tag').text[1:]}"


def test_a_named_mistake_links_to_its_lesson_for_the_student_and_the_instructor(start):
    site = start()
    student = site.student()
    form = student.get("/sets/hw1/items/q1").html.select("form.answer input[name^=part-]")
    typed = {field["name"]: "" for field in form} | {"part-gain": "0.035"}
    marked = student.post("/sets/hw1/items/q1", typed)
    for page in marked, site.instructor().get("/instructor/sets/hw1/students/1"):
        assert page.html.select(".remark a[href='/lessons/3.7']")
    report = site.instructor().get("/instructor/sets/hw1/report")
    assert report.html.select("#mistakes h3 a[href='/lessons/3.7']")
    assert not site.instructor().get("/lessons/3.7").html.select("a[href*=practice]")


def test_the_sliders_move_by_keyboard_on_an_accessible_page(reader, visit):
    page = visit(reader.address)
    for number in "3.7", "3.15", "3.16":
        follow(page, "Lessons")
        follow(page, f"§{number} ")
        before = page.locator(".reading").inner_text()
        page.get_by_role("slider").first.press("End")
        expect(page.locator(".reading")).not_to_have_text(before)
        expect(page.locator("#spoken")).to_have_text(page.locator(".reading").inner_text())
        check(page)


def test_a_picture_that_fails_to_arrive_says_so_and_offers_the_button(reader, visit):
    page = visit(reader.address)
    page.goto(f"{reader.address}/lessons/3.4")
    expect(page.get_by_role("button", name="Redraw")).to_be_hidden()
    page.context.set_offline(True)
    page.get_by_role("slider").first.press("Home")
    expect(page.get_by_role("alert")).to_contain_text("could not be updated")
    page.context.set_offline(False)
    press(page, "Redraw")
    expect(page.locator(".reading")).to_contain_text("bits: 0.000")


def test_a_button_redraws_the_picture_without_javascript(reader, visit):
    page = visit(reader.address, java_script_enabled=False)
    page.goto(f"{reader.address}/lessons/3.10?lang=pt-BR")
    page.get_by_role("slider").press("End")
    press(page, "Redesenhar")
    assert "Folhas: 5. Erros no treino: 0 de 12." in page.locator(".reading").inner_text()
