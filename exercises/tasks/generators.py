"""Draws samples for a task, each either ordinary or showing one edge condition.

A generator returns None when a draw is unusable, and is then called again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from random import Random

from exercises.methods import Node
from exercises.tasks.samples import Cell, Columns, Sample
from exercises.tasks.task import Edge, Task
from exercises.tasks.views import needs_table

ATTRIBUTES = "abcdefgh"
CATEGORIES = "xyzuvw"
TARGETS = ("class", "label", "outcome")
# Labels for identical rows: the majority first or last, as class 0 or class 1, and then a tie.
_CONFLICTS = ((0, 1, 1), (1, 1, 0), (1, 0, 0), (0, 0, 1), (0, 1))


@dataclass(frozen=True)
class Request:
    size: int  # the number of examples
    edge: Edge | None
    turn: int
    """A counter that varies where the edge condition falls, to catch code that guards one place."""


def sizes(task: Task, *, public: bool) -> Sequence[int]:
    """The numbers of examples to draw from, smallest first. Public cases are the smaller."""
    small: Sequence[int]
    large: Sequence[int]
    if task.uses("p"):
        return (4, 5, 8, 10, 16, 20, 25) if public else (101, 211, 997)
    if task.is_regression:
        small, large = range(4, 8), range(8, 20)
    elif task.returns == "impurity":
        small, large = (
            (range(2, 8), range(8, 40)) if needs_table(task) else (range(2, 10), range(15, 200))
        )
    elif task.returns == "gain":
        small, large = (
            (range(4, 12), range(12, 40)) if needs_table(task) else (range(4, 14), range(15, 120))
        )
    # A choice goes wrong only now and then, so some of its public cases have to be large.
    elif task.grows_a_tree:
        small, large = (3, 4, 5, 6, 7, 8, 13), (9, 10, 11, 12, 14)
    elif task.features == "numeric":
        small, large = (3, 4, 5, 6, 11, 13), (7, 8, 9, 10, 12, 14, 15, 16, 18, 20)
    else:
        small, large = (5, 6, 7, 8, 17, 21), (15, 16, 18, 19, 20)
    width = 1 if task.returns == "impurity" else task.branches or 2
    more = max(len(task.labels), 2) * width - 2 * min(width, 2)
    return [size + more for size in (small if public else large)]


def draw(task: Task, rng: Random, request: Request) -> Sample | None:
    """A sample with every input of the task's call, except `indices` and examples to predict."""
    if task.is_score:
        generator = (
            _node if task.returns == "impurity" else _targets if task.is_regression else _split
        )
        children = generator(task, rng, request)
        if children is None or not needs_table(task):
            return None if children is None else Sample(children)
        sample: Sample | None = spread(task, rng, children, request.turn)
    elif task.grows_a_tree and request.edge == "conflict" and request.turn % 2:
        sample = _outvoted_leaf(task, rng, request)
    elif task.features == "numeric":
        sample = _numbers(task, rng, request)
    elif task.is_choice and not request.edge:
        sample = _mixed_table(task, rng, request)
    else:
        sample = _table(task, rng, request)
    # If the call passes the target's name, vary the name, so that hard-coding it fails.
    varied = TARGETS[request.turn % len(TARGETS)] if task.uses("target") else TARGETS[0]
    return sample and replace(sample, target=task.target or varied)


def spread(task: Task, rng: Random, children: Sequence[Node], turn: int) -> Sample:
    """A table with the examples of these children, in no order, beside columns of noise."""
    groups = [child if task.is_regression else _spell_out(child) for child in children]
    examples = [(branch, label) for branch, group in enumerate(groups) for label in group]
    rng.shuffle(examples)
    names = ATTRIBUTES[: rng.randint(2, 3) if task.uses("rows", "X", "df", "attributes") else 1]
    columns = {name: _noise(task, rng, len(examples)) for name in names}
    sample = Sample((), columns, [label for _, label in examples], len(children[0]))
    if task.returns == "impurity":
        return sample
    sample = replace(sample, attribute=rng.choice(names))
    if task.features != "numeric":
        branches = _categories(task, len(groups))
        columns[sample.attribute] = [branches[branch] for branch, _ in examples]
        return replace(sample, branches=branches)
    values = sorted(map(float, _number_column(rng, len(examples), turn=turn)))
    sides = values[: len(groups[0])], values[len(groups[0]) :]
    columns[sample.attribute] = [rng.choice(sides[branch]) for branch, _ in examples]
    return replace(sample, threshold=round((sides[0][-1] + sides[1][0]) / 2, 9))


def with_other_rows(rng: Random, sample: Sample) -> Sample:
    """The sample as a node inside a larger table, whose other rows are drawn from its own cells."""
    size = len(sample.labels)
    more = rng.randint(2, max(size, 3))
    columns = {name: cells + rng.choices(cells, k=more) for name, cells in sample.columns.items()}
    labels = sample.labels + rng.choices([*range(max(sample.classes, 2))], k=more)
    order = rng.sample(range(size + more), size + more)
    table = replace(sample, columns=columns, labels=labels).only(order)
    return replace(table, indices=[place for place, row in enumerate(order) if row < size])


def below_a_root(task: Task, rng: Random, sample: Sample) -> Sample:
    """A table whose best split has the sample as one child, and rows of one class as the other."""
    size = len(sample.labels)
    gate = [value for value in _categories(task, 2) for _ in range(size)]
    columns = {name: cells * 2 for name, cells in sample.columns.items()}
    if task.features == "numeric":  # ordinary numeric cases must not repeat a value
        gate = [*rng.sample(range(size), size), *rng.sample(range(size, 2 * size), size)]
        for name, cells in sample.columns.items():
            columns[name] = [*cells, *(round(float(cell) + 0.001, 3) for cell in cells)]
    cells_by_column = rng.sample([gate, *columns.values()], len(columns) + 1)
    columns = dict(zip(ATTRIBUTES, cells_by_column, strict=False))
    table = replace(sample, columns=columns, labels=sample.labels + sample.labels[:1] * size)
    return table.only(rng.sample(range(2 * size), 2 * size))


def unseen_examples(task: Task, rng: Random, sample: Sample, count: int) -> Columns:
    """Examples to predict: the sample's rows, numbers beyond its range, and random mixtures."""
    columns = {}
    for name, cells in sample.columns.items():
        beyond: list[Cell] = []
        if task.features == "numeric":
            beyond = [math.floor(float(min(cells))) - 1, math.ceil(float(max(cells))) + 1]
        columns[name] = cells + beyond + rng.choices(cells + beyond, k=count)
    return columns


def _node(task: Task, rng: Random, request: Request) -> list[Node] | None:
    classes = _classes(task, rng, request)
    if request.edge == "zero" and not task.labels:
        classes += 1
    filled = {"pure": 1, "zero": classes - 1}.get(request.edge or "", classes)
    if filled > request.size:
        return None
    lone = request.edge == "pure" and request.turn in (2, 3)
    node = _random_counts(rng, 1 if lone else request.size, filled)
    for _ in range(classes - filled):
        node.insert(request.turn % (len(node) + 1), 0)
    return [node]


def _split(task: Task, rng: Random, request: Request) -> list[Node] | None:
    classes, turn = _classes(task, rng, request), request.turn
    if request.edge == "zero" and turn % 3 == 2 and not task.labels:
        classes += 1  # so that a child lacks a class and is still mixed
    branches = _branches(task, rng)
    if request.edge == "empty" and _fixed_branches(task):
        branches -= 1
    cells = list(product(range(branches), range(classes)))
    if request.edge == "pure":
        filled = [cell for cell in cells if cell[1] == turn % classes]
    elif request.edge == "zero" and turn % 5 == 4:  # every child is pure
        filled = [(branch, (branch + turn) % classes) for branch in range(branches)]
    else:
        filled = [
            c for k, c in enumerate(cells) if request.edge != "zero" or k != turn % len(cells)
        ]
    if len(cells) > request.size:
        return None
    counts = dict(zip(filled, _random_counts(rng, request.size, len(filled)), strict=True))
    children: list[Node] = [
        [counts.get((b, k), 0) for k in range(classes)] for b in range(branches)
    ]
    if request.edge == "empty":
        children.insert(turn % (branches + 1), [0] * classes)
    return children


def _targets(task: Task, rng: Random, request: Request) -> list[Node] | None:
    """The target values in each child of a regression split."""
    branches = _branches(task, rng) - (request.edge == "empty" and bool(_fixed_branches(task)))
    if 2 * branches > request.size or min(sizes := _random_counts(rng, request.size, branches)) < 2:
        return None
    whole = rng.sample(range(1, 2 * request.size + 1), request.size)
    values = iter([x / 2 - 3 for x in whole] if request.size > 7 and request.turn % 2 else whole)
    children: list[list[float]] = [[next(values) for _ in range(size)] for size in sizes]
    if request.edge == "empty":
        children.insert(request.turn % (branches + 1), [])
    elif request.edge == "repeats":
        children[0][0] = children[0][-1] = children[-1][0]
    elif request.edge == "pure":
        children[0] = children[0][:1] * (len(children[0]) if request.turn % 2 else 1)
    return list(children)


def _numbers(task: Task, rng: Random, request: Request) -> Sample | None:
    """Numeric columns, in no order, and the class of each example."""
    if not (drawn := _random_labels(task, rng, request, request.size)):
        return None
    lone = task.returns == "threshold" and not task.uses("rows", "X", "df", "attributes")
    names = ATTRIBUTES[: 1 if lone else 2 + (request.size > 8 and request.turn % 3 == 0)]
    repeats = request.edge in ("repeats", "conflict")
    columns = {name: _number_column(rng, request.size, repeats, request.turn) for name in names}
    labels, classes = drawn
    if request.edge == "conflict":
        conflict = _CONFLICTS[request.turn % len(_CONFLICTS)]
        columns = {name: cells[1:] + cells[:1] * len(conflict) for name, cells in columns.items()}
        labels = [*labels[1:], *conflict]
    attribute = rng.choice(names) if task.returns == "threshold" else ""
    return Sample((), columns, labels, classes, attribute=attribute)


def _number_column(rng: Random, size: int, repeats: bool = False, turn: int = 0) -> list[Cell]:
    """Whole numbers; in larger samples also tenths, numbers below 1, and negative ones."""
    if repeats:
        whole = rng.choices(range(1, size // 2 + 2), k=size)
    else:
        whole = rng.sample(range(1, size**2 + 1), size)
    shift = sorted(whole)[size // 2] if size > 6 and turn % 3 == 2 else 0
    scale = (1, 10, 1, 100)[turn % 4] if size > 6 else 1
    return [x - shift if scale == 1 else (x - shift) / scale for x in whole]


def _table(task: Task, rng: Random, request: Request) -> Sample | None:
    """Rows of categories, all different unless they are to conflict, and their classes."""
    conflict = _CONFLICTS[request.turn // 2 % len(_CONFLICTS)] if request.edge == "conflict" else ()
    size, names = request.size - len(conflict), _names(task, request)
    possible = list(product(*(_categories(task, _branches(task, rng)) for _ in names)))
    if not 0 < size < len(possible) or not (drawn := _random_labels(task, rng, request, size)):
        return None
    *rows, twin = rng.sample(possible, size + 1)
    return _tabulate(names, rows + [twin] * len(conflict), [*drawn[0], *conflict], drawn[1])


def _outvoted_leaf(task: Task, rng: Random, request: Request) -> Sample:
    """A table with a mixed leaf that cannot split, whose majority differs from its ancestors'."""
    conflict = _CONFLICTS[request.turn // 2 % 4]
    names = ATTRIBUTES[: 1 + (request.size > 6 and request.turn % 4 == 1)]
    others = list(product(*(_categories(task, task.branches or 2) for _ in names)))
    twin = others.pop(rng.randrange(len(others)))
    if request.turn % 6 == 5:  # the root itself cannot be split
        others.clear()
    rows = [row for row in others for _ in range(rng.randint(2, 2 + request.size // 6))]
    labels = [min(conflict, key=conflict.count)] * len(rows)
    place = rng.randint(0, len(rows))
    rows[place:place], labels[place:place] = [twin] * len(conflict), conflict
    return _tabulate(names, rows, labels, max(len(task.labels), 2))


def _mixed_table(task: Task, rng: Random, request: Request) -> Sample | None:
    """A table in which every category holds every class."""
    node, names = (
        _random_counts(rng, request.size, _classes(task, rng, request)),
        _names(task, request),
    )
    columns = []
    for _ in names:
        if (width := _fixed_branches(task) or min(rng.randint(2, 3), max(min(node), 2))) > min(
            node
        ):
            return None
        codes = [k for n in node for k in rng.sample(_spell_out(_random_counts(rng, n, width)), n)]
        columns.append([_categories(task, width)[code] for code in codes])
    examples = list(zip(zip(*columns, strict=True), _spell_out(node), strict=True))
    if "conflict" in task.edges and len(set(examples)) > len(dict(examples)):
        return None
    rng.shuffle(examples)
    return _tabulate(names, [row for row, _ in examples], [y for _, y in examples], len(node))


def _tabulate(
    names: str, rows: Sequence[Sequence[Cell]], labels: Sequence[float], classes: int
) -> Sample:
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    return Sample((), columns, list(labels), classes)


def _noise(task: Task, rng: Random, size: int) -> list[Cell]:
    if task.features == "numeric":
        return _number_column(rng, size)
    return rng.choices(_categories(task, _branches(task, rng)), k=size)


def _spell_out(node: Node) -> list[int]:
    """The labels that have these counts: (2, 1) is [0, 0, 1]."""
    return [label for label, count in enumerate(node) for _ in range(int(count))]


def _names(task: Task, request: Request) -> str:
    """One letter for each attribute. Two-valued attributes need more, to keep rows distinct."""
    steps = (3, 6, 11, 24, 48) if _fixed_branches(task) == 2 else (5, 8, 14, 40)
    deep = task.max_depth + 1 if task.max_depth and request.size > 14 else 0
    return ATTRIBUTES[: min(max(2 + sum(request.size > rows for rows in steps), deep), 7)]


def _categories(task: Task, count: int) -> list[Cell]:
    """Letters, or whole numbers where they have to be numbers."""
    coded = task.features != "categorical" or task.uses("X", "X_new")
    return list(range(count)) if coded else list(CATEGORIES[:count])


def _fixed_branches(task: Task) -> int | None:
    return task.branches if task.features == "categorical" else 2


def _branches(task: Task, rng: Random) -> int:
    return _fixed_branches(task) or rng.randint(2, 3)


def _classes(task: Task, rng: Random, request: Request) -> int:
    return len(task.labels) or (rng.randint(3, 4) if request.edge == "classes" else 2)


def _random_counts(rng: Random, total: int, count: int) -> list[int]:
    """`count` random positive integers that add up to `total`."""
    marks = [0, *sorted(rng.sample(range(1, total), count - 1)), total]
    return [high - low for low, high in pairwise(marks)]


def _random_labels(
    task: Task, rng: Random, request: Request, size: int
) -> tuple[list[float], int] | None:
    """Labels among which every class is present, and the number of classes."""
    classes = _classes(task, rng, request)
    if request.edge == "pure":
        return [request.turn % classes] * size, classes
    if size < classes:
        return None
    labels = [*range(classes), *rng.choices(range(classes), k=size - classes)]
    return list(rng.sample(labels, size)), classes
