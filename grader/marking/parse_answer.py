"""Reads what a student typed for each part of a problem. It never judges an answer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from exercises.parts import Choice, Code, Number, Order, Part, Threshold, Tree, Written
from grader.marking.choices import Picks, read_picks
from grader.marking.marks import Unreadable
from grader.marking.numerals import TypedNumber
from grader.marking.on_paper import is_on_paper
from grader.marking.parse_number import read_answer_number
from grader.translation import translator

if TYPE_CHECKING:
    from reference.tree import Node

_ = translator("marking")

MAX_ANSWER = 20_000  # characters in the answer to one part

ParsedPart: TypeAlias = "TypedNumber | Picks | Node | str | Unreadable"


def parse_typed(parts: Sequence[Part], typed: Mapping[str, str]) -> dict[str, ParsedPart]:
    """By part id, the value that was typed or why it cannot be read. Blank parts are left out."""
    parsed: dict[str, ParsedPart] = {}
    for part in parts:
        if text := typed.get(part.id, "").strip():
            try:
                parsed[part.id] = _parse(part, text)
            except Unreadable as fault:
                parsed[part.id] = fault
    return parsed


def _parse(part: Part, text: str) -> ParsedPart:
    if len(text) > MAX_ANSWER:
        raise Unreadable(_("An answer may have at most {limit} characters.", limit=MAX_ANSWER))
    if isinstance(part, Tree | Code) and is_on_paper(text):
        return text
    match part:
        case Number() | Threshold():
            return read_answer_number(text, number_form(part))
        case Choice() | Order():
            return read_picks(part, text)
        case Tree():
            from grader.marking.parse_tree import read_tree  # imported late: it needs numpy
            from reference.table import Table

            return read_tree(text, Table(part.columns, part.rows), part.names)
        case Written():
            return text
        case _:
            raise Unreadable(_("Send code as a .py file or a notebook, not on the answer sheet."))


def number_form(part: Number | Threshold) -> str:
    """How a part's number may be spelled; see `read_answer_number`."""
    is_cut = isinstance(part, Threshold)
    sizes = [part.cuts[0].low, part.cuts[-1].high] if isinstance(part, Threshold) else [part.key]
    forms = {
        "cut": is_cut,
        "share": isinstance(part, Number) and part.ceiling == 1,
        "large": any(abs(size) >= 1000 for size in sizes),
        "result": not part.arithmetic,
    }
    return " ".join(name for name, applies in forms.items() if applies)
