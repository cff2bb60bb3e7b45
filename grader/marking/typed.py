"""Marks what a student typed for one problem, a part at a time and in order."""

from collections.abc import Mapping, Sequence
from typing import Any

from exercises.parts import Choice, Number, Order, Part, Threshold, Tree
from exercises.text import Text
from grader.marking.choices import mark_choice, mark_order
from grader.marking.marks import PartMark, Unreadable
from grader.marking.numbers import EarlierSteps, mark_number, mark_threshold
from grader.marking.on_paper import is_on_paper
from grader.marking.parse_answer import parse_typed
from grader.translation import translator

_ = translator("marking")


def mark_typed(parts: Sequence[Part], typed: Mapping[str, str]) -> tuple[PartMark, ...]:
    """A mark for every part, from the text typed for each part's id."""
    parsed, earlier, marks = parse_typed(parts, typed), EarlierSteps(), []
    for part in parts:
        marks.append(_mark(part, parsed.get(part.id), earlier))
        if isinstance(part, Number) and part.id not in earlier.steps:
            earlier.skip(part)
    return tuple(marks)


def _mark(part: Part, value: Any, earlier: EarlierSteps) -> PartMark:
    if value is None:
        return PartMark(part.id, "blank")
    if isinstance(value, Unreadable):
        return PartMark(part.id, "unreadable", note=value.text)
    match part:
        case Number():
            return mark_number(part, value, earlier)
        case Threshold():
            return mark_threshold(part, value, earlier)
        case Choice():
            return mark_choice(part, value, earlier)
        case Order():
            return mark_order(part, value)
        case Tree() if not isinstance(value, str):
            from grader.marking.trees import mark_tree  # imported late: it needs numpy

            return mark_tree(part, value)
    note = _("Your instructor will read and mark this answer.")
    read = None if is_on_paper(value) else Text.same(value)
    return PartMark(part.id, "pending", read=read, note=note)
