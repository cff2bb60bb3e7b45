"""The two pools of cases: hidden ones decide a mark, and public ones explain it."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import count, islice
from random import Random

from exercises.methods import Method, right_method
from exercises.parts import TOLERANCE
from exercises.screening import NARROW, WIDE
from exercises.tasks.case import TIE, Case
from exercises.tasks.catalogue import TASKS, Task
from exercises.tasks.drawing import Edge, Wish
from exercises.tasks.rivals import edge_rivals, rivals

HIDDEN, ORDINARY, OF_EACH_EDGE = 50, 36, 6
"""The fewest cases that decide a mark, the fewest ordinary ones, and the draws for each edge."""
PUBLIC_ORDINARY = 20
PRACTICE_SEED = 3
"""Fixed, so that a file always gets the same result. Its cases are among the quicker to draw."""
LEAD = NARROW * TOLERANCE
"""A best split leads by this much, so that rounding gains to three places changes no choice."""


def hidden_cases(task: str, seed: int) -> str:
    """An item's cases as JSON, for the course to freeze. It holds arguments and no answers."""
    cases = _hidden(TASKS[task], seed)
    return json.dumps([{"args": c.args, "edge": c.edge} for c in cases], separators=(",", ":"))


@lru_cache(maxsize=64)
def load_cases(task: str, frozen: str) -> tuple[Case, ...]:
    """Frozen cases, the ordinary ones first. Each works out its answers once, when asked."""
    return tuple(Case(TASKS[task], case["args"], case["edge"]) for case in json.loads(frozen))


@cache
def practice_cases(task: str) -> tuple[Case, ...]:
    """What stands in for the hidden cases where no grade is at stake."""
    return tuple(_hidden(TASKS[task], PRACTICE_SEED))


@cache
def public_cases(task: str) -> tuple[Case, ...]:
    """The cases that feedback may show: the ordinary ones first, and the smallest first."""
    cases = _draw(TASKS[task], Random(0), TASKS[task].form.public_sizes, PUBLIC_ORDINARY, 0)
    return tuple(sorted(cases, key=lambda case: (case.edge is not None, _size(case))))


def refutes(case: Case, method: Method) -> bool:
    """Whether a function that follows this method gets the case wrong, however it breaks ties."""
    if case.task.numeric:
        return bool(abs(case.scores(method)[0] - case.expected) >= WIDE * TOLERANCE)
    return not any(split in case.best for split in case.leaders(method, TOLERANCE))


def _hidden(task: Task, seed: int) -> list[Case]:
    return _draw(task, Random(seed), task.form.hidden_sizes, ORDINARY, HIDDEN)


def _draw(task: Task, rng: Random, sizes: Sequence[int], ordinary: int, total: int) -> list[Case]:
    plain = _stream(task, rng, sizes, None)
    cases = _refuting(_distinct([], plain, ordinary), rivals(task), plain)
    for edge in task.form.edges:
        stream = _stream(task, rng, sizes, edge)
        cases += _refuting(list(islice(stream, OF_EACH_EDGE)), edge_rivals(task, edge), stream)
    return sorted(_distinct(cases, plain, total), key=lambda case: case.edge is not None)


def _distinct(cases: list[Case], more: Iterator[Case], least: int) -> list[Case]:
    """The cases without repeats, and more until there are at least so many."""
    found = {repr(case.args): case for case in cases}
    while len(found) < least:
        found.setdefault(repr((case := next(more)).args), case)
    return list(found.values())


def _refuting(cases: list[Case], methods: Sequence[Method], more: Iterator[Case]) -> list[Case]:
    """The cases, and one more for each method that would have passed them all."""
    for method in methods:
        if not any(refutes(case, method) for case in cases):
            cases.append(next(case for case in more if refutes(case, method)))
    return cases


def _stream(task: Task, rng: Random, sizes: Sequence[int], edge: Edge | None) -> Iterator[Case]:
    for turn in count():
        for tries in count():
            # The first two are about as small as such a case can be.
            allowed = sizes[: 1 + tries // 4] if turn < 2 else sizes
            args = task.form.draw(rng, Wish(rng.choice(allowed), edge, turn))
            if args and _is_telling(case := Case(task, args, edge)):
                yield case
                break


def _is_telling(case: Case) -> bool:
    """Whether every sound way to choose agrees on the case, and a careless way could fail it."""
    match case.task.returns:
        case "tree":
            return _is_clear_throughout(case)
        case "threshold" if case.edge == "repeats":
            return _is_clear(case) and _punishes_parting_equals(case)
        case "threshold" | "attribute":
            return _is_clear(case) and len(case.best) < len(case.splits)
    return True


def _is_clear(case: Case, *, may_gain_nothing: bool = False) -> bool:
    gains = case.scores(right_method(case.task.criterion))
    top = max(gains, default=0.0)
    gaps = [top - gain for gain in gains]
    if top < LEAD and not (may_gain_nothing and top < TIE):
        return False
    return not any(TIE < gap < LEAD for gap in gaps)


def _is_clear_throughout(case: Case) -> bool:
    """Whether the choice is clear at every node of every tree that ties could lead to."""
    rows, labels = case.args
    if len(set(labels)) == 1:
        return True
    if not _is_clear(case, may_gain_nothing=case.edge == "conflict"):
        return False
    for name in (split.attribute for split in case.best if len(split.children) > 1):
        for value in {row[name] for row in rows}:
            kept = [k for k, row in enumerate(rows) if row[name] == value]
            child = [[rows[k] for k in kept], [labels[k] for k in kept]]
            if not _is_clear_throughout(Case(case.task, child, case.edge)):
                return False
    return True


def _punishes_parting_equals(case: Case) -> bool:
    """Whether a sweep that also cuts between equal values ends on a wrong threshold."""
    values, labels = zip(*sorted(zip(*case.args, strict=True)), strict=True)
    by_position = Case(case.task, [range(len(values)), labels])
    right = {split.low for split in case.best}
    return not any(values[int(split.low)] in right for split in by_position.best)


def _size(case: Case) -> tuple[int, float]:
    nodes = case.splits[0].children
    return repr(case.args).count(","), sum(map(sum, nodes)) + len(repr(case.args))
