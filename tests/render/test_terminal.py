"""Problems as terminal text."""

import re

import pytest

from exercises.library import load_library
from exercises.problem import recipe, solve
from exercises.text import LANGUAGES
from grader.render.formulas import mathml
from grader.render.terminal import html_text, keyed_text, problem_text
from tests.tree_problems import TENNIS, TENNIS_RULES

LIBRARY = load_library()


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"-\frac{9}{14} \, \log_2 \frac{9}{14}", "−(9/14)·log₂(9/14)"),
        (r"H = -\sum_i p_i \, \log_2 \, p_i", "H = −Σᵢ pᵢ·log₂ pᵢ"),
        (r"1 - \sum_i p_i^2", "1 − Σᵢ pᵢ²"),
        (r"{} - \left(\frac{6}{10}\right)^2", "− (6/10)²"),
        (r"H_{\text{parent}} - \frac{n_k}{n} H_k", "H(parent) − (nₖ/n)·Hₖ"),
        (r"\frac{8}{14} \cdot \text{0,811}", "(8/14)·0,811"),
        (r"\frac{a + b}{n - 1} \le 2", "(a + b)/(n − 1) ≤ 2"),
        (r"\sqrt{x + 1} = 2^{a b}", "√(x + 1) = 2^(ab)"),
    ],
)
def test_a_formula_reads_as_plain_unicode(latex, text):
    assert html_text(mathml(latex, False)) == text


def test_paragraphs_wrap_lists_hang_and_code_keeps_its_lines():
    html = (
        "<p>One\n two three four (9, 5) five</p><ol><li>six seven eight nine ten eleven</li></ol>"
    )
    assert html_text(f"{html}<!-- no --><pre>if a &lt; b:\n    c</pre>", 25).splitlines() == [
        "One two three four (9, 5)",
        "five",
        "",
        "  1. six seven eight nine",
        "     ten eleven",
        "",
        "    if a < b:",
        "        c",
    ]


def test_a_table_is_aligned_with_numbers_flush_right():
    html = (
        "<table><thead><tr><th>Node</th><th>yes</th><td></td></tr></thead>"
        "<tr><th>Parent</th><td>14</td><td></td></tr><tr><th>A</th><td>3</td></tr></table>"
    )
    assert html_text(html) == "  Node    yes\n  ──────  ───\n  Parent   14\n  A         3"


def test_a_picture_is_its_alternative_and_a_hidden_one_is_nothing():
    shown = '<svg role="img" aria-label="A curve"><desc>It rises.</desc><text>0.5</text></svg>'
    hidden = '<svg aria-hidden="true"><title>Dots</title></svg><p aria-hidden="true">x</p>'
    assert html_text(f"<figure>{shown}</figure>{hidden}") == "[A curve. It rises.]"


def test_the_chapters_gain_is_worked_in_text():
    problem = solve(LIBRARY.kind("gain"), {"children": [[6, 2], [3, 3]]})
    assert "±0,002" in problem_text(problem, LIBRARY, "pt-BR")
    solution = problem_text(problem, LIBRARY, "pt-BR", "solution")
    assert "−(9/14)·log₂(9/14) − (5/14)·log₂(5/14)" in solution
    assert "0,940 − 0,892 ≈ 0,048" in solution


def test_working_takes_a_fourth_decimal_only_where_three_would_not_add_up():
    problem = solve(LIBRARY.kind("gain"), {"children": [[7, 1], [8, 14], [8, 7]]})
    solution = problem_text(problem, LIBRARY, "en", "solution")
    assert "0.9996 − 0.8912 ≈ 0.108 (with more decimals," in solution
    assert "0.169 + 0.375 ≈ 0.544\n" in solution


def test_a_tree_is_drawn_in_text_and_its_working_fits_the_terminal():
    text = keyed_text(solve(LIBRARY.kind("tree"), {"table": TENNIS}), LIBRARY, "en", key=True)
    assert "    outlook? (5, 9)\n    ├─ overcast → yes (0, 4)\n" in text
    assert text.endswith(f"tree =\n{TENNIS_RULES}")
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("kind", "data"),
    [("root", {"table": TENNIS}), ("threshold", {"values": [1, 2], "labels": ["a", "b"]})],
)
def test_a_pinned_table_is_not_called_a_node(kind, data):
    statement = problem_text(solve(LIBRARY.kind(kind), data), LIBRARY, "pt-BR")
    assert statement.startswith("Um conjunto de dados tem")


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("kind", LIBRARY.kinds)
def test_every_kind_reads_as_text_with_its_options_lettered(kind, lang):
    problem = recipe(LIBRARY.kind(kind), {}).draw(1)
    for block in ("hint", "solution", "statement"):
        text = problem_text(problem, LIBRARY, lang, block, width=200)
        assert text.strip()
        assert not re.search(r"</?[a-z]+[ >]|&\w+;|\\[a-z]{3}", text)
    for option in (option for part in problem.parts for option in getattr(part, "options", ())):
        assert re.search(rf"(?m)^  [A-Z]\) {re.escape(option.label.to(lang))}$", text)
