"""Finds answers that a sheet would lose: those typed in a comment, or inside a written answer.

Comments and prose are free text, so a line is a fault only while the part that it fits is blank.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from exercises.parts import Code, Part, Tree, Written
from exercises.text import Text, fold
from grader.marking.marks import Unreadable
from grader.marking.parse_answer import parse_typed
from grader.translation import translator

_ = translator("marking")

Items = Mapping[str, Sequence[Part]]
Typed = Mapping[str, Mapping[str, str]]

_ADVICE = re.compile(r"\s*\([^()\s]+ [^()]+\)")
"""What the blank sheet adds to a label, such as `(one letter)`."""
_NAME = re.compile(r"([^=:]+)[=:]\s*\S")


class Comment(NamedTuple):
    line: int
    item: str | None
    """None above the first item."""
    text: str
    part: Part | None = None
    """The part that its line names."""
    remark: bool = False
    """Whether it follows an answer or is above every item, and so is seldom an answer itself."""


def in_comments(
    comments: Iterable[Comment], items: Items, typed: Typed
) -> Iterator[tuple[int, Text]]:
    """A fault for each comment that could answer a blank part."""
    for number, item, comment, beside, remark in comments:
        ids = [item] if item else items
        parts = [part for id in ids for part in items[id]]
        blank = [part for id in ids for part in items[id] if part.id not in typed.get(id, {})]
        labelled, added = _after_label(() if remark else parts, " ".join(comment.split()))
        if remark:
            fitting = [part for part in blank if states_value(part, comment)]
        elif labelled:
            fitting = [part for part in blank if part is labelled and added.strip(" :=")]
        elif any(_is_named(part, comment) for part in parts):
            fitting = [part for part in blank if _is_named(part, comment)]
        else:
            fitting = [part for part in blank if _could_answer(part, comment)]
        if fitting:
            fault = _(
                "what follows a # is not read, and {name} is blank. "
                "Write the answer after “{name} =”, or delete this comment.",
                name=(beside if beside and beside in fitting else fitting[0]).id,
            )
            yield number, fault


def in_an_essay(
    start: int, lines: Sequence[str], items: Items, typed: Typed
) -> Iterator[tuple[int, Text]]:
    """A fault for the first line that gives a part of an unanswered item: a heading was missed."""
    blank = [(id, part) for id in items if id not in typed for part in items[id]]
    for number, line in enumerate(lines[1:], start=start + 1):
        for item, part in blank:
            if not isinstance(part, Code) and _gives(part, line):
                fault = _(
                    "this looks like an answer to {item}, inside a written answer. "
                    "Put {heading} above it, or reword the line.",
                    item=item,
                    heading=f"[{item}]",
                )
                yield number, fault
                return


def states_value(part: Part, line: str) -> bool:
    """Whether a line is `part = value`, with a value that the part can take."""
    name, _equals, value = line.partition("=")
    return name.strip().lower() == part.id.lower() and _could_answer(part, value.strip())


def _gives(part: Part, line: str) -> bool:
    """Whether a line is a part's answer. That of a tree or an essay may start on the next line."""
    return _is_named(part, line) or (isinstance(part, Tree | Written) and line == f"{part.id} =")


def _after_label(parts: Sequence[Part], comment: str) -> tuple[Part | None, str]:
    """The part whose label begins a comment, and what the student has added to that."""
    labels = [(" ".join(x.split()), part) for part in parts for x in (part.label.en, part.label.pt)]
    for label, part in sorted(labels, key=lambda pair: -len(pair[0])):
        if label and comment.startswith(label):
            rest = comment[len(label) :]
            return part, rest[advice.end() :] if (advice := _ADVICE.match(rest)) else rest
    return None, comment


def _is_named(part: Part, line: str) -> bool:
    found = _NAME.match(line)
    return bool(found and fold(found[1]) in map(fold, (part.id, part.label.en, part.label.pt)))


def _could_answer(part: Part, comment: str) -> bool:
    if isinstance(part, Tree):
        return "->" in comment or "→" in comment
    if isinstance(part, Code) or not comment:
        return False
    value = parse_typed([part], {part.id: comment}).get(part.id)
    return not isinstance(value, Unreadable | None) or bool(re.search(r"\b\d[.,]\d+$", comment))
