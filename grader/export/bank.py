"""A set as an LMS question bank: several variants of each item, one drawn for each student."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from exercises.parts import Code, Order, Part, Tree
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.text import Text
from grader.export.responses import MAX_ORDERS, right_orders


@dataclass(frozen=True)
class ItemVariants:
    id: str
    points: float
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Bank:
    """The set to export: its id, its title and the variants of each item."""

    set: str
    title: str
    groups: tuple[ItemVariants, ...]
    instructions: Text | None = None


@dataclass(frozen=True)
class Exported:
    """An exported file, its numbers of items and questions, and warnings for the instructor."""

    data: bytes
    items: int
    questions: int
    notices: tuple[str, ...]


def askable(problem: Problem) -> list[Part]:
    """The parts that an LMS can take an answer to."""
    return [part for part in problem.parts if not _obstacle(part)]


def exportable(bank: Bank, target: str) -> tuple[ItemVariants, ...]:
    """The items, less the variants with no part that an LMS can ask. Refuses if none is left."""
    groups = (replace(g, problems=tuple(filter(askable, g.problems))) for g in bank.groups)
    if kept := tuple(group for group in groups if group.problems):
        return kept
    reasons = " ".join(shortfalls(bank, lambda _problem: ()))
    raise Refusal(f"No item of {bank.set} can go to {target}. {reasons} Use `--format html`.")


def shortfalls(bank: Bank, simplifications: Callable[[Problem], Iterable[str]]) -> list[str]:
    """One warning for each reason that something was left out or simplified, naming the items."""
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for group in bank.groups:
        for problem in group.problems:
            for heading, reason in _shortfalls(problem, simplifications):
                found[heading, reason][group.id] = None
    ordered = sorted(found.items(), key=lambda entry: entry[0][0])
    return [f"{heading} {', '.join(ids)}: {reason}." for (heading, reason), ids in ordered]


def _shortfalls(
    problem: Problem, simplifications: Callable[[Problem], Iterable[str]]
) -> Iterator[tuple[str, str]]:
    kept = askable(problem)
    for reason in filter(None, map(_obstacle, problem.parts)):
        yield "Left out part of" if kept else "Left out", reason
    for reason in simplifications(problem) if kept else ():
        yield "Simplified", reason


def _obstacle(part: Part) -> str | None:
    if isinstance(part, Tree):
        return "a tree has to be verified node by node"
    if isinstance(part, Code):
        return "code has to be run"
    if isinstance(part, Order) and len(right_orders(part)) > MAX_ORDERS:
        return f"ties make over {MAX_ORDERS} orders right"
    return None
