from random import Random

import pytest

from exercises.parts import Number
from exercises.text import Text
from grader.course.reports import similarity
from grader.course.reports.similarity import CopyFinder, numbers_needed
from grader.marking.typed import mark_typed
from grader.render.report_data import Person
from tests.courses import GAIN, make_course, write

DRAWN = "".join(f'[[item]]\nid = "q{n}"\nkind = "gain"\n' for n in (1, 2, 3))
KEYS = [0.912, 0.544, 0.731, 0.655, 0.257]
OTHER = [0.811, 0.469, 0.992, 0.702, 0.109]


def add(finder, name, keys, typed=(), wrong=None):
    """A student with one item, on which `wrong` is where a named mistake leads."""
    parts = [
        Number(f"p{k}", Text.same(""), key, {"log10": (wrong[k],)} if wrong else {})
        for k, key in enumerate(keys)
    ]
    marks = mark_typed(parts, {f"p{k}": f"{value:.3f}" for k, value in enumerate(typed)})
    finder.add(Person(name, name), {"q1": parts}, {"q1": [marks]})


def pairs(finder, needed=3):
    return [(x.student, *(who.student for who in x.classmates)) for x in finder.suspects(needed)]


def test_a_copied_sheet_is_a_lead_and_costs_nothing(tmp_path):
    course = make_course(tmp_path, DRAWN, students=4)
    write(course.folder / "secret", "the same variants on every run")
    course.run("generate", "hw1", "--out", tmp_path / "handouts")
    theirs = course.key_sheet("001")
    course.grade({"002/answers.txt": theirs, "003/answers.txt": course.key_sheet("003")})
    before = course.grades()
    (lead,) = course.json("report", "hw1")["leads"]
    assert (lead["student"], [who["student"] for who in lead["classmates"]]) == ("002", ["001"])
    assert course.grades() == before


def test_pinned_items_never_count(tmp_path):
    course = make_course(tmp_path, GAIN)
    alike = "[q1]\nparent = 0.71\nchild1 = 0.62\nchild2 = 0.53\nweighted = 0.44\ngain = 0.35\n"
    course.grade({f"{id}/answers.txt": alike for id in course.students})
    assert course.json("report", "hw1")["leads"] == []


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        (KEYS, True),
        ([key + 0.002 for key in KEYS], True),
        ([key - 0.002 for key in KEYS], True),
        (KEYS[:3], True),
        (KEYS[:2], False),
        ([*KEYS[:4], 0.3], False),
        ([key + 0.003 for key in KEYS], False),
        (OTHER, False),
    ],
)
def test_every_typed_number_must_fit_and_there_must_be_enough(typed, found):
    finder = CopyFinder()
    add(finder, "source", KEYS)
    add(finder, "sheet", OTHER, typed)
    assert pairs(finder) == [("sheet", "source")] * found


def test_a_classmates_mistaken_sheet_can_be_copied_too():
    finder, mistaken = CopyFinder(), [key * 0.301 for key in KEYS]
    add(finder, "source", KEYS, mistaken, wrong=mistaken)
    add(finder, "sheet", OTHER, mistaken)
    assert pairs(finder) == [("sheet", "source")]


def test_numbers_that_a_students_own_mistake_explains_are_no_lead():
    finder = CopyFinder()
    add(finder, "source", KEYS)
    add(finder, "sheet", OTHER, KEYS, wrong=KEYS)
    assert pairs(finder) == []


def test_one_value_typed_everywhere_is_no_lead():
    finder = CopyFinder()
    add(finder, "source", [1.0] * 5)
    add(finder, "sheet", OTHER, [1.0] * 5)
    assert pairs(finder) == []


@pytest.mark.parametrize(("holders", "expected"), [(2, [("sheet", "0", "1")]), (4, [])])
def test_a_variant_that_many_hold_points_at_nobody(holders, expected):
    finder = CopyFinder()
    for number in range(holders):
        add(finder, str(number), KEYS)
    add(finder, "sheet", OTHER, KEYS)
    assert pairs(finder) == expected


def test_a_larger_class_needs_more_numbers():
    sizes = (1, 35, 36, 249, 251, 1_767, 1_768, 12_499, 12_501, 50_000)
    assert list(map(numbers_needed, sizes)) == [3, 3, 4, 4, 5, 5, 6, 6, 7, 7]


def test_among_many_wrong_sheets_only_the_copy_is_found_and_few_are_compared(monkeypatch):
    dice, finder, compared = Random(1), CopyFinder(), []
    for number in range(1_500):
        keys, typed = ([dice.uniform(0.5, 1) for _ in range(5)] for _ in range(2))
        add(finder, str(number), keys, typed)
    add(finder, "sheet", OTHER, keys)
    real = similarity._suspected_copy
    monkeypatch.setattr(
        similarity,
        "_suspected_copy",
        lambda sheet, near, n: compared.extend(near) or real(sheet, near, n),
    )
    assert pairs(finder, numbers_needed(1_501)) == [("sheet", "1499")]
    assert len(compared) < 1_500
