"""The built-in questions: complete, accurate, and not to be answered by a trick."""

import re
from collections import Counter
from functools import cache
from statistics import fmean

import pytest

from exercises.kinds.review import KIND
from exercises.parts import Choice, Order
from exercises.problem import recipe, solve
from exercises.quiz.bank import load_bank
from exercises.quiz.question import FIELD
from exercises.text import LANGUAGES
from grader.marking.typed import mark_typed
from reference import entropy, gini, information_gain

BANK = load_bank()
FIVE = ["pure-node", "entropy-range", "gain-meaning", "gini-intuition", "why-greedy"]
FORMS = [(id, name) for id, question in BANK.items() for name in question.closed]
SEEDS = 240


def of_type(*types):
    return [(id, name) for id, name in FORMS if BANK[id].closed[name].type in types]


@cache
def variants(id, name):
    made = recipe(KIND, {"question": id, "closed_form": name})
    first = FORMS.index((id, name)) * SEEDS
    return [made.draw(seed) for seed in range(first, first + SEEDS)]


def options_of(forms):
    return [problem.parts[0].options for form in forms for problem in variants(*form)]


def right_label(problem):
    return next(option.label.en for option in problem.parts[0].options if option.right)


def numbers_in(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def gain(*children):
    return information_gain([sum(counts) for counts in zip(*children, strict=True)], children)


def test_the_five_review_questions_come_first_each_in_three_sorts_of_form():
    assert list(BANK)[:5] == FIVE
    for id in FIVE:
        forms = BANK[id].closed.values()
        assert len({(form.type, bool(form.numbers)) for form in forms}) >= 3


def test_the_four_warnings_and_the_last_six_sections_are_asked():
    statements = [s for id, name in FORMS if id not in FIVE for s in BANK[id].closed[name].wrong]
    warnings = {"unweighted-mean", "one-child", "many-values", "one-criterion-is-better"}
    assert warnings <= {statement.mistake for statement in statements}
    sections = {question.section for id, question in BANK.items() if id not in FIVE}
    assert sections >= {f"3.{k}" for k in range(14, 20)}


@pytest.mark.parametrize("id", BANK)
def test_everything_is_explained_and_written_in_both_languages(id):
    question = BANK[id]
    assert question.rubric
    wordings = [question.ask, question.answer, question.hint, *question.rubric]
    for form in question.closed.values():
        assert all(statement.why for statement in form.right + form.wrong)
        wordings += filter(None, [form.ask, *form.statements, *(s.why for s in form.statements)])
    for text in (wording.text for wording in wordings):
        is_prose = re.search(r"[a-z]{2,} ", FIELD.sub("", text.en))
        assert not is_prose or text.en != text.pt
        assert sorted(FIELD.findall(text.en)) == sorted(FIELD.findall(text.pt))
        decimals = [x.replace(".", ",") for x in re.findall(r"\d+\.\d+", text.en)]
        assert not is_prose or decimals == re.findall(r"\d+,\d+", text.pt), text.pt


@pytest.mark.parametrize(("id", "name"), FORMS)
def test_the_key_passes_and_a_wrong_choice_is_explained(id, name):
    for problem in variants(id, name)[:40]:
        [part] = problem.parts
        assert mark_typed([part], {"answer": part.answer.en})[0].verdict == "correct"
        assert solve(KIND, problem.data) == problem
        assert "{" not in "".join(option.label.pt for option in part.options)
        for letter, option in zip("ABCDE", part.options, strict=False):
            if isinstance(part, Choice) and not option.right:
                [mark] = mark_typed([part], {"answer": letter})
                assert (mark.verdict, mark.note, mark.mistakes) == (
                    "wrong",
                    option.why,
                    option.mistakes,
                )


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_two_choices_are_equal_and_no_reason_quotes_the_right_one(lang):
    for options in options_of(FORMS):
        assert len({option.label.to(lang) for option in options}) == len(options)
    for options in options_of(of_type("single", "several")):
        reasons = " ".join(option.why.to(lang) for option in options if not option.right)
        for label in (option.label.to(lang) for option in options if option.right):
            # A drawn number may happen to equal another that the question itself gives.
            assert label[0].isdigit() or label not in reasons


@pytest.mark.parametrize(("id", "name"), FORMS)
def test_no_position_is_favoured_and_true_is_no_commoner_than_false(id, name):
    parts = [problem.parts[0] for problem in variants(id, name)]
    if isinstance(parts[0], Order):
        places = Counter(part.ranks.index(0) for part in parts)
    else:
        places = Counter(k for part in parts for k, o in enumerate(part.options) if o.right)
    size = len(parts[0].options)
    for place in range(size):
        assert places[place] / places.total() == pytest.approx(1 / size, abs=0.1)


def test_over_the_whole_bank_half_of_the_claims_are_true():
    truths = [options[0].right for options in options_of(of_type("true-false"))]
    assert fmean(truths) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("extreme", [max, min])
@pytest.mark.parametrize("type", ["single", "several"])
def test_picking_the_longest_or_the_shortest_choice_does_no_better_than_chance(lang, extreme, type):
    def advantage(options):
        length = extreme(len(option.label.to(lang)) for option in options)
        picked = [option.right for option in options if len(option.label.to(lang)) == length]
        return fmean(picked) - fmean(option.right for option in options)

    assert abs(fmean(map(advantage, options_of(of_type(type))))) < 0.1


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("form", of_type("single", "several"), ids="/".join)
def test_right_and_wrong_choices_are_about_as_long(form, lang):
    shown = [option for options in options_of([form]) for option in options]
    right = fmean(len(option.label.to(lang)) for option in shown if option.right)
    wrong = fmean(len(option.label.to(lang)) for option in shown if not option.right)
    assert right == pytest.approx(wrong, rel=0.15)


@pytest.mark.parametrize(("id", "measure"), [("entropy-range", entropy), ("gini-intuition", gini)])
def test_a_fresh_node_has_the_impurity_that_its_printed_counts_give(id, measure):
    for problem in variants(id, "value"):
        _size, *counts = numbers_in(problem.data["prompt"]["en"])
        assert right_label(problem) == f"{measure(counts):.3f}"


def test_the_gain_worked_from_the_printed_numbers_is_nearest_to_the_right_choice():
    for problem in variants("gain-meaning", "value"):
        parent, n1, h1, n2, h2 = numbers_in(problem.data["prompt"]["en"])
        worked = parent - (n1 * h1 + n2 * h2) / (n1 + n2)
        for option in problem.parts[0].options:
            assert (abs(float(option.label.en) - worked) < 0.01) == option.right


def test_no_wrongly_weighted_mean_happens_to_be_right():
    for problem in variants("weigh-children", "value"):
        terms = {o.right: [] for o in problem.parts[0].options}
        for option in problem.parts[0].options:
            a, b, h1, c, d, h2 = numbers_in(option.label.en)
            terms[option.right].append(a / b * h1 + c / d * h2)
        assert pytest.approx(terms[True][0]) not in terms[False]


def test_the_right_cut_beats_every_other_on_the_printed_ages():
    for problem in variants("numeric-cut", "value"):
        ages = [numbers_in(half) for half in problem.data["prompt"]["en"].split(";")]

        def worth(option, ages=ages):
            [cut] = numbers_in(option.label.en)
            low = [sum(age <= cut for age in group) for group in ages]
            return gain(low, [len(group) - n for group, n in zip(ages, low, strict=True)])

        assert max(problem.parts[0].options, key=worth).right


@pytest.mark.parametrize("id", ["pure-node", "entropy-range", "every-child"])
def test_a_ranking_follows_the_printed_counts(id):
    for problem in variants(id, "ranking"):
        [part] = problem.parts
        counts = [numbers_in(option.label.en) for option in part.options]
        scores = [gain(c[:2], c[2:]) if c[2:] else entropy(c) for c in counts]
        assert [sorted(scores).index(score) for score in scores] == list(part.ranks)


@pytest.mark.parametrize(
    ("id", "value"),
    [
        ("pure-node", entropy([99, 1])),
        ("pure-node", entropy([6, 4])),
        ("entropy-range", entropy([1, 1, 1])),
        ("gain-meaning", gain((5, 0), (3, 2))),
        ("gini-intuition", gini([3, 1])),
        ("weigh-children", gain((8, 0), (1, 1))),
        ("every-child", gain((1, 0), (9, 10))),
        ("every-child", gain((8, 2), (2, 8))),
        ("every-child", gain((9, 0), (1, 10))),
        ("every-child", gain((1, 0), (19, 20))),
    ],
)
def test_the_figures_quoted_in_explanations_are_right(id, value):
    assert f"{value:.3f}" in BANK[id].model_dump_json()
