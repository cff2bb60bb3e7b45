"""The mark of one part of an answer: its verdict, credit and feedback."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from exercises.refusal import Refusal
from exercises.text import Text

Verdict = Literal[
    "correct", "follow-through", "partial", "wrong", "blank", "unreadable", "pending", "error"
]
Failure = Literal[
    "syntax", "missing-function", "exception", "timeout", "memory", "crash", "bad-return"
]

UNSETTLED: tuple[Verdict, ...] = ("unreadable", "pending", "error")
"""Verdicts that earn nothing yet but are not wrong answers. They make a grade provisional."""


class Unreadable(Refusal):
    """An answer that we cannot read, which is not the same as a wrong one."""


@dataclass(frozen=True)
class PartMark:
    """A verdict with its reasons. It is stored as it is, in both languages."""

    id: str
    verdict: Verdict
    credit: float = 0.0
    """The share of the part's marks that it earns, from 0 to 1."""
    mistakes: tuple[str, ...] = ()
    read: Text | None = None
    """The answer as we understood it."""
    note: Text | None = None
    """What to tell the student beyond the mistakes' own explanations. It never gives the key."""
    reveal: Text | None = None
    """What to add once solutions are released."""
    failure: Failure | None = None
    counterexample: dict[str, Any] | None = None
    """For code: `args`, `expected` and `got`, as strict JSON values."""
    detail: dict[str, Any] = field(default_factory=dict)
    """JSON values that a page needs to show this mark, such as where a tree first goes wrong."""


def credit(marks: Sequence[PartMark]) -> float:
    """The share of an item's points that its parts earn; all parts weigh the same."""
    return sum(mark.credit for mark in marks) / len(marks)
