"""A wrong number gets the plainest explanation, and none where the fit is chance."""

import random
from collections import Counter

import pytest

from exercises.mistakes import MISTAKES
from exercises.parts import Number
from grader.marking.results import remarks
from grader.marking.typed import mark_typed
from tests.problems import drawn, marks, pinned

CHAPTER = pinned("gain", children=[[6, 2], [3, 3]])  # its gain is 0.04813


@pytest.mark.parametrize("typed", ["0,48", "0,480", "0,481", "0,49", "4,8", "48", "0,0048"])
def test_a_right_value_times_a_power_of_ten_is_named(typed):
    mark = marks(CHAPTER, gain=typed)["gain"]
    assert (mark.credit, mark.mistakes) == (0, ("decimal-point",))


@pytest.mark.parametrize("typed", ["0,5", "5", "0,473", "-0,48"])
def test_a_value_that_is_only_near_such_a_one_is_not(typed):
    assert "decimal-point" not in marks(CHAPTER, gain=typed)["gain"].mistakes


def test_a_slipped_point_sends_nobody_to_the_section_on_entropy():
    mark = marks(CHAPTER, gain="0,48")["gain"]
    *_, said = remarks(CHAPTER.parts[-1], mark, MISTAKES, released=False)
    assert said.en.endswith("makes sense here.")


def test_the_point_may_slip_in_a_value_that_follows_through():
    worked = marks(CHAPTER, parent="0,960", weighted="0,892", gain="0,68")
    assert worked["gain"].mistakes == ("decimal-point",)


@pytest.mark.parametrize("kind", ["gain", "best-attribute", "root"])
def test_zeros_in_every_step_get_no_name(kind):
    for seed in range(3):
        problem = drawn(kind, seed)
        zeros = {part.id: "0" for part in problem.parts if isinstance(part, Number)}
        assert not any(mark.mistakes for mark in mark_typed(problem.parts, zeros))


def test_a_zero_that_the_working_explains_is_named():
    worked = marks(
        CHAPTER, parent="9/14", child1="6/8", child2="3/6", weighted="9/14", gain="0,000"
    )
    assert worked["child2"].mistakes == ("proportion-for-entropy",)
    pure = pinned("gain", children=[[4, 0], [5, 5]])
    worked = marks(pure, parent="0,940", child1="0", child2="1", weighted="0")
    assert worked["weighted"].mistakes == ("one-child",)


def test_rounding_goes_before_a_method_that_lands_nearby():
    problem = pinned("gain", children=[[5, 1], [1, 7]])
    assert problem.parts[-1].answer.en == "0.396"
    assert marks(problem, gain="0,402")["gain"].mistakes == ("gain-ratio",)
    mark = marks(problem, gain="0,40")["gain"]
    assert (mark.credit, mark.mistakes) == (0.5, ("coarse-rounding",))


def test_under_5_percent_of_random_wrong_numbers_get_a_name():
    """The figures in docs/marking.md; `pytest -s` prints them."""
    rng, wrong, named = random.Random(16), Counter(), Counter()
    for kind in ("entropy", "gini", "gain", "best-attribute", "root", "threshold", "regression"):
        for seed in range(8):
            parts = drawn(kind, seed).parts
            for place, part in enumerate(parts):
                if not isinstance(part, Number):
                    continue
                tops = {kind: part.ceiling or 2 * part.key}
                if "no-subtraction" in part.wrong and part.ceiling:
                    tops["near a gain"] = 2 * part.key
                for name, top in list(tops.items()) * (300 // len(parts)):
                    typed = {part.id: f"{rng.uniform(0, top):.3f}"}
                    if (mark := mark_typed(parts[: place + 1], typed)[-1]).credit == 0:
                        wrong[name] += 1
                        named[name] += bool(mark.mistakes)
    print({name: f"{named[name] / count:.1%} of {count}" for name, count in wrong.items()})
    del wrong["near a gain"]
    assert all(named[kind] < 0.05 * count for kind, count in wrong.items())
