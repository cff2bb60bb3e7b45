"""Reads what a function returned as an answer to its task, and judges it."""

import math
import sys
from functools import lru_cache
from typing import TypeAlias

from exercises.parts import TOLERANCE
from exercises.tasks.case import Case
from exercises.tasks.forms import Split
from grader.sandbox.outcomes import Outcome, Returned, Value

Answer: TypeAlias = float | str | tuple[str, tuple[tuple[str, "Answer"], ...]]
"""A number, an attribute's name, or a tree in a form that can key a cache."""


def read_answer(case: Case, outcome: Outcome | None) -> Answer | None:
    """The answer in an outcome, or None if it holds nothing of the kind that the task asks for."""
    if not isinstance(outcome, Returned):
        return None
    if type(value := outcome.value) is float and case.task.returns != "attribute":
        return value if math.isfinite(value) else None  # nearly every answer, so it comes first
    value = _unwrap(value)
    if case.task.returns == "tree":
        return _tree(value)
    if case.task.returns == "attribute":
        return value if isinstance(value, str) else None
    return _number(value)


def is_right(case: Case, answer: Answer | None) -> bool:
    """Whether it is a right answer, of which a choice or a tree may have many."""
    if case.task.numeric:
        return is_near(answer, case.expected)
    if case.task.returns == "tree":
        return answer is not None and not tree_faults(case, answer)
    return picks(answer, case.best)


def is_near(answer: Answer | None, value: float) -> bool:
    """Whether it is a number within the tolerance of this value."""
    return isinstance(answer, float) and abs(answer - value) <= TOLERANCE


def picks(answer: Answer | None, splits: list[Split]) -> bool:
    """Whether it is a threshold or an attribute that makes one of these splits."""
    if isinstance(answer, float):
        return any(split.low <= answer < split.high for split in splits)
    return any(split.attribute == answer for split in splits)


@lru_cache(maxsize=2048)  # most of a class grow the very same trees
def tree_faults(case: Case, answer: Answer) -> tuple[str, ...]:
    """The mistakes that the nodes of a tree show."""
    from exercises.tasks.trees import faults

    return faults(case.args, answer)


def _unwrap(value: Value) -> Value:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _number(value: Value) -> float | None:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return float(value) if abs(value) <= sys.float_info.max else None  # NaN fails this too


def _tree(value: Value) -> Answer | None:
    if isinstance(value, str):
        # An array that holds both rows and labels turns the labels into text.
        return float(value) if value.isascii() and value.isdecimal() else value
    if not isinstance(value, dict):
        return _number(value)
    if len(value) != 1:
        return None
    [(attribute, children)] = value.items()
    if not isinstance(attribute, str) or not isinstance(children, dict):
        return None
    # None and {} are how learners write a branch that no row reaches.
    grown = {str(k): _tree(_unwrap(v)) for k, v in children.items() if v not in (None, {})}
    branches = [(key, child) for key, child in sorted(grown.items()) if child is not None]
    return (attribute, tuple(branches)) if len(branches) == len(grown) else None


def is_undefined(outcome: Outcome | None) -> bool:
    """Whether the function returned NaN or an infinity."""
    value = _unwrap(outcome.value) if isinstance(outcome, Returned) else None
    return isinstance(value, float) and not math.isfinite(value)
