"""The pictures that a reader can move. Each has sliders, and works out what its template draws."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Protocol

from exercises.parts import Cut
from exercises.text import Text
from grader.render.tree_steps import visits
from grader.translation import translator
from grader.web.lessons.examples import PARENT
from reference.builder import grow
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import candidates, evaluate
from reference.table import Table
from reference.tree import Leaf, Node, Path, branches, join

_ = translator("lessons")


class Slider(NamedTuple):
    """A whole number that the reader chooses. `name` is its key in the page's address."""

    name: str
    label: Text
    low: int
    high: int
    start: int


class Picture(Protocol):
    template: ClassVar[str]

    def sliders(self) -> list[Slider]: ...

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        """What the template needs, given the value of each slider."""


@dataclass(frozen=True)
class NodeCounts:
    """A node, and its place on the curve of one criterion."""

    template: ClassVar[str] = "node"
    counts: tuple[int, int]
    criterion: str = "entropy"

    def sliders(self) -> list[Slider]:
        return [
            Slider("late", _("Late trips"), 0, 12, self.counts[0]),
            Slider("punctual", _("Trips on time"), 0, 12, self.counts[1]),
        ]

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        return {"counts": (chosen["late"], chosen["punctual"])}


@dataclass(frozen=True)
class TwoChildren:
    """The examples of `PARENT`, shared between two children. The first of `criteria` is drawn."""

    template: ClassVar[str] = "split"
    first: tuple[int, int]
    criteria: tuple[str, ...] = ("entropy",)

    def sliders(self) -> list[Slider]:
        return [
            Slider("late", _("Late trips in child 1"), 0, PARENT[0], self.first[0]),
            Slider("punctual", _("Trips on time in child 1"), 0, PARENT[1], self.first[1]),
        ]

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        return {"children": children_of((chosen["late"], chosen["punctual"]))}


@dataclass(frozen=True)
class CutOnAxis:
    """A threshold on the only attribute of a table, whose rows are sorted by it."""

    template: ClassVar[str] = "cut"
    table: Table
    start: int
    criterion: str = "entropy"

    def sliders(self) -> list[Slider]:
        values = self.table.attributes[0].numbers
        # At the highest value, no row would be left above the cut.
        return [Slider("t", _("Threshold t"), int(values[0]), int(values[-1]) - 1, self.start)]

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        t, rows = chosen["t"], range(len(self.table.rows))
        split = evaluate(self.table, rows, self.table.columns[0], t, CRITERIA[self.criterion])
        return {"t": t, "gain": split.gain, "sides": self.sides(t)}

    def cuts(self) -> list[Cut]:
        """Every way to cut the table, from left to right."""
        found = candidates(self.table, range(len(self.table.rows)), Settings(self.criterion))
        gaps = pairwise(self.table.attributes[0].numbers.tolist())
        return [
            Cut(low, high, split.gain, split in found.best())
            for (low, high), split in zip(gaps, found.every(), strict=True)
        ]

    def sides(self, t: float) -> list[list[float]]:
        """The two children of a cut: their class counts or, in regression, their targets."""
        low, target = self.table.attributes[0].numbers <= t, self.table.target
        if CRITERIA[self.criterion].regression:
            return [target.numbers[side].tolist() for side in (low, ~low)]
        classes = range(len(target.values))
        return [[target.codes[side].tolist().count(c) for c in classes] for side in (low, ~low)]


@dataclass(frozen=True)
class GrowingTree:
    """A table's tree, grown a split at a time, level by level. `unseen` has rows to try it on."""

    template: ClassVar[str] = "tree"
    table: Table
    unseen: Table | None = None

    def sliders(self) -> list[Slider]:
        splits = sum(bool(each.candidates) for each in visits(*self._grown()))
        return [Slider("splits", _("Splits made"), 0, splits, 1)]

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        tree, table, settings = self._grown()
        splits = [each for each in visits(tree, table, settings) if each.candidates]
        made = sorted(splits, key=lambda each: len(each.path))[: chosen["splits"]]
        return {"tree": _only(tree, {each.path for each in made}), "explained": made[-1:]}

    def _grown(self) -> tuple[Node, Table, Settings]:
        return grow(self.table), self.table, Settings()


@dataclass(frozen=True)
class LimitedTree:
    """A table's tree, grown as far as two of scikit-learn's settings allow."""

    template: ClassVar[str] = "tree"
    table: Table
    unseen: Table

    def sliders(self) -> list[Slider]:
        return [
            Slider("max_depth", Text.same("max_depth"), 1, 3, 2),
            Slider("min_samples_leaf", Text.same("min_samples_leaf"), 1, 7, 1),
        ]

    def at(self, chosen: dict[str, int]) -> dict[str, Any]:
        limits = Settings(
            max_depth=chosen["max_depth"], min_samples_leaf=chosen["min_samples_leaf"]
        )
        tree = grow(self.table, limits)
        leaves = [each for each in visits(tree, self.table, limits) if not each.candidates]
        return {"tree": tree, "explained": leaves}


def children_of(first: tuple[int, int]) -> list[tuple[int, int]]:
    """The two children of `PARENT`, given the first."""
    return [first, (PARENT[0] - first[0], PARENT[1] - first[1])]


def _only(node: Node, splits: set[Path], path: Path = ()) -> Node:
    """A grown tree in which only the nodes at these paths are split."""
    assert node.label is not None
    if path not in splits:
        return Leaf(node.label, node.sample)
    children = {test: _only(child, splits, (*path, test)) for test, child in branches(node)}
    return join(children, node.label, node.sample)
