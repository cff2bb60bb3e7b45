"""A set as an LMS holds it: several variants of each item, of which each student gets one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from exercises.parts import Code, Order, Part, Tree
from exercises.problem import Problem
from exercises.refusal import Refusal
from grader.export.responses import MAX_ORDERS, right_orders


@dataclass(frozen=True)
class ItemVariants:
    """An item, with the variants that the LMS draws from."""

    id: str
    points: float
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Bank:
    """All that an export is made from."""

    set: str
    title: str
    groups: tuple[ItemVariants, ...]


@dataclass(frozen=True)
class Exported:
    """A file's content, how much it holds, and what the instructor must hear about it."""

    data: bytes
    items: int
    questions: int
    notices: tuple[str, ...]


def askable(problem: Problem) -> list[Part]:
    """The parts that an LMS can take an answer to."""
    return [part for part in problem.parts if not _obstacle(part)]


def exportable(bank: Bank, target: str) -> tuple[ItemVariants, ...]:
    """The groups, without the variants that leave nothing to ask."""
    groups = (replace(g, problems=tuple(filter(askable, g.problems))) for g in bank.groups)
    if kept := tuple(group for group in groups if group.problems):
        return kept
    reasons = " ".join(shortfalls(bank, lambda _problem: ()))
    raise Refusal(f"No item of {bank.set} can go to {target}. {reasons} Use `--format html`.")


def shortfalls(bank: Bank, simplifications: Callable[[Problem], Iterable[str]]) -> list[str]:
    """A line for each thing that was left out or simplified, with the items that it concerns."""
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
