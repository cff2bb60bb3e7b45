"""What the class report says, as plain values. A figure that is undefined is None, never 0."""

from dataclasses import dataclass
from datetime import datetime

from exercises.mistakes import Mistake
from exercises.problem import Problem
from grader.marking.marks import PartMark


@dataclass(frozen=True, slots=True)
class Person:
    student: str
    name: str


@dataclass(frozen=True)
class Band:
    """The grades with `low <= points < high`. The top band holds full marks too."""

    low: float
    high: float
    students: int


@dataclass(frozen=True)
class Spread:
    """The grades of the `n` students who have one that is not provisional."""

    n: int
    bands: tuple[Band, ...]
    mean: float | None = None
    deviation: float | None = None
    lowest: float | None = None
    lower_quartile: float | None = None
    median: float | None = None
    upper_quartile: float | None = None
    highest: float | None = None


@dataclass(frozen=True)
class ItemFigures:
    """An item's statistics, over the `n` first attempts that were marked."""

    id: str
    kind: str
    max_points: float
    annulled: bool
    n: int
    facility: float | None
    item_rest: float | None


@dataclass(frozen=True)
class Example:
    """One student's marked answer to an item, anonymised."""

    item: str
    problem: Problem
    marks: tuple[PartMark, ...]


@dataclass(frozen=True)
class CommonMistake:
    """A mistake, how many students made it on any attempt, and where."""

    mistake: Mistake
    students: int
    items: tuple[str, ...]
    example: Example


@dataclass(frozen=True, slots=True)
class Stuck(Person):
    """A student with repeated failed attempts at these items."""

    items: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SuspectedCopy(Person):
    """A sheet on which some `numbers` fit a classmate's variant and not the student's own."""

    classmates: tuple[Person, ...]
    items: tuple[str, ...]
    numbers: int


@dataclass(frozen=True)
class Report:
    """The whole class's results on one problem set."""

    set: str
    title: str
    course: str
    made_at: datetime
    enrolled: int
    max_points: float
    spread: Spread
    items: tuple[ItemFigures, ...]
    mistakes: tuple[CommonMistake, ...]  # the commonest first
    missing: tuple[Person, ...]
    provisional: tuple[Person, ...]
    stuck: tuple[Stuck, ...]
    suspected_copies: tuple[SuspectedCopy, ...]
    numbers_for_a_lead: int  # how many numbers must fit a classmate's variant to suspect a copy
