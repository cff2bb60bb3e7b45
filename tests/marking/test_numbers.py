import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.mistakes import MISTAKES
from exercises.stored_parts import dump_parts, load_parts
from grader.marking.marks import Unreadable, credit
from grader.marking.parse_number import read_answer_number, read_number
from grader.marking.results import message
from grader.marking.typed import mark_typed
from tests.problems import drawn, marks, pinned, verdicts

CHAPTER = pinned("gain", children=[[6, 2], [3, 3]])


def steps(*values):
    return dict(zip((part.id for part in CHAPTER.parts), values, strict=True))


@pytest.mark.parametrize(
    "text", [".48", "0,48", "0.480", "12/25", "4.8e-1", " 0, 48 ", "≈ 0,48", "+,48"]
)
def test_a_number_may_be_typed_in_many_ways(text):
    assert verdicts(pinned("gini", counts=[6, 4]), gini=text) == ["correct"]


@pytest.mark.parametrize(
    ("text", "value"), [("0.940", 0.94), ("1,000", 1), ("−0", 0), ("– 0,5", -0.5), ("1 bit", 1)]
)
def test_one_comma_or_point_is_always_the_decimal_mark(text, value):
    assert read_number(text).value == value


@pytest.mark.parametrize(
    "text",
    [
        "abc",
        "nan",
        "inf",
        "1/0",
        "1e999",
        "1.234,5",
        "1 1/2",
        "0,9 0,8",
        "%",
        "0,48 =",
        "1_0",
        "9" * 99,
    ],
)
def test_what_is_no_number_is_unreadable_and_not_wrong(text):
    assert verdicts(pinned("gini", counts=[6, 4]), gini=text) == ["unreadable"]


@pytest.mark.parametrize(
    "text",
    ["G = 0,48", "1 - 0,6² - 0,4² = 0,48", "G(pai) = 2*(6/10)*(4/10) ≈ 12/25", "0,48.", "0,480…"],
)
def test_a_result_may_end_its_working_or_its_sentence(text):
    assert verdicts(pinned("gini", counts=[6, 4]), gini=text) == ["correct"]


@pytest.mark.parametrize("text", ["0,9 child1 = 0,48", "0,5 ou = 0,48", "G <= 0,48"])
def test_two_answers_on_a_line_are_not_one(text):
    assert verdicts(pinned("gini", counts=[6, 4]), gini=text) == ["unreadable"]


def test_only_a_share_may_be_a_percentage():
    assert marks(pinned("gini", counts=[6, 4]), gini="48,0 %")["gini"].read.pt == "0,480"
    amounts = pinned("regression", children=[[1, 3], [5, 7]])
    assert marks(amounts, parent="5%")["parent"].verdict == "unreadable"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("x <= 35,5", "correct"), ("faixa etária ≤ 35", "correct"), ("x < 36", "unreadable")],
)
def test_a_cut_may_be_written_as_its_test(text, verdict):
    problem = pinned("threshold", values=[30, 35, 36], labels=["a", "a", "b"])
    assert marks(problem, threshold=text)["threshold"].verdict == verdict


def test_a_stored_count_is_still_a_count():
    parts = load_parts(dump_parts(drawn("greedy-trap").parts))
    errors = parts[-1].answer.pt
    assert errors.isdecimal()
    right, wrong = (mark_typed(parts, {"best_errors": x})[-1] for x in (f"{errors} erros", "99"))
    assert right.verdict == "correct"
    assert "not the right count" in wrong.note.en


@given(st.text() | st.text("0123456789.,/e-+ =%H"))
def test_any_text_is_a_finite_number_or_unreadable(text):
    with contextlib.suppress(Unreadable):
        assert math.isfinite(read_answer_number(text, "share").value)


@pytest.mark.parametrize(
    ("typed", "right"), [("0.048", True), ("0.049", True), ("0.046", False), ("0.045", False)]
)
def test_the_tolerance_is_absolute_and_rounded_steps_do_not_widen_it(typed, right):
    mark = marks(CHAPTER, **steps("0,940", "0,811", "1", "0,892", typed))["gain"]
    assert mark.credit == right


def test_the_edge_of_the_tolerance_is_inside_it():
    problem = pinned("gini", counts=[6, 4])
    assert verdicts(problem, gini="0.482") == verdicts(problem, gini="0.478") == ["correct"]


@pytest.mark.parametrize(
    ("problem", "part", "typed", "mistake"),
    [
        (pinned("entropy", counts=[1, 1]), "entropy", "0.301", "log10"),
        (pinned("entropy", counts=[9, 5]), "entropy", "0.652", "natural-log"),
        (pinned("entropy", counts=[9, 5]), "entropy", "0.531", "one-term"),
        (pinned("entropy", counts=[9, 5]), "entropy", "-40.139", "raw-counts"),
        (pinned("entropy", counts=[9, 5]), "entropy", "9/14", "proportion-for-entropy"),
        (pinned("entropy", counts=[9, 5]), "entropy", "0.459", "gini-for-entropy"),
        (pinned("gini", counts=[5, 12, 3]), "gini", "0.445", "missing-one-minus"),
        (pinned("gini", counts=[6, 4]), "gini", "0.24", "half-gini"),
        (pinned("gini", counts=[6, 4]), "gini", "0", "unsquared"),
        (pinned("gini", counts=[6, 4]), "gini", "0.971", "entropy-for-gini"),
        (CHAPTER, "gain", "−0.871", "unweighted-sum"),
        (CHAPTER, "gain", "0.035", "unweighted-mean"),
        (CHAPTER, "gain", "0.129", "one-child"),
        (CHAPTER, "gain", "0.892", "no-subtraction"),
        (CHAPTER, "weighted", "0.919", "swapped-weights"),
        (CHAPTER, "child1", "0.925", "parent-denominator"),
        (pinned("gain", children=[[2, 3], [4, 0], [3, 2]]), "gain", "0.156", "gain-ratio"),
        (pinned("regression", children=[[1, 2, 9], [10, 14]]), "child1", "19", "sample-variance"),
        (pinned("regression", children=[[1, 2, 9], [10, 14]]), "child2", "2", "std-for-variance"),
        (pinned("regression", children=[[1, 2, 9], [10, 14]]), "child1", "38", "sum-of-squares"),
    ],
)
def test_a_hand_calculation_gone_wrong_is_named(problem, part, typed, mistake):
    mark = marks(problem, **{part: typed})[part]
    assert (mark.verdict, mark.credit) == ("wrong", 0)
    assert mistake in mark.mistakes


def test_earlier_steps_narrow_down_mistakes_that_coincide():
    assert set(marks(CHAPTER, gain="-0.048")["gain"].mistakes) == {"sign", "reversed-gain"}
    worked = marks(CHAPTER, **steps("0.940", "0.811", "1", "0.892", "-0.048"))
    assert worked["gain"].mistakes == ("reversed-gain",)


def test_a_slip_in_one_step_costs_that_step_alone():
    assert verdicts(CHAPTER, **steps("0.900", "0.811", "1", "0.892", "0.008")) == [
        "wrong",
        *["correct"] * 3,
        "follow-through",
    ]


def test_an_error_is_carried_over_a_step_left_blank():
    assert verdicts(CHAPTER, **steps("0.940", "0.700", "1", "", "0.111"))[-1] == "follow-through"


def test_a_mistake_is_named_on_the_students_own_earlier_values():
    worked = marks(CHAPTER, **steps("0.940", "0.700", "1", "0.850", "0.090"))
    assert worked["weighted"].mistakes == ("unweighted-mean",)
    assert worked["gain"].verdict == "follow-through"


@pytest.mark.parametrize(
    "values",
    [["0"] * 5, ["0.5"] * 4 + ["0"], ["7", "3", "10", "6", "1"], ["0.3", "0", "0", "0", "0.3"]],
)
def test_made_up_steps_earn_nothing(values):
    assert credit(list(marks(CHAPTER, **steps(*values)).values())) == 0


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_zeros_earn_nothing_on_any_variant(criterion):
    for seed in range(50):
        problem = drawn("gain", seed, criterion=criterion)
        assert set(verdicts(problem, **{part.id: "0" for part in problem.parts})) == {"wrong"}


def test_coarse_rounding_earns_half_unless_three_decimals_were_claimed():
    problem = pinned("entropy", counts=[4, 1])  # 0.7219
    mark = marks(problem, entropy="0,73")["entropy"]
    assert (mark.verdict, mark.credit, mark.mistakes) == ("partial", 0.5, ("coarse-rounding",))
    assert verdicts(problem, entropy="0,730") == verdicts(problem, entropy="0,7") == ["wrong"]


def test_any_threshold_that_makes_the_best_partition_is_right():
    problem = pinned("threshold", values=[30, 35, 36, 40, 50], labels=list("aabba"))
    right = [verdicts(problem, threshold=t)[0] == "correct" for t in ("35", "35,5", "36", "99")]
    assert right == [True, True, False, False]


def test_the_gain_of_a_students_own_cut_follows_through():
    problem = pinned("threshold", values=[30, 35, 36, 40, 50], labels=list("aabba"))
    worked = marks(problem, threshold="45", gain="0.171")
    assert "missed-cut" in worked["threshold"].mistakes
    assert worked["gain"].verdict == "follow-through"


def test_a_message_echoes_and_explains_but_holds_the_key_only_once_released():
    part, mark = CHAPTER.parts[3], marks(CHAPTER, weighted="0.906")["weighted"]
    before = message(part, mark, MISTAKES, "pt-BR", released=False)
    assert before.startswith("Lido como 0,906. Você não ponderou os filhos")
    assert "0,892" not in before
    assert message(part, mark, MISTAKES, "pt-BR", released=True).endswith("Gabarito: 0,892.")
