"""Random arguments for the tasks, each either ordinary or showing one edge condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random
from typing import Any, Literal

Args = list[Any]
Edge = Literal["pure", "zero", "empty", "classes", "repeats", "conflict"]

ATTRIBUTES = "abcde"
CATEGORIES = "xyz"
# The majority comes first and last, as the lower label and as the higher; then there is none.
_CONFLICTS = ((0, 1, 1), (1, 1, 0), (1, 0, 0), (0, 0, 1), (0, 1))


@dataclass(frozen=True)
class Wish:
    """What to draw. A drawer returns None when this try came to nothing."""

    size: int
    """The number of examples."""
    edge: Edge | None
    turn: int
    """Moves the edge condition along, so that a guard on one side alone is found out."""


def proportion(rng: Random, wish: Wish) -> Args:
    """The share of one class."""
    return [float(wish.turn % 2) if wish.edge else rng.randrange(1, wish.size) / wish.size]


def counts(rng: Random, wish: Wish) -> Args | None:
    """The count of each class in one node."""
    filled = 1 if wish.edge == "pure" else _classes(rng, wish)
    if filled > wish.size:
        return None
    node = _deal(rng, wish.size, filled)
    if wish.edge in ("pure", "zero"):
        node.insert(wish.turn % (filled + 1), 0)
    return [node]


def pair(rng: Random, wish: Wish) -> Args | None:
    """The counts of two classes, as two arguments."""
    drawn = counts(rng, wish)
    return drawn and drawn[0]


def split(rng: Random, wish: Wish) -> Args | None:
    """A parent's counts and its children's."""
    branches, classes = rng.randint(2, 3), _classes(rng, wish)
    cells = branches * classes
    zeros = {
        "pure": range(wish.turn % 2, cells, 2),
        "zero": range(wish.turn % cells, cells, cells),
    }.get(wish.edge or "", range(0))
    if cells > wish.size:
        return None
    dealt = iter(_deal(rng, wish.size, cells - len(zeros)))
    flat = [0 if cell in zeros else next(dealt) for cell in range(cells)]
    children = [flat[start : start + classes] for start in range(0, cells, classes)]
    if wish.edge == "empty":
        children.insert(wish.turn % (branches + 1), [0] * classes)
    return [[sum(column) for column in zip(*children, strict=True)], children]


def pair_split(rng: Random, wish: Wish) -> Args | None:
    """The same with two classes, the parent's counts as two arguments."""
    drawn = split(rng, wish)
    return drawn and [*drawn[0], drawn[1]]


def labels(rng: Random, wish: Wish) -> Args | None:
    """The class of each example."""
    drawn = counts(rng, wish)
    return drawn and [rng.sample(spell_out(drawn[0]), wish.size)]


def column(rng: Random, wish: Wish) -> Args | None:
    """The category and the class of each example."""
    if not (drawn := split(rng, wish)):
        return None
    rows = [(CATEGORIES[k], y) for k, child in enumerate(drawn[1]) for y in spell_out(child)]
    rng.shuffle(rows)
    return [[x for x, _ in rows], [y for _, y in rows]]


def targets(rng: Random, wish: Wish) -> Args | None:
    """The target values in each child of a regression split."""
    sizes = _deal(rng, wish.size, rng.randint(2, 3))
    if min(sizes) < 2:
        return None
    values = iter(rng.sample(range(1, 2 * wish.size + 1), wish.size))
    children = [[next(values) for _ in range(size)] for size in sizes]
    if wish.edge == "empty":
        children.insert(wish.turn % (len(sizes) + 1), [])
    elif wish.edge == "repeats":
        children[0][0] = children[0][-1] = children[-1][0]
    elif wish.edge == "pure":
        first, *others = children
        children = (
            [first[:1] * len(first), *others] if wish.turn % 2 else [first[:1], first[1:], *others]
        )
    return [children]


def numbers(rng: Random, wish: Wish) -> Args | None:
    """A numeric attribute, in no order, and the class of each example."""
    if wish.edge == "repeats":
        whole = rng.choices(range(1, wish.size // 2 + 2), k=wish.size)
    else:
        whole = rng.sample(range(1, wish.size**2), wish.size)
    values = [x / 10 for x in whole] if wish.size > 6 and wish.turn % 2 else whole
    drawn = _random_labels(rng, wish, wish.size)
    return drawn and [values, drawn]


def table(rng: Random, wish: Wish) -> Args | None:
    """Rows of categorical attributes, all different unless they are to conflict, and classes."""
    conflict = _CONFLICTS[wish.turn % len(_CONFLICTS)] if wish.edge == "conflict" else ()
    size = wish.size - len(conflict)
    names = _names(wish)
    possible = list(product(*(CATEGORIES[: rng.randint(2, 3)] for _ in names)))
    if not 0 < size < len(possible) or not (drawn := _random_labels(rng, wish, size)):
        return None
    *cells, twin = rng.sample(possible, size + 1)
    rows = [dict(zip(names, row, strict=True)) for row in cells + [twin] * len(conflict)]
    return [rows, drawn + list(conflict)]


def mixed_table(rng: Random, wish: Wish) -> Args | None:
    """A table in which every category holds both classes, unless an edge is wished for."""
    if wish.edge:
        return table(rng, wish)
    node = _deal(rng, wish.size, 2)
    if min(node) < 2:
        return None
    columns = []
    for _ in _names(wish):
        width = rng.randint(2, min(3, *node))
        codes = [rng.sample(spell_out(_deal(rng, count, width)), count) for count in node]
        columns.append([CATEGORIES[code] for code in codes[0] + codes[1]])
    cells = list(zip(*columns, strict=True))
    if set(cells[: node[0]]) & set(cells[node[0] :]):
        return None
    examples = rng.sample(list(zip(cells, spell_out(node), strict=True)), wish.size)
    rows = [dict(zip(_names(wish), row, strict=True)) for row, _ in examples]
    return [rows, [label for _, label in examples]]


def spell_out(node: Sequence[float]) -> list[int]:
    """The labels that have these counts: (2, 1) is [0, 0, 1]."""
    return [label for label, count in enumerate(node) for _ in range(int(count))]


def _names(wish: Wish) -> str:
    return ATTRIBUTES[: 2 + sum(wish.size > rows for rows in (5, 8, 14))]


def _classes(rng: Random, wish: Wish) -> int:
    return rng.randint(3, 4) if wish.edge == "classes" else 2


def _deal(rng: Random, total: int, hands: int) -> list[int]:
    """Positive whole numbers that add up to the total."""
    marks = [0, *sorted(rng.sample(range(1, total), hands - 1)), total]
    return [high - low for low, high in pairwise(marks)]


def _random_labels(rng: Random, wish: Wish, size: int) -> list[int] | None:
    if wish.edge == "pure":
        return [wish.turn % 2] * size
    classes = _classes(rng, wish)
    drawn = rng.choices(range(classes), k=size)
    return drawn if len(set(drawn)) == classes else None
