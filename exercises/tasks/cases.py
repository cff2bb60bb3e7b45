"""One test case: the call's arguments, the right answers, and what each wrong way gives."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, permutations, product
from typing import Any

from exercises.methods import Method, Node
from exercises.tasks import trees, views
from exercises.tasks.judge import Answer, Key, is_right, read, word
from exercises.tasks.samples import Sample, SplitCounts, gain, records, splits
from exercises.tasks.task import Edge, Task
from exercises.tasks.trees import Nodes
from exercises.tasks.values import TAG, unpack
from exercises.tasks.wrong_methods import Way, right_way

TIE = 1e-9  # gains this close are equal
MAX_READINGS = 2_000
"""How many orders of a split's classes and children a diagnosis tries."""


@dataclass(frozen=True)
class OwnCase:
    """A case of an instructor's own task, with the results that it had when it was frozen."""

    args: list[Any]
    expected: Any
    wrong: dict[str, Any]
    """The result of each mistake that did not raise. All three fields are packed (`values`)."""


@dataclass(frozen=True, eq=False)
class Case:
    """A `sample` for a built-in task, or `own` for an instructor's task. Results are cached."""

    task: Task
    sample: Sample = field(default_factory=Sample)
    edge: Edge | None = None
    own: OwnCase | None = None
    _known: dict[Way, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def args(self) -> list[Any]:
        """The packed value of each of the task's names."""
        return self.own.args if self.own else views.arguments(self.task, self.sample)

    @cached_property
    def types(self) -> frozenset[str]:
        """The types among the arguments that have to be unpacked, such as `frame`."""
        return frozenset(_types(self.args))

    @cached_property
    def splits(self) -> list[SplitCounts]:
        """The one node or split to score, or the splits to choose from."""
        return splits(self.task, self.sample)

    @cached_property
    def has_zero_count(self) -> bool:
        """Whether some node has examples, but none of one class."""
        return any(any(node) and not all(node) for split in self.splits for node in split.children)

    @cached_property
    def key(self) -> Key:
        """Every right answer."""
        if self.own:
            return self.key_of(unpack(self.own.expected))
        if self.task.is_score:
            return self.key_of(self._score(right_way(self.task.criterion)))
        if self.task.is_choice:
            return self.key_of(self.ranges(self.best))
        if self.task.returns == "tree":
            return self.key_of(self.tree_nodes)
        examples = records(self.sample.new)
        return self.key_of([trees.predictions(self.tree_nodes, new).pop() for new in examples])

    def key_of(self, right: Any) -> Key:
        """A key with this case's columns and tolerance, which accepts `right`."""
        return Key(self.task.returns, right, list(self.sample.columns), self.task.tolerance)

    @cached_property
    def expected(self) -> Any:
        """A right result to show. Where there are several, it is the one that convention picks."""
        task, sample = self.task, self.sample
        if task.returns == "tree":
            return trees.first_tree(task, sample, self.tree_nodes)
        if task.returns == "labels":
            labels = {word(label): label for label in map(task.label, range(sample.classes))}
            return [labels[label] for label in self.key.right]
        if not task.is_choice:
            return self.key.right
        best = self.best[0]
        name = trees.column_name(task, sample, best.attribute)
        cut = round((best.low + best.high) / 2, 9)
        return {"threshold": cut, "attribute": name, "split": [name, cut]}[task.returns]

    @cached_property
    def gains(self) -> list[float]:
        method = right_way(self.task.criterion).method
        return [gain(method, split.children) for split in self.splits]

    @cached_property
    def best(self) -> list[SplitCounts]:
        """The splits that are right to choose."""
        return _best_splits(self.splits, self.gains, TIE)

    @cached_property
    def tree_nodes(self) -> Nodes:
        """Every right tree."""
        return trees.grow(self.task, self.sample, right_way(self.task.criterion))

    def follows(self, way: Way, answer: Answer | None) -> bool:
        """Whether code that works this way could give `answer`. None means that it gave none."""
        found = self._outcomes(way)
        if self.task.is_score:
            if any(map(math.isnan, found)):  # the way is undefined here, so code may do anything
                return True
            return answer is not None and any(abs(answer - x) <= self.task.tolerance for x in found)
        if self.task.returns == "labels":
            pairs = zip(answer or (), found, strict=False)
            return bool(answer) and all({label, None} & possible for label, possible in pairs)
        return not found or is_right(self.key_of(found), answer)

    def refutes(self, way: Way) -> bool:
        """Whether this way fails the case, both when it takes the first of a tie and the last."""
        if self.task.is_score:
            return not abs(self._score(way) - self.key.right) < 1.5 * self.task.tolerance
        if self.task.is_choice:
            return self.misleads(way)
        return all(self._is_wrong(self._grow(way, tie)) for tie in (0, -1))

    def misleads(self, way: Way) -> bool:
        """Whether this way's first split is wrong, both with the first of a tie and the last."""
        right, chosen = self.ranges(self.best), self._chosen(way)
        is_cut = self.task.returns != "attribute" and not any(
            math.isnan(low) for _, low, _ in right
        )
        return not any(
            name == other and (not is_cut or low <= cut < high)
            for name, cut, _ in chosen[:1] + chosen[-1:]
            for other, low, high in right
        )

    def _chosen(self, way: Way) -> list[list[Any]]:
        candidates = way.candidates(self.task, self.sample)
        gains = [gain(way.method, split.children) for split in candidates]
        return self.ranges(_best_splits(candidates, gains, self.task.tolerance))

    def _is_wrong(self, tree: Nodes) -> bool:
        if self.task.returns == "tree":
            return not is_right(
                self.key, read(self.key, trees.first_tree(self.task, self.sample, tree))
            )
        pairs = zip(self.key.right, records(self.sample.new), strict=True)
        return any(not {label, None} & trees.predictions(tree, new) for label, new in pairs)

    def _outcomes(self, way: Way) -> Any:
        """All that a way could answer: scores, splits, trees, or labels for each new example."""
        if way not in self._known:
            found: Any
            if self.task.is_score:
                found = set(islice(self._scores(way), MAX_READINGS))
            else:
                found = self._chosen(way) if self.task.is_choice else self._grow(way)
            if self.task.returns == "labels":
                found = [trees.predictions(found, new) for new in records(self.sample.new)]
            self._known[way] = found
        return self._known[way]

    def _grow(self, way: Way, tie: int | None = None) -> Nodes:
        sample = self.whole if "whole-table" in way.mistakes else self.sample
        return trees.grow(self.task, sample, way, tie)

    @property
    def whole(self) -> Sample:
        """The whole table, as seen by code that ignores `indices`."""
        return replace(self.sample, indices=None)

    def ranges(self, chosen: Sequence[SplitCounts]) -> list[list[Any]]:
        """Splits as `[attribute, low, high]`. Under `x < t`, `low < t <= high` are the cuts."""
        if self.task.comparison == "<=":
            return [[split.attribute, split.low, split.high] for split in chosen]
        return [
            [s.attribute, *(math.nextafter(x, math.inf) for x in (s.low, s.high))] for s in chosen
        ]

    def _score(self, way: Way) -> float:
        """The way's score, with the classes and the children in the order given."""
        return next(self._scores(way))

    def _scores(self, way: Way) -> Iterator[float]:
        """The way's scores in every order of the classes, with and without empty children."""
        method, given = way.method, way.candidates(self.task, self.sample)[0].children
        if self.task.returns == "impurity":
            yield from _impurities(method, given[0])
            return
        table = splits(self.task, self.whole)[0].children if way.from_table else given
        parent = method.parent(table if "parent" in way.from_table else given)
        total = sum(method.sizes(given))
        share = total / sum(method.sizes(table)) if "size" in way.from_table else 1
        filled = [child for child, size in zip(given, method.sizes(given), strict=True) if size]
        for children in [given, filled][: 1 + (len(filled) < len(given))]:
            sizes = method.sizes(children)
            a, b = method.factors(sizes)
            each = [_of_child(method, c, n, total) for c, n in zip(children, sizes, strict=True)]
            for weights in _weights(way, sizes):
                for top, *values in product(_impurities(method, parent), *each):
                    mean = sum(w * x for w, x in zip(weights, values, strict=True))
                    yield a * top + b * share * mean


def _types(packed: Any) -> Iterator[str]:
    if isinstance(packed, dict) and TAG in packed:
        yield packed[TAG]
    for item in packed.values() if isinstance(packed, dict) else packed:
        if isinstance(item, list | dict):
            yield from _types(item)


def _best_splits(
    candidates: Sequence[SplitCounts], gains: Sequence[float], slack: float
) -> list[SplitCounts]:
    top = max((each for each in gains if not math.isnan(each)), default=math.nan)
    return [split for split, each in zip(candidates, gains, strict=True) if each >= top - slack]


def _impurities(method: Method, node: Node) -> list[float]:
    """A node's impurity with each class first in turn, with and without its zero counts."""
    if method.criterion == "squared_error":
        return [method.impurity(node)]
    forms = dict.fromkeys([tuple(node), tuple(filter(None, node))])
    values = (method.impurity(form[k:] + form[:k]) for form in forms for k in range(len(form)))
    return list({round(value, 9): value for value in values}.values())


def _of_child(method: Method, child: Node, size: float, total: float) -> list[float]:
    if not size:
        return [0.0, 1.0]  # 1 − Σ p² comes to 1 for a child with no examples
    return [method.child(child, total)] if method.child else _impurities(method, child)


def _weights(way: Way, sizes: list[float]) -> Iterator[Sequence[float]]:
    yield way.method.weights(sizes)
    if way.any_weights:
        turned = (way.method.weights(sizes[k:] + sizes[:k]) for k in range(len(sizes)))
        yield from {order: None for each in turned for order in islice(permutations(each), 120)}
