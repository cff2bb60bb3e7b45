"""Numeric forms, choices that stay last, and following a question through an edit."""

from dataclasses import replace

import pytest

from exercises.kinds.review import Data, review_kind
from exercises.problem import recipe
from exercises.quiz.bank import load_bank
from exercises.quiz.issued import is_replaced, reworded, todays_key
from exercises.refusal import Refusal
from grader.marking.typed import mark_typed
from reference import entropy

HEAD = '[q]\nsection = "3.4"\nask = "Ask"\nanswer = "Answer"\n[q.closed.f]\n'
NUMBER = 'type = "number"\nask = "How much?"\n'
POOL = 'right = ["max_depth=3"]\nwrong = ["max_depth=4", "max_depth=5", "b", "c", "d"]'


def bank(form):
    return load_bank({"questions.toml": HEAD + form})


def draws(form, count=12):
    item = recipe(review_kind(bank(form)), {"question": "q"})
    return [item.draw(seed) for seed in range(count)]


def labels(problem):
    return [option.label.en for option in problem.parts[0].options]


@pytest.mark.parametrize(
    ("typed", "verdict", "mistakes"),
    [("0,945", "correct", ()), ("0.96", "wrong", ()), ("0.652", "wrong", ("natural-log",))],
)
def test_a_number_is_marked_within_its_tolerance_and_its_mistake_named(typed, verdict, mistakes):
    form = NUMBER + "value = 0.94\ntolerance = 0.01\nmistakes = { natural-log = 0.652 }"
    [mark] = mark_typed(draws(form, 1)[0].parts, {"answer": typed})
    assert (mark.verdict, mark.mistakes) == (verdict, mistakes)


def test_drawn_numbers_fill_a_formula_and_give_the_key_which_stays_hidden():
    form = r"""type = "number"
    numbers = "node"
    ask = '{positives} $\frac{negatives}{size} + \frac{1}{2} + n_\text{size}$'
    value = "{entropy}"
    """
    for problem in draws(form):
        drawn = problem.data["drawn_from"]["numbers"]
        a, b = drawn["positives"], drawn["negatives"]
        fraction = rf"\frac{{{b}}}{{{a + b}}}"
        assert (
            problem.data["prompt"]["en"] == rf"{a} ${fraction} + \frac{{1}}{{2}} + n_\text{{size}}$"
        )
        assert problem.parts[0].key == pytest.approx(entropy([a, b]))
        assert str(problem.parts[0].key) not in str(problem.describe("q", "en", key=False))


def test_everyone_gets_the_last_choice_last_and_the_others_shuffled():
    problems = draws(POOL.replace('"b"', '{ en = "None of the above", last = true }'))
    assert {labels(problem)[-1] for problem in problems} == {"None of the above"}
    assert {problem.parts[0].answer.en for problem in problems} == set("ABC")
    problems = draws('right = [{ en = "None", last = true }]\nwrong = ["a", "b", "c", "d"]')
    assert {problem.parts[0].answer.en for problem in problems} == {"D"}


@pytest.mark.parametrize(
    ("form", "fault"),
    [
        (NUMBER, "needs `ask` and a `value`"),
        (NUMBER + 'value = "0,94"', "Write a number such as 0.25"),
        (NUMBER + "value = true", "`value`"),
        (NUMBER + "value = nan", "`value`"),
        (NUMBER + 'numbers = "node"\nvalue = "{entopy}"', "Did you mean `{entropy}`"),
        (NUMBER + "value = 0.12345\ntolerance = 0", "raise `tolerance`"),
        (NUMBER + "value = 1\nmistakes = { natural-log = 1.001 }", "would be marked right"),
        (NUMBER + "value = 1\nmistakes = { natural-lg = 2 }", "Did you mean `natural-log`"),
        (POOL + "\nvalue = 1", '`value` needs `type = "number"`'),
        ('type = "true-false"\nright = [{ en = "a", last = true }]', "`last` is for a choice"),
        (r'ask = "\(x\)"', "single quotes"),
    ],
)
def test_a_bad_form_names_its_file_and_the_fix(form, fault):
    with pytest.raises(Refusal, match=r"questions\.toml") as refusal:
        bank(form)
    assert fault in str(refusal.value)


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        (POOL.replace('"b"', '"quite another"'), {"b": "quite another"}),
        (POOL.replace('"b", "c", "d"', '"e", "d", "c", "b"'), {}),
        (POOL.replace('"max_depth=4", ', ""), {}),
        (
            'right = ["`max_depth=5`"]\nwrong = ["d", "c", "b", "`max_depth=3`", "`max_depth=4`"]',
            {f"max_depth={k}": f"`max_depth={k}`" for k in (3, 4, 5)},
        ),
    ],
    ids=["rewritten", "reordered and added to", "removed", "reworded, moved and rekeyed"],
)
def test_each_letter_keeps_its_meaning_and_its_key_through_an_edit(edited, changed):
    today = bank(edited)
    for issued in draws(POOL):
        shown = reworded(issued, today)
        assert labels(shown) == [changed.get(label, label) for label in labels(issued)]
        assert shown.parts[0].answer == issued.parts[0].answer
        assert len(shown.errata) == len(changed.keys() & set(labels(issued)))


def test_a_correction_keeps_the_numbers_that_were_drawn():
    form = 'numbers = "node"\nask = "Entopy of ({positives}, {negatives})?"\n'
    form += 'right = ["{entropy}"]\nwrong = ["{gini}"]'
    for issued in draws(form, 3):
        shown = reworded(issued, bank(form.replace("Entopy", "Entropy")))
        assert shown.data["prompt"]["en"] == issued.data["prompt"]["en"].replace("Ento", "Entro")
        assert shown.parts == issued.parts


@pytest.mark.parametrize(
    "form", [POOL, 'type = "order"\nask = "Sort"\norder = ["c", "b", "max_depth=3"]']
)
def test_a_problem_from_the_first_release_is_corrected_too(form):
    today = bank(form.replace("max_depth=3", "max_depth = 3"))
    for drawn in draws(form):
        issued = replace(drawn, data={k: v for k, v in drawn.data.items() if k != "drawn_from"})
        assert labels(reworded(issued, today)) == [x.replace("=3", " = 3") for x in labels(issued)]
        data = Data.model_validate(issued.data)
        assert todays_key(data, today) == data.key


def test_an_edit_that_cannot_reach_a_problem_from_the_first_release_is_known():
    form = 'numbers = "node"\nask = "Entopy of {size}?"\nright = ["{entropy}"]\nwrong = ["{gini}"]'
    data = Data.model_validate(draws(form, 1)[0].data | {"drawn_from": None})
    assert not is_replaced(data, bank(form))
    assert is_replaced(data, bank(form.replace("Entopy", "Entropy")))


def test_no_built_in_form_from_the_first_release_seems_edited():
    built_in = load_bank()
    for id, question in built_in.items():
        for name in question.closed:
            item = recipe(review_kind(built_in), {"question": id, "closed_form": name})
            assert not is_replaced(
                Data.model_validate(item.draw(0).data | {"drawn_from": None}), built_in
            )
