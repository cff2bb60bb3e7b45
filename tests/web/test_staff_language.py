"""The staff's pages and the class report in Portuguese, while the commands stay English."""

import re

import pytest
from bs4 import BeautifulSoup

from exercises.mistakes import MISTAKES
from tests.courses import GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.web.sites import WRITTEN, serving
from tests.web.test_weekly_work import zipped

SET = "/instructor/sets/hw1"
FINAL = '\n[[final.category]]\nname = "1"\nweight = 1\nsets = ["hw1"]\n'
WORDED = "h1, h2, h3, h4, label, legend, button, summary, dt, thead th, nav a, .notice, .flag"
ALIKE = {"Excel", "Item", "Total"}
"""Words that Portuguese spells as English does."""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    hw1 = "due = 2099-01-01\n" + GAIN + WRITTEN
    course = make_course(tmp_path_factory.mktemp("staff"), hw1, lang="pt-BR")
    course.write_set("minutes = 10\n" + GAIN, "quiz")
    course.write_set("teams = true\n" + GAIN, "lab")
    with serving(course, "--jobs", 1) as site:
        site.sections(A=["001", "002"], B=["003"])
        yield site


@pytest.fixture(scope="module")
def lecturer(site):
    return site.instructor()


def wording(html):
    """Each heading, label and button's own words, apart from what is quoted in one language."""
    return {
        " ".join(text.split())
        for element in html.select(WORDED)
        for text in element.find_all(string=True)
        if re.search("[a-z]{2}", text) and text.find_parent(lang=True).name == "html"
    }


def test_no_staff_page_keeps_an_english_heading_label_or_button(site, lecturer):
    refusal = lecturer.get("/instructor/final?lang=pt-BR").html.select_one(".notice").text
    assert refusal.startswith("course.toml não diz como")
    site.course.configure(FINAL)

    written = "[w]\nanswer = 1 2 3\n"
    work = {"001/a.txt": RIGHT + written, "002/a.txt": UNWEIGHTED, "9/a.txt": RIGHT}
    graded = lecturer.finished(
        lecturer.post(f"{SET}/upload", {}, {("work", "1.zip"): zipped(work)})
    )
    assert "não corresponde a nenhum aluno" in graded.text
    record = lecturer.get(SET).html.select_one("tbody a")["href"]
    saved = lecturer.post(f"{record}/items/q1/override", {"points": "1,5", "reason": "1"})
    assert "O ajuste de q1 foi gravado." in saved.text
    assert "q1: nota ajustada para 1,5" in saved.text
    lecturer.post(f"{record}/extension", {"until": "2099-02-01T10:00"})
    site.staff("1", "A").post(f"{record}/extension", {"until": "2099-03-01T10:00"})

    pages = {_shape(page): page for page in ("/instructor", SET, record, graded.url)}
    names, waiting = {"lab", "quiz", "hw1", "1.zip", "a.txt"}, list(pages.values())
    for page in waiting:
        reply = lecturer.get(f"{page}?lang=pt-BR")
        if "html" not in reply.headers["Content-Type"]:
            continue
        portuguese, english = reply.html, lecturer.get(f"{page}?lang=en").html
        assert (reply.status, portuguese.html["lang"]) == (200, "pt-BR"), page
        assert not portuguese.select("main [lang=en]"), page
        alike = (wording(english) & wording(portuguese)) - ALIKE - names
        assert not {text for text in alike if "Student 00" not in text}, page
        links = [a["href"].partition("?")[0] for a in portuguese.select("a[href^='/instructor']")]
        for link in [*links, "/instructor/sets/quiz/live", "/instructor/sets/lab/teams"]:
            if _shape(link) not in pages:
                waiting.append(pages.setdefault(_shape(link), link))
    seen = {shape.rpartition("/")[2] for shape in pages}
    assert seen >= {"final", "roster", "report", "review", "upload", "exports", "downloads"}


def _shape(address):
    """An address without its set or numbers, so that each kind of page is visited once."""
    return re.sub(r"sets/\w+|\d+", "", address)


def test_a_refusal_is_portuguese_on_the_site_and_english_in_the_terminal(site, lecturer):
    record = lecturer.get(f"{SET}?lang=pt-BR").html.select_one("tbody a")["href"]
    refused = lecturer.post(f"{record}/items/q1/override", {"points": "99", "reason": "1"})
    assert "q1 vale" in refused.text
    command = ("override", "hw1", "q1", "--student", "001", "--points", 99, "--reason", "1")
    assert "q1 is worth" in site.course.run(*command, status=1).stderr


def test_what_has_no_translation_is_marked_as_english(site, lecturer):
    broken = write(site.course.folder / "sets" / "broken.toml", "[[item")
    notice = lecturer.get("/instructor?lang=pt-BR").html.select_one(".notice [lang=en]").text
    broken.unlink()
    assert "broken.toml" in notice
    assert str(site.course.folder) not in notice


def test_a_message_that_names_an_option_says_where_it_is_typed(lecturer):
    lecturer.get("/instructor?lang=en")
    refused = lecturer.post(f"{SET}/points", {}, {("table", "p.csv"): "id,q1\n9,1\n"})
    assert "--map" in refused.text
    assert "typed in a terminal" in refused.text


@pytest.mark.parametrize(
    ("options", "title"),
    [((), "Média simples dos filhos"), (("--lang", "en"), "Simple mean of the children")],
)
def test_the_reports_file_follows_the_language_and_gives_mistakes_titles(site, options, title):
    site.course.submit(UNWEIGHTED, student="003")
    assert "Wrote the report" in site.course.run(*options, "report", "hw1").stdout
    page = BeautifulSoup((site.course.folder / "hw1-report.html").read_bytes(), "html.parser")
    assert page.h4.text == title
    assert not [rect for rect in page.select("rect") if "," in str(rect)]
    assert page.h2.text == ("Grades" if options else "Notas")


def test_every_mistake_has_a_title_of_its_own():
    assert len({each.title.en for each in MISTAKES.values()}) == len(MISTAKES)
    assert len({each.title.pt for each in MISTAKES.values()}) == len(MISTAKES)
