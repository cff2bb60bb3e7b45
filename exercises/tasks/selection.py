"""Selects the cases of a pool, so that no known fault can pass them by luck."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from random import Random
from typing import Any

from exercises.tasks import datasets, generators, trees
from exercises.tasks.cases import TIE, Case
from exercises.tasks.generators import Request
from exercises.tasks.samples import Sample, records
from exercises.tasks.task import Edge, Task
from exercises.tasks.trees import LEAD
from exercises.tasks.wrong_methods import (
    Way,
    nameless_slips,
    right_way,
    slightly_impure,
    wrong_ways,
)

HIDDEN, ORDINARY, OF_EACH_EDGE = 50, 30, 6
"""The fewest cases that decide a mark, the fewest ordinary ones, and the draws for each edge.
A task that predicts has half as many, since each of its cases holds many predictions."""
PUBLIC_ORDINARY = 20
MAX_TRIES = 300
"""After this many failed draws in a row, the task is taken to have no more distinct cases."""
MAX_SEARCH, MAX_TREES = 8_000, 200
"""The most samples drawn, and trees grown, in the search for a case that meets a demand.
The rarest demand, a choice on which entropy and Gini disagree, is met once in 250 draws."""
_REPEATED: dict[Edge | None, int] = {"classes": 2, "repeats": 4}


@dataclass(frozen=True)
class _Demand:
    """A condition that some cases of a pool have to meet."""

    is_met: Callable[[Case], bool]
    cases: int = 1
    at_root: Way | None = None
    """If set, a sample is skipped, before any tree is grown, unless this way fails at its root."""
    nested: bool = False
    """Whether a sample that passes the `at_root` test is then made a child of a new root."""


def draw_hidden(
    task: Task, seed: int, table: Sample | None = None, public: Sequence[Case] = ()
) -> list[Case]:
    """Cases that refute every known wrong way, and repeat no ordinary public one."""
    share = 2 if task.returns == "labels" else 1
    drawer = _Drawer(task, Random(seed), generators.sizes(task, public=False), table)
    drawer.seen.update(repr(case.args) for case in public if not case.edge)
    return drawer.pool(ORDINARY // share, HIDDEN // share)


def draw_public(task: Task, table: Sample | None = None) -> list[Case]:
    """Small cases that are the same for everyone, the smallest first."""
    share = 2 if task.returns == "labels" or table else 1
    drawer = _Drawer(task, Random(0), generators.sizes(task, public=True), table)
    cases = drawer.pool(PUBLIC_ORDINARY // share, 0)
    return sorted(cases, key=lambda case: (case.edge is not None, _size(case)))


def draw_example(task: Task, table: Sample | None = None) -> Case | None:
    """A small ordinary case for a statement, or None if the task has none."""
    sizes = generators.sizes(task, public=True)[2:4]
    cases = list(
        islice(_Drawer(task, Random(0), sizes, table).stream(None), 10 if task.is_score else 1)
    )
    # A score near 0 is a poor example, since many wrong functions give it too.
    return (
        next((c for c in cases if not task.is_score or c.expected > 0.05), cases[0])
        if cases
        else None
    )


def _size(case: Case) -> tuple[int, float]:
    counts = sum(map(sum, case.sample.children))
    return repr(case.args).count(","), counts + len(repr(case.args))


class _Drawer:
    """Draws the cases of one pool, no two alike."""

    def __init__(self, task: Task, rng: Random, sizes: Sequence[int], table: Sample | None) -> None:
        self._task, self._rng, self._sizes, self._table = task, rng, sizes, table
        self._draw = partial(datasets.draw, table) if table else generators.draw
        self.seen: set[str] = set()

    def pool(self, ordinary: int, total: int) -> list[Case]:
        """At least `ordinary` ordinary cases and `total` in all, if the task has that many."""
        streams = {edge: self.stream(edge) for edge in (None, *self._task.edges)}
        cases = []
        for edge, stream in streams.items():
            drawn = list(islice(stream, OF_EACH_EDGE if edge else ordinary))
            for demand in _demands(self._task, edge):
                wanted = demand.cases if total else 1  # one example is enough to show
                met = list(islice(filter(demand.is_met, drawn), wanted))
                drawn += islice(self._search(edge, demand), wanted - len(met))
            cases += drawn
        cases += islice(streams[None], max(total - len(cases), 0))
        return sorted(cases, key=lambda case: case.edge is not None)

    def stream(self, edge: Edge | None) -> Iterator[Case]:
        """New cases with this edge condition, until no more can be found."""
        for turn in count():
            for tries in range(MAX_TRIES):
                # The first two are about as small as such a case can be.
                allowed = self._sizes[: 1 + tries // 4] if turn < 2 else self._sizes
                request = Request(self._rng.choice(allowed) + tries // 50, edge, turn + tries // 20)
                case = self._case(self._draw(self._task, self._rng, request), edge)
                if case and self._is_new(case):
                    yield case
                    break
            else:
                return

    def _search(self, edge: Edge | None, demand: _Demand) -> Iterator[Case]:
        """New cases that meet a demand. An instructor's table may well have none."""
        task, rng, grown = self._task, self._rng, 0
        for turn in range(MAX_SEARCH // 10 if self._table or task.is_score else MAX_SEARCH):
            size = rng.choice(self._sizes) + (grown // 4 if (task.max_depth or 0) > 2 else 0)
            sample = self._draw(task, rng, Request(size, edge, turn))
            if not sample or (demand.at_root and not Case(task, sample).misleads(demand.at_root)):
                continue
            if demand.nested and not self._table:
                sample = generators.below_a_root(task, rng, sample)
            if (case := self._case(sample, edge)) and demand.is_met(case) and self._is_new(case):
                yield case
            if (grown := grown + task.grows_a_tree) > MAX_TREES // (10 if self._table else 1):
                return

    def _is_new(self, case: Case) -> bool:
        known = len(self.seen)
        self.seen.add(repr(case.args))
        return len(self.seen) > known

    def _case(self, sample: Sample | None, edge: Edge | None) -> Case | None:
        """The sample as a case, if every right answer to it can be told from the wrong ones."""
        task = self._task
        if sample is None:
            return None
        if task.uses("indices"):
            sample = generators.with_other_rows(self._rng, sample)
        case = Case(task, sample, edge)
        if task.is_choice:
            return case if _has_a_clear_best(case) else None
        # Zero gains are allowed at an edge, in a real table, and for misclassification error.
        is_strict = not (edge or task.criterion == "error" or self._table)
        if task.grows_a_tree and is_strict and not trees.gains_throughout(case.tree_nodes):
            return None
        return self._with_new_examples(case) if task.returns == "labels" else case

    def _with_new_examples(self, case: Case) -> Case | None:
        """The case with examples on which all the right trees agree: its own rows, and others."""
        node = case.sample.node
        drawn = generators.unseen_examples(self._task, self._rng, node, 3 * len(node.labels))
        certain: dict[tuple[Any, ...], Any] = {}
        for example in records(drawn):
            possible = trees.predictions(case.tree_nodes, example)
            if len(possible) == 1 and None not in possible:
                certain[tuple(example.values())] = possible.pop()
        rows = list(certain)[: 2 * len(node.labels)]
        if len({certain[row] for row in rows}) < (1 if case.edge else 2):
            return None
        self._rng.shuffle(rows)
        new = dict(zip(drawn, map(list, zip(*rows, strict=True)), strict=True))
        return replace(case, sample=replace(case.sample, new=new))


def _demands(task: Task, edge: Edge | None) -> Iterator[_Demand]:
    """The demands on cases with this edge condition: mainly, to refute each wrong way."""
    right = right_way(task.criterion)
    for way in (*wrong_ways(task, edge), *nameless_slips(task, edge)):
        # Real code may order tied splits and equal values in its own way, so one case is too few.
        demand = _Demand(partial(Case.refutes, way=way), cases=_REPEATED.get(edge, 1))
        if way.below_root:
            demand = replace(demand, at_root=Way(way.below_root), nested=True)
        elif task.grows_a_tree and way.method is not right.method:
            demand = replace(demand, at_root=way)
        yield demand
    if task.grows_a_tree and not edge and task.features != "numeric" and task.max_depth != 1:
        yield _Demand(lambda case: trees.siblings_need_one_attribute(case.tree_nodes))
    if task.is_choice and edge == "classes" and task.criterion != "error":
        yield _Demand(_stays_very_mixed)
    if task.returns == "attribute" and edge == "zero" and task.criterion != "error":
        # Such an error may depend on the order of the rows, so it takes many cases to be sure.
        yield _Demand(partial(Case.refutes, way=slightly_impure(right)), cases=12)


def _stays_very_mixed(case: Case) -> bool:
    """Whether the best split leaves more impurity than two classes can have.

    Such a case catches code that starts its search from the two-class maximum, such as 1 bit.
    """
    method = right_way(case.task.criterion).method
    return method.work(case.best[0].children).weighted > method.impurity([1, 1])


def _has_a_clear_best(case: Case) -> bool:
    """Whether every sound way to choose agrees on the case, and a careless way could fail it."""
    top = max(case.gains, default=0.0)
    if top < LEAD or any(TIE < top - gain < LEAD for gain in case.gains):
        return False
    if case.task.returns == "attribute":
        return len({split.attribute for split in case.best}) < len(case.sample.columns)
    return len(case.best) < len(case.splits)
