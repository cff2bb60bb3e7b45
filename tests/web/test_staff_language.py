"""The staff's pages and the class report in Portuguese, while the commands stay English."""

import pytest
from bs4 import BeautifulSoup

from exercises.mistakes import MISTAKES
from tests.courses import GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.web.sites import WRITTEN, serving
from tests.web.test_weekly_work import zipped

SET = "/instructor/sets/hw1"
FINAL = '\n[[final.category]]\nname = "1"\nweight = 1\nsets = ["hw1"]\n'
WORDED = "h1, h2, h3, h4, label, legend, button, summary, dt, thead th, nav a, .notice, .flag"
ALIKE = {"CSV", "Excel", "Item", "Total", "n"}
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
        if any(map(str.isalpha, text)) and text.find_parent(lang=True).name == "html"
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

    pages, seen = ["/instructor", graded.url], set()
    own = {*ALIKE, "A", "B", "w", "q1", "lab", "quiz", "hw1", "1.zip", "9", "9/a.txt"}
    for page in pages:
        english, portuguese = (lecturer.get(f"{page}?lang={lang}") for lang in ("en", "pt-BR"))
        if "html" not in portuguese.headers["Content-Type"]:
            continue
        assert (portuguese.status, portuguese.html.html["lang"]) == (200, "pt-BR"), page
        assert not portuguese.html.select("main [lang=en]"), page
        alike = wording(english.html) & wording(portuguese.html)
        assert not {text for text in alike - own if "Student 00" not in text}, page
        seen.add(page.rpartition("/")[2])
        links = (a["href"].partition("?")[0] for a in portuguese.html.select("a[href^='/instr']"))
        pages += set(links) - set(pages)
    assert seen >= {"live", "teams", "final", "roster", "report", "review", "upload", "exports"}


def test_a_refusal_is_portuguese_on_the_site_and_english_in_the_terminal(site, lecturer):
    record = lecturer.get(f"{SET}?lang=pt-BR").html.select_one("tbody a")["href"]
    refused = lecturer.post(f"{record}/items/q1/override", {"points": "99", "reason": "1"})
    assert "q1 vale" in refused.text
    command = ("override", "hw1", "001", "q1", 99, "--reason", "1")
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
    assert page.h2.text == ("Grades" if options else "Notas")


def test_every_mistake_has_a_title_of_its_own():
    assert len({each.title.en for each in MISTAKES.values()}) == len(MISTAKES)
    assert len({each.title.pt for each in MISTAKES.values()}) == len(MISTAKES)
