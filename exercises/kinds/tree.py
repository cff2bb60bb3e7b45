"""A whole tree, grown by hand and written as rules (§3.10, §3.16)."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, StrictBool, StrictInt, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import Criterion
from exercises.parts import Part, Tree
from exercises.rules import MOST_CONDITIONS, MOST_RULES, write_rules
from exercises.stories import Story, draw_story
from exercises.tables import (
    Examples,
    Tabled,
    draw_codes,
    draw_value_counts,
    everyone,
    flipped,
    name_codes,
    tabulate,
)
from exercises.text import Text
from exercises.work import node_terms
from reference.builder import grow
from reference.settings import Settings
from reference.splitter import candidates, partition, tolerance
from reference.stopping import is_pure
from reference.table import Ints, Table
from reference.tree import Binary, Leaf, Node, depth, leaves, walk

MOST_SPLITS = 4
MOST_CHARACTERS = 15_000  # below the limit on an answer, since a right tree may be longer
CLEAR = 0.005
NUMERIC_SHARE = 0.4
LEVELS = 5  # the distinct values of a numeric attribute, which leaves four cuts to try

Depth = Annotated[StrictInt, Field(ge=1, le=MOST_CONDITIONS)]


class Options(Model):
    criterion: Criterion = "entropy"
    max_depth: Depth | None = None
    numeric: StrictBool | None = None
    rows: Annotated[StrictInt, Field(ge=10, le=14)] | None = None


class Data(Tabled):
    max_depth: Depth | None = None

    @property
    def settings(self) -> Settings:
        return Settings(self.criterion, max_depth=self.max_depth)

    @cached_property
    def tree(self) -> Node:
        return grow(self.examples, self.settings)

    def shape(self) -> dict[str, int]:
        return super().shape() | {"numeric": self.numeric}

    def work(self) -> int:
        """The terms in every gain at each node that is split."""
        splits = (node.sample for _, node in walk(self.tree) if not isinstance(node, Leaf))
        return sum(node_terms(self.examples, np.asarray(each.rows)) for each in splits if each)

    @model_validator(mode="after")
    def _can_be_written(self) -> Self:
        if (
            len(leaves(self.tree)) > MOST_RULES
            or depth(self.tree) > MOST_CONDITIONS
            or len(write_rules(self.tree, {}).en) > MOST_CHARACTERS
        ):
            raise ValueError("the tree is too big to type. Set `max_depth`, or use fewer rows")
        return self


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    numeric = rng.random() < NUMERIC_SHARE if options.numeric is None else options.numeric
    table = _draw_table(rng, story, options.rows or int(rng.integers(10, 15)), numeric)
    data = Data(
        table=table, criterion=options.criterion, max_depth=options.max_depth, story=story.id
    )
    splits = [node for _, node in walk(data.tree) if not isinstance(node, Leaf)]
    as_asked = (
        len(splits) <= MOST_SPLITS
        and numeric == any(isinstance(node, Binary) for node in splits)
        and (options.max_depth not in (1, 2) or _limit_bites(data))
    )
    return data if as_asked else None


def _limit_bites(data: Data) -> bool:
    """Whether some leaf would be split but for `max_depth`."""
    stopped = (leaf.sample for leaf in leaves(data.tree) if leaf.stop == "max_depth")
    return any(
        candidates(data.examples, np.asarray(each.rows), data.settings).best()
        for each in stopped
        if each
    )


def screen(data: Data) -> bool:
    deep_enough = depth(data.tree) >= min(2, data.max_depth or 2)
    return deep_enough and _clear(data.examples, everyone(data.examples), 0, data.settings)


def _draw_table(rng: Generator, story: Story, size: int, numeric: bool) -> Examples:
    """A table whose labels follow a hidden tree of depth 2, with at most one label flipped."""
    codes = [draw_codes(rng, size, values) for values in draw_value_counts(rng, 3 - numeric)]
    columns = name_codes(rng, story, codes)
    if numeric:
        measure = story.measure
        levels = np.sort(rng.choice(np.arange(measure.low, measure.high + 1), LEVELS, False))
        ranks = draw_codes(rng, size, LEVELS)
        columns[measure.name.en] = levels[ranks].tolist()
        codes.insert(int(rng.integers(2)), (ranks >= rng.integers(2, LEVELS - 1)).astype(np.intp))
    first, second, third = codes
    below = np.stack([second % 2, np.zeros_like(first), third % 2])
    labels = flipped(rng, below[first, range(size)], int(rng.integers(2)))
    return tabulate(rng, story, columns, labels)


def _clear(table: Table, rows: Ints, level: int, settings: Settings) -> bool:
    """Whether gains to three decimals show the best split at each node of every greedy tree."""
    if level == settings.max_depth or is_pure(table, rows, settings):
        return True
    found = candidates(table, rows, settings)
    gains = [0.0, *(split.gain for split in found.every())]
    if any(tolerance(found.impurity) < max(gains) - gain < CLEAR for gain in gains):
        return False
    return all(
        _clear(table, part, level + 1, settings)
        for split in found.best()
        for part in partition(table, rows, split.attribute, split.threshold).values()
    )


def solve(data: Data) -> list[Part]:
    table = data.table
    used = {*table.columns, *(cell for row in table.rows for cell in row)}
    return [
        Tree(
            "tree",
            Text("The tree, as rules", "A árvore, em regras"),
            tuple(table.columns),
            tuple(map(tuple, table.rows)),
            write_rules(data.tree, data.names),
            data.criterion,
            data.max_depth,
            {english: name for english, name in data.names.items() if english in used},
        )
    ]


KIND = Kind(
    name="tree",
    version=1,
    section="3.10",
    title=Text("Grow the tree", "Construa a árvore"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    screen=screen,
    shape=Data.shape,
    work=Data.work,
)
