"""Every sum that a worked solution prints comes out on a calculator, at the digits shown."""

import re
from fractions import Fraction

import pytest

from exercises.library import load_library
from exercises.problem import recipe, solve
from grader.render.arithmetic import operands
from grader.render.terminal import problem_text
from tests.commands import THOROUGH
from tests.tree_problems import TENNIS

LIBRARY = load_library()
SEEDS = 60 if THOROUGH else 6
HALF = Fraction(1, 2000)
TERM = r"(?:\(\d+/\d+\)·)?\d+(?:\.\d+)?(?:/\d+)?"
SUM = re.compile(rf"(?:^|(?<=[=≈:;s] ))({TERM}(?: [+−] {TERM})*) ≈ (\d+\.\d{{3}})\b(?![ /][+−\d])")


def solution(problem, lang="en"):
    return problem_text(problem, LIBRARY, lang, "solution", width=10_000)


def calculated(expression):
    total = Fraction(0)
    for sign, term in re.findall(rf"([+−]?) ?({TERM})", expression):
        value = Fraction(-1 if sign == "−" else 1)
        for factor in term.split("·"):
            top, _, bottom = factor.strip("()").partition("/")
            value *= Fraction(top) / int(bottom or 1)
        total += value
    return total


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in ("entropy", "gini", "gain", "best-attribute", "criteria", "root")),
        *((kind, {}) for kind in ("threshold", "many-values", "regression", "stopping", "tree")),
        ("gain", {"criterion": "gini"}),
        ("regression", {"criterion": "absolute_error"}),
    ],
)
def test_each_printed_sum_gives_its_printed_result(kind, options):
    made = recipe(LIBRARY.kind(kind), options)
    sums = [found for seed in range(SEEDS) for found in SUM.findall(solution(made.draw(seed)))]
    assert sums
    for expression, result in sums:
        assert abs(calculated(expression) - Fraction(result)) <= HALF, (expression, result)


def test_each_sum_that_explains_a_choice_gives_that_choice():
    made = recipe(LIBRARY.kind("review"), {"question": "gain-meaning", "closed_form": "value"})
    for seed in range(10 * SEEDS):
        for option in made.draw(seed).parts[0].options:
            expression = option.why.en.partition(" is ")[2].removesuffix(".")
            halved = re.sub(r"\((\S+) \+ (\S+)\)/2", r"\1/2 − \2/2", expression)
            assert abs(calculated(halved) - Fraction(option.label.en)) < HALF, option


@pytest.mark.parametrize(
    ("result", "values", "shown"),
    [
        (0.0481, [0.9403, 0.8922], ["0.940", "0.892"]),
        (0.0792, [0.7496, 0.6704], ["0.7496", "0.6704"]),
        (0.3125, [0.5, 0.1875], ["0.500", "0.188"]),
    ],
)
def test_operands_have_no_more_decimals_than_they_need(result, values, shown):
    assert [text.en for text in operands(result, values, [1, -1]).shown] == shown


def test_a_trees_table_is_followed_by_the_sums_that_three_decimals_miss():
    text = solution(solve(LIBRARY.kind("tree"), {"table": TENNIS}), "pt-BR")
    assert "0,9403 − 0,6935 ≈ 0,247 (outlook)" in text
    assert "≈ 0,048 (wind)" not in text


@pytest.mark.parametrize("kind", ["root", "tree", "greedy-trap"])
def test_a_solution_lists_the_cuts_from_which_it_took_one(kind):
    rows = [[20, "a", "no"], [30, "b", "no"], [41, "a", "yes"], [50, "b", "yes"]]
    problem = solve(LIBRARY.kind(kind), {"table": {"columns": ["age", "x", "y"], "rows": rows}})
    assert "its gain: 25 (0.311); 35.5 (1.000); 45.5 (0.311)." in solution(problem)
