import re

import pytest
from bs4 import BeautifulSoup

from grader.marking.marks import credit
from grader.marking.results import ItemResult, Result
from grader.marking.typed import mark_typed
from grader.render.pages import feedback_page, problem_page
from grader.render.paper import Paper, PaperItem
from tests.problems import LIBRARY, drawn, pinned

CHAPTER = pinned("gain", children=[[6, 2], [3, 3]])


def paper(*problems, name="Student 01"):
    questions = tuple(PaperItem(f"q{k}", 2, problem) for k, problem in enumerate(problems, 1))
    return Paper("hw1", "Lista 1", questions, "00123", name)


def feedback(problem, typed, lang, released):
    marks = mark_typed(problem.parts, typed)
    item = ItemResult("q1", 2 * credit(marks), 2, problem.parts, marks)
    return feedback_page(paper(problem), Result("00123", "hw1", (item,), released), LIBRARY, lang)


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").main.get_text(" ").split())


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_a_sheet_is_self_contained_with_real_formulas_and_pictures(lang):
    html = problem_page(paper(*map(drawn, LIBRARY.kinds)), LIBRARY, lang)
    page = BeautifulSoup(html, "html.parser")
    assert page.html["lang"] == lang
    assert page.select("math mfrac")
    assert page.select(".node svg")
    assert not page.select("script, link, [src]")
    assert "url(" not in html
    assert "\\" not in words(html)


@pytest.mark.parametrize(("lang", "tolerance"), [("en", "±0.002"), ("pt-BR", "±0,002")])
def test_a_sheet_states_the_tolerance_and_no_key(lang, tolerance):
    html = problem_page(paper(CHAPTER), LIBRARY, lang)
    assert tolerance in words(html)
    assert not re.search(r"0[.,](940|811|892|048)", html)


def test_feedback_names_the_mistake_and_keeps_keys_until_release():
    before = feedback(CHAPTER, {"weighted": "0.906"}, "pt-BR", released=False)
    assert "Você não ponderou os filhos" in words(before)
    assert not re.search(r"0[.,](940|811|892|048)", before)
    after = words(feedback(CHAPTER, {"weighted": "0.906"}, "pt-BR", released=True))
    assert "ganho = 0,940 − 0,892 ≈ 0,048" in after


@pytest.mark.parametrize("kind", sorted(set(LIBRARY.kinds) - {"code", "stopping"}))
def test_portuguese_pages_write_decimal_commas(kind):
    text = words(feedback(drawn(kind), {}, "pt-BR", released=True))
    assert not re.search(r"\b(?!3\.)\d+\.\d", text)


def test_users_text_stays_text():
    markup = r"<script>alert(1)</script> \(x\) {{ 7 * 7 }}"
    problem = pinned("threshold", values=[1, 2, 3], labels=[markup, markup, "b"])
    for html in (
        problem_page(paper(problem, name=markup), LIBRARY, "en"),
        feedback(problem, {"gain": markup}, "en", released=True),
        feedback(drawn("review", form="written"), {"answer": markup}, "en", released=False),
    ):
        assert "<script>" not in html
        assert markup in words(html)
