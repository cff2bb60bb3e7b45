"""Computes a student's final grade from their grades on the sets, exactly and without any I/O."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from grader.clock import now
from grader.course.config import Category, FinalSettings
from grader.course.grades.grade import ItemGrade, SetGrade
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet

State = Literal["graded", "missing", "awaited", "not due", "withheld", "hidden"]
"""Work is "awaited" until the staff enter it. The last two are a student's view: of a set whose
marks they may not see yet, and of one that they may not see at all."""


@dataclass(frozen=True)
class SetShare:
    """What one set gives to a category."""

    problem_set: ProblemSet
    state: State
    points: Fraction | None = None
    """None if the set does not count yet."""
    provisional: bool = False
    pending: bool = False
    dropped: bool = False

    @property
    def share(self) -> Fraction:
        assert self.points is not None
        return self.points / exact(self.problem_set.max_points)


@dataclass(frozen=True)
class CategoryGrade:
    category: Category
    sets: tuple[SetShare, ...]
    grade: Fraction | None
    """On the final grade's scale, and not rounded. None if no set counts yet."""


@dataclass(frozen=True)
class FinalGrade:
    student: EnrolledStudent
    categories: tuple[CategoryGrade, ...]
    grade: float | None
    """Rounded. None if no set counts yet."""

    @property
    def sets(self) -> list[SetShare]:
        return [own for category in self.categories for own in category.sets]

    @property
    def provisional(self) -> bool:
        """A dropped set is among those that make it so, since it may yet pass another."""
        return any(own.provisional for own in self.sets)

    @property
    def pending(self) -> bool:
        return any(own.pending for own in self.sets)

    @property
    def to_come(self) -> list[str]:
        """The sets that do not count yet."""
        return [own.problem_set.id for own in self.sets if own.points is None]


def exact(number: float) -> Fraction:
    """The number that a float stands for: 0.1 is a tenth, and 1 / 3 a third."""
    return Fraction(number).limit_denominator(1_000_000)


def round_half_up(value: Fraction, decimals: int) -> float:
    return float(Fraction(math.floor(value * 10**decimals + Fraction(1, 2)), 10**decimals))


def set_share(problem_set: ProblemSet, grade: SetGrade) -> SetShare:
    """Missing work counts 0 once it is due for this student, or its solutions are out."""
    if grade.points is not None or grade.provisional:
        points = sum(map(_exact_points, grade.items), Fraction())
        return SetShare(problem_set, "graded", points, grade.provisional, grade.pending)
    due = grade.policy.due
    if (due and due < now()) or grade.policy.released:
        return SetShare(problem_set, "missing", Fraction())
    return SetShare(problem_set, "not due")


def final_grade(
    settings: FinalSettings, student: EnrolledStudent, shares: Mapping[str, SetShare]
) -> FinalGrade:
    """The weighted mean of the categories that have a grade. `shares` has this student's sets."""
    categories = tuple(
        _category(each, [shares[id] for id in each.sets if id in shares], exact(settings.scale))
        for each in settings.category
    )
    counted = [(exact(c.category.weight), c.grade) for c in categories if c.grade is not None]
    if not counted:
        return FinalGrade(student, categories, None)
    weights = sum(weight for weight, _grade in counted)
    mean = sum((weight * grade for weight, grade in counted), Fraction()) / weights
    return FinalGrade(student, categories, round_half_up(mean, settings.decimals))


def _category(category: Category, sets: Sequence[SetShare], scale: Fraction) -> CategoryGrade:
    counted = sorted((own for own in sets if own.points is not None), key=lambda own: own.share)
    if not counted:
        return CategoryGrade(category, tuple(sets), None)
    drop = min(category.drop, len(counted) - 1)
    lowest, kept = {own.problem_set.id for own in counted[:drop]}, counted[drop:]
    marked = tuple(replace(own, dropped=own.problem_set.id in lowest) for own in sets)
    return CategoryGrade(category, marked, scale * sum(own.share for own in kept) / len(kept))


def _exact_points(own: ItemGrade) -> Fraction:
    """An item's points are rounded to six places, by which three thirds would fall short of 1."""
    mark = own.counting and own.counting.mark
    if own.points and mark and not (own.override or own.item.annulled):
        return exact(own.item.points) * exact(mark.credit) * exact(own.lateness)
    return exact(own.points or 0)
