"""What people write for a number is read, or refused with its cause. It is never misread."""

import contextlib
import math
import random
import sys

import pytest

from grader.marking.marks import Unreadable, credit
from grader.marking.parse_number import MAX_LENGTH, read_answer_number, read_number
from grader.marking.typed import mark_typed
from tests.problems import drawn, marks, pinned

READ = {
    0.048: [
        *("4,8×10^-2", "4,8·10⁻²", "4.8 x 10**(-2)", "4.8E-02", "0,94 - 0,89 = 0,048"),
        *("4,8.10^-2", "48 . 10⁻³", "0,048 ou 4,8%", "6/125 or 0.048", "a) 0,048", "Resp. 0,048"),
        *("O ganho é de aproximadamente 0,048 bits.", "o ganho vale 0,048"),
        *("0,048 (log base 2)", "0,048 (3 casas decimais)"),
    ],
    0.971: [
        *("np.float64(0.971)", "array([0.971])", "０，９７１", "0,971;", "≅ 0,971", "… => 0,971"),
        *("H(3/5, 2/5) = 0,971", "H(3,2) = 0,971", "H(S | a = 1) = 0,971", "R: 0,971"),
        *("Entropia do nó = 0,971", "Filho 1: 0,971", "a entropia é 0,971", "0,971 bits (aprox.)"),
        *("-0,6 log2 0,6 - 0,4 log₂ 0,4 = 0,971", "-(3/5)log2(3/5) - (2/5)log2(2/5) ≈ 0,971"),
    ],
    0.375: ["0,375 (3/8)", "0,38 (3/8)", "⅜", "= 1 - 0,625 = 0,375", "3/8 = 37,5%", "1 - 62,5%"],
    0.48: ["1 - (0,6² + 0,4²)", "1-(3/5)^2-(2/5)**2", "2(0,6)(0,4)", "2 x 0,6 x 0,4", "1 - [0,52]"],
    -0.36: ["-0,6²"],
    0.25: ["0,5(0,5)", "1/2²", "½²"],
    0.66: ["2/3 = 0,66"],
    1: ["1,000", "1.000"],
}

REFUSED = {
    "functions": ["H(3,2)", "Fraction(3, 8)", "sqrt(2)", "__import__('os')"],
    "logarithms": ["-0,6*log2(0,6) - 0,4*log2(0,4)", "H = ln 2"],
    "two values that differ": [
        "0,9 = 0,8",
        "1 - 0,6² - 0,4² = 0,52",
        "0,5 (3/8)",
        "3:8",
        "1½",
        "0,9 ou 0,8",
    ],
    "more than one number": [
        "(3,2)",
        "0,9 ou 0,8 ou 0,7",
        "H = 0,9; G = 0,48",
        "0,811 1/2",
        "0,9 e 1",
    ],
    "one decimal mark": ["1,000,000", "1.234,5"],
    "comparison": ["G < 0,48", "G != 0,48", "0,4 < G = 0,48"],
    "margin": ["0,48 +- 0,01", "0,48 ± 0,01"],
    "power of ten": ["4,8x10-2", "48.10^-3"],
    "between a number and a bracket": ["1 - 1/2(0,8)", "(1) 0,971"],
    "by zero": ["1/0"],
    "not a number": [
        "48 (por cento)",
        "talvez 0,9 ou 0,8",
        "0,9 (ou 1)",
        "não vale 1",
        "1) 0,9",
        "9^9^9",
        "2^0,5",
        "1e308*10",
        "0x1f",
        "1 // 2",
        "1 + %",
    ],
    "at most 500": ["1+" * 250 + "1"],
}


def refusal(text, form="share"):
    with pytest.raises(Unreadable) as raised:
        read_answer_number(text, form)
    return raised.value.text.en


def test_labels_remarks_and_arithmetic_are_read():
    for value, texts in READ.items():
        assert {text: read_answer_number(text, "share").value for text in texts} == dict.fromkeys(
            texts, value
        )


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    for text in REFUSED[cause]:
        assert cause in refusal(text), text


def test_a_separator_is_ambiguous_only_where_values_run_to_thousands():
    pay = pinned("threshold", values=[900, 1400, 1600], labels=["a", "a", "b"])
    assert "Write 1500 or 1.5000" in marks(pay, threshold="1.500")["threshold"].note.en
    assert marks(pay, threshold="pay <= (1400 + 1600)/2")["threshold"].verdict == "correct"
    small = pinned("threshold", values=[0.9, 1.4, 1.6], labels=["a", "a", "b"])
    assert marks(small, threshold="1.500")["threshold"].verdict == "correct"


def test_without_arithmetic_a_result_may_still_show_its_working():
    for text in ("1 - 0,52 = 0,48", "12/25", "4,8×10^-1", "0,48 (1 - 0,52)"):
        assert read_answer_number(text, "result").value == 0.48
    assert "do the arithmetic" in refusal("1 - 0,52", "result")


def test_an_instructors_points_are_one_plain_number():
    with pytest.raises(Unreadable):
        read_number("1-2")


def spell(rng, key):
    """A right value in a random notation, with random things around it."""
    mark = rng.choice(".,")
    digits = f"{key:.{rng.randint(3, 8)}f}".replace(".", mark)
    other = round(rng.uniform(0.1, 3), 2)
    times, minus = rng.choice(["*", "×", " x ", " · "]), rng.choice(["-", " - ", " − ", "–"])
    arithmetic = rng.choice(
        [
            f"{key + other:.4f}{minus}{other}",
            f"({key / 4:.5f} + {key / 4:.5f}){times}2",
            f"{key + other**2:.4f}{minus}{other}{rng.choice(['²', '^2', '**2'])}",
        ]
    ).replace(".", mark)
    value = rng.choice(
        [
            digits,
            digits.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
            f"{round(key * 7000)}{rng.choice(['/', ' / ', '÷'])}7000",
            f"{key:.6e}",
            f"{key * 100:.2f}{times}10{rng.choice(['^-2', '⁻²', '**(-2)'])}".replace(".", mark),
            f"np.float64({key!r})",
            arithmetic,
        ]
    )
    label = rng.choice(["H", "R", "Entropia do nó 2", "G(3/5, 2/5)", "…", "-p log2 p", ""])
    sides = [side for side in (label, arithmetic) if rng.random() < 0.5]
    before = "".join(side + rng.choice(["=", " = ", " ≈ ", " ≅ ", " => ", ": "]) for side in sides)
    remark = rng.choice(["", "", " bits", " (aprox.)", f" ({round(key * 9000)}/9000)"])
    return before + value + remark + rng.choice(["", "", ";", ".", " "])


def test_right_numbers_in_random_notations_earn_full_marks():
    rng = random.Random(16)
    for kind in ("entropy", "gini", "gain", "regression"):
        for seed in range(3):
            parts = drawn(kind, seed).parts
            for _ in range(40):
                typed = {part.id: spell(rng, part.key) for part in parts}
                assert credit(mark_typed(parts, typed)) == 1, typed


PIECES = [*"0123456789.,()[]+-*/^=:;%~<>x e²⁻½…\0\n", "log", "H(", "1e308", "0,5", " (", "bits"]


def test_any_text_is_a_finite_number_or_unreadable_within_bounded_work():
    """Work is counted in Python calls, since no test is timed."""
    rng = random.Random(16)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 12))) for _ in range(3000)]
    for _ in range(300):
        head, tail = ("".join(rng.choices(PIECES, k=rng.randint(1, 2))) for _ in range(2))
        texts.append(f"{head * 240}"[:249] + "1" + f"{tail * 240}"[:249])
    texts += ["(" * 70 + "1" + ")" * 70, "(" * 240 + "1" + ")" * 240, "-" * 148 + "1", "1=" * 249]
    calls = 0

    def count(_frame, event, _argument):
        nonlocal calls
        calls += event == "call"

    for text in texts:
        calls = 0
        sys.setprofile(count)
        try:
            with contextlib.suppress(Unreadable):
                assert math.isfinite(float(read_answer_number(text, "share cut").echo.en)), text
        finally:
            sys.setprofile(None)
        assert calls < 200 * MAX_LENGTH, text
