"""The seven things that a problem can ask for.

A part is plain data that holds all that marking needs: its key, where each wrong method leads,
and how it follows from earlier parts. So a frozen problem is marked the same way on any machine,
even if the kind that made it is later changed or removed.
"""

from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal

from exercises.mistakes import Mistake
from exercises.tasks.task import Task
from exercises.text import Text, decimal, plain

__all__ = ["Choice", "Number", "Option", "Order", "Written"]

TOLERANCE = 0.002

Formula = dict[str, float]
"""A sum of earlier parts, each times a factor: gain is `{"parent": 1, "weighted": -1}`."""


@dataclass(frozen=True)
class Number:
    """A value worked out by hand, right within an absolute tolerance."""

    id: str
    label: Text
    key: int | float
    """An `int` is a count, which is written without decimals. It stays one in storage."""
    wrong: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For each mistake, the values that it leads to when made from the first step on."""
    formula: Formula = field(default_factory=dict)
    """How this step follows from earlier ones, for carrying an error forward."""
    slips: dict[str, tuple[Formula, ...]] = field(default_factory=dict)
    """For each mistake that can be made in this very step, the formulas that it would use."""
    ceiling: float | None = None
    """The largest value that is plausible, where the quantity has one."""
    tolerance: float = TOLERANCE
    screened: bool = True
    """Whether a variant is redrawn when a wrong value comes near this key."""
    by_hand: float | None = None
    """What comes out when each step of the working is rounded to three decimals."""
    type: Literal["number"] = "number"
    arithmetic: bool = True
    """Whether arithmetic may stand for the value. The item sets this, and not the kind."""
    slips_cost_once: bool = False
    """Whether a mistake that cost an earlier step costs nothing here. The set chooses."""

    @property
    def answer(self) -> Text:
        """What to type for full marks. Every type of part has an `answer`."""
        return plain(self.key) if isinstance(self.key, int) else decimal(self.key)


@dataclass(frozen=True)
class Option:
    """One thing to choose or to put in order."""

    label: Text
    right: bool = False
    name: str = ""
    """Its name in the data, which may be typed in place of its letter."""
    mistakes: tuple[str, ...] = ()  # the mistakes that lead to choosing it
    why: Text | None = None
    """Why it is right or wrong. A student who chooses it reads this before solutions are out."""
    score: str = ""
    """The id of the part that asks its gain. A student's own highest gain follows through."""
    carries: float | None = None
    """The value that later formulas use for this part when the student chooses it."""


def letters(options: tuple[Option, ...]) -> list[str]:
    """A letter for each option. An option whose name is a letter keeps it, to avoid 'A is B'."""
    names = [option.name.upper() for option in options]
    kept = {name for name in names if name in set(ascii_uppercase) and names.count(name) == 1}
    free = (letter for letter in ascii_uppercase if letter not in kept)
    return [name if name in kept else next(free) for name in names]


@dataclass(frozen=True)
class Choice:
    """Any one right option or, with `several`, exactly the right ones."""

    id: str
    label: Text
    options: tuple[Option, ...]
    several: bool = False
    type: Literal["choice"] = "choice"
    markdown: bool = field(default=False, compare=False)
    """Whether its texts are an instructor's Markdown. Names from a dataset are not."""

    @property
    def answer(self) -> Text:
        right = [x for x, o in zip(letters(self.options), self.options, strict=True) if o.right]
        return Text.same("; ".join(right) if self.several else right[0])


@dataclass(frozen=True)
class Order:
    """The options from the lowest rank to the highest; equal ranks may come either way."""

    id: str
    label: Text
    options: tuple[Option, ...]
    ranks: tuple[float, ...]
    wrong: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For each mistake, the ranks that it would give."""
    type: Literal["order"] = "order"
    markdown: bool = field(default=False, compare=False)

    @property
    def answer(self) -> Text:
        ranked = sorted(zip(self.ranks, letters(self.options), strict=True))
        return Text.same("; ".join(letter for _, letter in ranked))


@dataclass(frozen=True)
class Cut:
    """Every `t` with `low <= t < high`: they all make the same partition `x <= t`."""

    low: float
    high: float
    gain: float
    right: bool = False
    mistakes: tuple[str, ...] = ()

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


@dataclass(frozen=True)
class Threshold:
    """A cut on a numeric attribute. Later formulas use the gain of the student's own cut."""

    id: str
    label: Text
    cuts: tuple[Cut, ...]
    type: Literal["threshold"] = "threshold"
    arithmetic: bool = True

    @property
    def answer(self) -> Text:
        return plain(next(cut.middle for cut in self.cuts if cut.right))


@dataclass(frozen=True)
class Tree:
    """A greedy tree for a table. It is verified node by node, never compared with `answer`."""

    id: str
    label: Text
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float, ...], ...]
    answer: Text
    criterion: str = "entropy"
    max_depth: int | None = None
    names: dict[str, Text] = field(default_factory=dict)
    """How the table's columns and values read in each language; either may be typed."""
    type: Literal["tree"] = "tree"


@dataclass(frozen=True)
class Written:
    """Prose, which a person marks with the model answer and the rubric at hand."""

    id: str
    label: Text
    answer: Text
    rubric: tuple[Text, ...] = ()
    type: Literal["text"] = "text"
    markdown: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Code:
    """A function or a class, whose name is the part's id. Its answer is a model solution.

    Its cases are stored once, with the item.
    """

    id: str
    label: Text
    task: str  # the task's name
    answer: Text
    forbid: tuple[str, ...]
    spec: Task
    example: str
    """The case that its statement shows, as JSON."""
    summary: Text | None = None
    """A ready-made statement. If None, one is composed from the call and the options."""
    mistakes: tuple[Mistake, ...] = ()
    """The mistakes that an instructor's own task defines."""
    mended: str | None = None
    """Cases that replace the item's, after a regrade with a corrected model solution."""
    type: Literal["code"] = "code"


Part = Number | Choice | Order | Threshold | Tree | Written | Code
