"""Marks what a student typed for one problem, a part at a time and in order."""

from collections.abc import Mapping, Sequence

from exercises.parts import Choice, Number, Order, Part, Threshold, Tree, Written
from exercises.text import Text
from grader.marking.choices import mark_choice, mark_order, read_picks
from grader.marking.marks import PartMark, Unreadable
from grader.marking.numbers import EarlierSteps, mark_number, mark_threshold
from grader.marking.parse_number import read_cut, read_result
from grader.translation import translator

_ = translator("marking")

MAX_ANSWER = 20_000
"""Characters in the answer to one part."""


def mark_typed(parts: Sequence[Part], typed: Mapping[str, str]) -> tuple[PartMark, ...]:
    """A mark for every part, from the text typed for each part's id.

    Each mark echoes what was `read`, so two answers with equal echoes are the same answer, and one
    that is `unreadable` says in its `note` how to put it right.
    """
    trail = EarlierSteps()
    marks = []
    for part in parts:
        text = typed.get(part.id, "").strip()
        try:
            marks.append(_mark(part, text, trail) if text else PartMark(part.id, "blank"))
        except Unreadable as fault:
            marks.append(PartMark(part.id, "unreadable", note=fault.text))
        if isinstance(part, Number) and part.id not in trail.steps:
            trail.skip(part)
    return tuple(marks)


def _mark(part: Part, text: str, trail: EarlierSteps) -> PartMark:
    if len(text) > MAX_ANSWER:
        raise Unreadable(_("An answer may have at most {limit} characters.", limit=MAX_ANSWER))
    match part:
        case Number():
            return mark_number(part, read_result(text, share=part.ceiling == 1), trail)
        case Threshold():
            return mark_threshold(part, read_cut(text), trail)
        case Choice():
            return mark_choice(part, read_picks(part, text), trail)
        case Order():
            return mark_order(part, read_picks(part, text))
        case Tree():
            from grader.marking.trees import mark_tree  # it alone needs numpy

            return mark_tree(part, text)
        case Written():
            note = _("Your instructor will read and mark this answer.")
            return PartMark(part.id, "pending", read=Text.same(text), note=note)
        case _:
            raise Unreadable(_("Send code as a .py file or a notebook, not on the answer sheet."))
