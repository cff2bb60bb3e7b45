"""An instructor's Markdown: what becomes markup, and what stays as it was typed."""

import pytest
from bs4 import BeautifulSoup

from exercises.prose import Erratum
from exercises.quiz.bank import load_bank
from exercises.text import LANGUAGES, Text
from grader.export.typesetting import placeholder, typeset
from grader.render.errata import changes
from grader.render.markdown import formula_faults, markdown
from grader.render.terminal import html_text


def parsed(source, **options):
    return BeautifulSoup(markdown(source, **options), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "Custa R$ 10 e R$ 20",
        "R$10, US$20 ou 30$; em R$ ($) ou ($)",
        "From $5 to $6, or $5-$6",
        "2*p*(1-p), 2 * 3 * 4 and x**2 + y**2",
        "min_samples_leaf, feature_importances_ and __init__",
        "Fill in: ___, then ___.",
        "rows[i](x) and [a](javascript:alert(1))",
        "<script>alert(1)</script> <img src=x onerror=y> <b>x</b> &lt; <http://a.b>",
        '<img data-file="secret" alt="">',
        r"C:\dados and \(\frac{1\)",
        r"$\href{javascript:x}{y}$",
    ],
)
def test_plain_text_shows_as_it_was_typed(text):
    page = parsed(text)
    assert [tag.name for tag in page.find_all()] == ["p"]
    assert page.get_text() == text


@pytest.mark.parametrize("text", ["- 5", "> 0.5", "1. first", "# of rows"])
def test_a_choice_is_never_a_list_a_quotation_or_a_heading(text):
    assert parsed(text, inline=True).get_text() == text


def test_the_built_in_bank_has_no_accidental_markup():
    for question in load_bank().values():
        statements = [s for form in question.closed.values() for s in form.statements]
        words = [question.ask, question.answer, *statements, *(s.why for s in statements if s.why)]
        for text in (each.text.to(lang) for each in words for lang in LANGUAGES):
            assert parsed(text).get_text() == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"R$ 10 vezes $p_1 * p_2$ ou \(a_i < b_i\)", "R$ 10 vezes p₁*p₂ ou aᵢ < bᵢ"),
        (r"So $$\frac{1}{2}$$ and \[\sqrt[3]{x}\]", "So\n1/2\nand\n³√(x)"),
        (r"$\text{<b>a & b</b>}$", "<b>a & b</b>"),
        (r"`$x$` and \$y\$", "$x$ and $y$"),
        ("3. a\n4. [b](https://example.edu)", "  3. a\n  4. b (https://example.edu)"),
        ("f[i](x), [b](https://example.edu)", "f[i](x), b (https://example.edu)"),
        ("    Indented\n    lines", "Indented lines"),
        ("![A tree](figs/t.png)", "[A tree: figs/t.png]"),
    ],
)
def test_markup_reads_in_a_terminal(source, text):
    assert html_text(markdown(source)) == text
    assert parsed(source).b is None


@pytest.mark.parametrize(
    ("latex", "printed"),
    [
        (r"\text{a < b & c}", "a<b&c"),
        (r"\begin{cases}1&x>0\\0&x\le0\end{cases}", "1𝑥>00𝑥≤0"),
        ("x", "𝑥"),
        ("0,5", "0,5"),
        (r"\,", ""),
    ],
)
def test_a_formula_that_a_page_shows_can_be_printed(latex, printed):
    assert parsed(rf"\({latex}\)").math
    assert (
        BeautifulSoup(typeset(markdown(rf"\({latex}\)", placeholder)), "html.parser").text
        == printed
    )


def test_a_table_needs_no_inline_style():
    page = parsed("| a | b |\n|:-:|--:|\n| 1 | 2 |")
    assert not page.select("[style]")
    assert [cell.text for cell in page.select(".count")] == ["b", "2"]


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("$a \times b$", "single quotes"),
        ("$\frac{1}{2}$", "single quotes"),
        (r"$\frac{1}{2$", "brace"),
        (r"$\lgo x$", r"unknown command \lgo"),
        (r"$x^$", "not valid LaTeX"),
        (r"$\frac{1}$", "not valid LaTeX"),
    ],
)
def test_a_bad_formula_is_named_with_its_fix(source, fault):
    assert fault in next(formula_faults(source))


def test_an_erratum_quotes_only_the_passage_that_changed():
    old = "Work alone. Read the table and then find $a + b$ for each of its many rows."
    erratum = Erratum(Text.same(old), Text(old.replace("+", "-"), old))
    assert list(changes([erratum], "en")) == [
        ("… and then find $a + b$ for each of …", "… and then find $a - b$ for each of …")
    ]
    assert list(changes([erratum], "pt-BR")) == []
