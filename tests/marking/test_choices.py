import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.parts import Choice, Option, Order
from exercises.text import Text
from grader.marking.typed import mark_typed
from tests.problems import drawn, marks, pinned, verdicts

A, B = [[6, 2], [3, 3]], [[4, 1], [5, 4]]
CHAPTER = pinned("best-attribute", splits={"A": A, "B": B})
PURITY = pinned("purity", nodes=[[6, 4], [10, 0], [50, 50], [90, 10]])


@pytest.mark.parametrize(
    "text", ["B", "b", "(b)", "b.", "Letra B", "opção b", "district", " REGIAO "]
)
def test_a_choice_is_its_letter_or_its_name_in_either_language(text):
    problem = pinned("best-attribute", splits={"shift": B, "district": A}, story="commute")
    assert marks(problem, best=text)["best"].verdict == "correct"


def test_an_option_named_by_a_letter_keeps_it():
    problem = pinned("best-attribute", splits={"B": B, "A": A})
    assert marks(problem, best="A")["best"].verdict == "correct"


def test_either_of_two_tied_options_is_right():
    problem = pinned("best-attribute", splits={"A": A, "B": A[::-1], "C": B})
    assert [verdicts(problem, best=x)[-1] for x in "ABC"] == ["correct", "correct", "wrong"]


@pytest.mark.parametrize("text", ["C", "A; B", "AB", "maybe", "()"])
def test_anything_but_one_option_is_unreadable(text):
    assert marks(CHAPTER, best=text)["best"].verdict == "unreadable"


def test_the_highest_of_a_students_own_gains_follows_through():
    worked = marks(CHAPTER, gain_A="0,035", gain_B="0,084", best="B")
    assert "unweighted-mean" in worked["gain_B"].mistakes
    assert worked["best"].verdict == "follow-through"


def test_with_right_gains_the_wrong_choice_is_just_the_lowest_gain():
    worked = marks(CHAPTER, gain_A="0,048", gain_B="0,045", best="B")
    assert worked["best"].mistakes == ("lowest-gain",)


@pytest.mark.parametrize("text", ["B; D; A; C", "b,d,a,c", "BDAC", "B < D < A < C", "B, D, A e C"])
def test_an_order_may_be_listed_in_many_ways(text):
    assert verdicts(PURITY, order=text) == ["correct"]


@pytest.mark.parametrize(("text", "mistake"), [("CADB", "reversed-order"), ("BADC", "raw-counts")])
def test_a_wrong_order_is_named(text, mistake):
    assert marks(PURITY, order=text)["order"].mistakes == (mistake,)


def test_equally_pure_nodes_may_come_either_way():
    problem = pinned("purity", nodes=[[9, 1], [2, 18], [5, 5]])
    assert verdicts(problem, order="ABC") == verdicts(problem, order="BAC") == ["correct"]


def test_several_choices_must_all_be_right():
    options = tuple(Option(Text.same(f"claim {k}"), right=k < 2) for k in range(3))
    parts = [Choice("answer", Text.same("Answer"), options, several=True)]
    credits = [mark_typed(parts, {"answer": x})[0].credit for x in ("b and a", "A", "A;B;C")]
    assert credits == [1, 0, 0]


FIVE = tuple(Option(Text.same(f"claim {k}"), right=k == 1) for k in range(5))


@pytest.mark.parametrize(
    ("text", "read"),
    [("B e D", "B; D"), ("a, b e d", "A; B; D"), ("b e e", "B; E"), ("b; e; d", "B; D; E")],
)
def test_the_portuguese_and_is_not_the_fifth_choice(text, read):
    parts = [Choice("answer", Text.same("Answer"), FIVE, several=True)]
    assert mark_typed(parts, {"answer": text})[0].read.en == read


@pytest.mark.parametrize("text", ["a b c e d", "A, B, C, E e D"])
def test_an_order_of_five_has_its_e_once(text):
    parts = [Order("order", Text.same("Order"), FIVE, (0, 1, 2, 4, 3))]
    assert mark_typed(parts, {"order": text})[0].verdict == "correct"


@pytest.mark.parametrize(("text", "read"), [("V", "A"), ("f", "B"), ("T", "A"), ("falso", "B")])
def test_true_and_false_may_be_abbreviated(text, read):
    problem = drawn("review", question="pure-node", closed_form="claim")
    assert marks(problem, answer=text)["answer"].read.en == read


@given(st.text() | st.text("ABCDe;, "))
def test_any_text_gets_a_verdict(text):
    assert verdicts(PURITY, order=text)[0] in ("correct", "wrong", "blank", "unreadable")
