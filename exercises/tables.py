"""Tables as kinds hold them in their data: how they are checked, drawn from a story and split."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field, StrictFloat, StrictInt, model_validator

from exercises.kind import Model
from exercises.methods import right_method
from exercises.nodes import A_TABLE, Criterion, Storied
from exercises.parts import Choice, Number, Part
from exercises.rules import spell
from exercises.steps import GAIN_OF, best_part, gain_part
from exercises.stories import Story
from exercises.text import Text, fold
from exercises.work import node_terms
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import Rows, candidates, partition
from reference.table import Cell, Column, Ints, Table
from reference.tree import Condition, Node, join

MOST_ROWS = 1000
MOST_COLUMNS = 60
MOST_CLASSES = 20
MOST_CHOICES = 26  # each has a letter


def _tidy(cell: Any) -> Any:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, str) and not 0 < len(fold(cell)) <= 100:
        raise ValueError("a name or a value needs 1 to 100 characters")
    return " ".join(cell.split()) if isinstance(cell, str) else cell


Row = list[Annotated[str | StrictInt | StrictFloat, BeforeValidator(_tidy)]]


class Records(Model):
    """`{"columns": […], "rows": [[…]]}`, with the target last."""

    columns: Annotated[list[Annotated[str, BeforeValidator(_tidy)]], Field(max_length=MOST_COLUMNS)]
    rows: Annotated[list[Row], Field(max_length=MOST_ROWS)]
    description: str | None = None
    """The instructor's words about the table, which open the statement."""

    @cached_property
    def encoded(self) -> Table:
        return Table(self.columns, self.rows)

    @model_validator(mode="after")
    def _can_be_typed(self) -> Self:
        table = self.encoded
        _check_apart(map(_sheet_name, self.columns))
        for column in (*table.attributes, table.target):
            words = [value for value in column.values if isinstance(value, str)]
            if words and len(words) < len(column.values):
                raise ValueError(
                    f"column `{column.name}` mixes numbers and text, such as `{words[0]}`. "
                    "Make every cell a number, or put them all in quotes"
                )
            _check_apart(words)
        return self

    def check_classes(self) -> None:
        """Raises `ValueError` if the target has too many values to be taken for classes."""
        if len((target := self.encoded.target).values) > MOST_CLASSES:
            raise ValueError(
                f"the target `{target.name}` has over {MOST_CLASSES} classes. "
                "Put the column of classes last, or name it with `target`"
            )


class Examples(Records):
    """Records whose target is a class."""

    @model_validator(mode="after")
    def _has_few_classes(self) -> Self:
        self.check_classes()
        return self


def _check_apart(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if fold(name) in seen:
            raise ValueError(
                f"`{seen[fold(name)]}` and `{name}` would be the same answer, since letter case, "
                "spacing and accents do not count. Spell them alike, or rename one"
            )
        seen[fold(name)] = name


def _sheet_name(column: str) -> str:
    """A column's name for use in a part's id. On an answer sheet, = or # would end the id."""
    return re.sub("[=#]", "_", column)


class Tabled(Storied):
    """The data of a kind that is about one table."""

    table: Examples
    criterion: Criterion = "entropy"
    opening = A_TABLE

    @property
    def examples(self) -> Table:
        return self.table.encoded

    @property
    def numeric(self) -> bool:
        return any(column.numeric for column in self.examples.attributes)

    def shape(self) -> dict[str, int]:
        return {"rows": len(self.table.rows), "classes": len(self.examples.target.values)}


class Rooted(Tabled):
    """The data of a kind that asks which attribute the root takes."""

    @model_validator(mode="after")
    def _has_a_choice(self) -> Self:
        if not 2 <= len(self.examples.attributes) <= MOST_CHOICES:
            raise ValueError(f"the table needs 2 to {MOST_CHOICES} attributes to choose from")
        return self

    @cached_property
    def cuts(self) -> dict[str, float | None]:
        """The best threshold at the root, for each attribute that is cut."""
        if not self.numeric:
            return {}
        found = candidates(self.examples, everyone(self.examples), Settings(self.criterion))
        return {split.attribute: split.threshold for split in found.per_attribute()}

    @cached_property
    def splits(self) -> dict[str, dict[Condition, list[int]]]:
        """For each attribute at the root, the class counts on each of its branches."""
        table = self.examples
        return {
            name: {
                condition: _counts(table.target, rows)
                for condition, rows in partition(
                    table, everyone(table), name, self.cuts.get(name)
                ).items()
            }
            for name in table.columns[:-1]
        }

    @cached_property
    def children(self) -> dict[str, list[list[int]]]:
        """The class counts of `splits`, without the branches' conditions."""
        return {name: list(branches.values()) for name, branches in self.splits.items()}

    @cached_property
    def gains(self) -> dict[str, float]:
        method = right_method(self.criterion)
        return {name: method.work(children).gain for name, children in self.children.items()}

    def work(self) -> int:
        """The terms in every gain at the root."""
        return node_terms(self.examples, everyone(self.examples), cuts=self.numeric)

    def gain_parts(self) -> list[Number]:
        """The parts `gain_<name>`, unscreened: no small table passes screening on every gain."""
        return [
            replace(
                gain_part(
                    f"gain_{_sheet_name(name)}",
                    GAIN_OF.format(name=spell(name, self.names)),
                    children,
                    self.criterion,
                ),
                screened=False,
            )
            for name, children in self.children.items()
        ]

    def choice_part(self, id: str, label: Text) -> Choice:
        """The root's attribute, with an option for each in the order of the columns."""
        splits = {_sheet_name(name): children for name, children in self.children.items()}
        labels = {_sheet_name(name): spell(name, self.names) for name in self.children}
        return best_part(id, label, splits, self.criterion, labels)


def _counts(target: Column, rows: Ints) -> list[int]:
    counts: list[int] = np.bincount(target.codes[rows], minlength=len(target.values)).tolist()
    return counts


def everyone(table: Table) -> Ints:
    """The positions of all the table's rows."""
    return np.arange(len(table.rows))


def stump(table: Table, rows: Rows, attribute: str, threshold: float | None) -> Node:
    """One split of these rows, with a majority leaf on each branch."""
    leaf = CRITERIA["entropy"].leaf
    parts = partition(table, rows, attribute, threshold)
    whole = leaf(table, np.asarray(rows))
    return join({c: leaf(table, part) for c, part in parts.items()}, whole.label, whole.sample)


def workable(parts: Iterable[Part]) -> bool:
    """Whether every number, screened or not, survives rounding by hand and is not near zero."""
    return all(
        part.key > 3 * part.tolerance and abs(part.by_hand - part.key) <= part.tolerance
        for part in parts
        if isinstance(part, Number) and part.by_hand is not None
    )


def draw_value_counts(rng: Generator, attributes: int) -> list[int]:
    """How many values each attribute has: always as many twos and threes, in a random order."""
    counts: list[int] = rng.permutation(2 + np.arange(attributes) % 2).tolist()
    return counts


def draw_codes(rng: Generator, size: int, values: int) -> Ints:
    """A random column of the codes 0 to `values` − 1, each at least twice."""
    return rng.permutation(
        np.concatenate([np.arange(2 * values) // 2, rng.integers(values, size=size - 2 * values)])
    )


def flipped(rng: Generator, bits: Ints, count: int) -> Ints:
    """A copy of the bits with `count` of them flipped at random."""
    noisy: Ints = bits ^ (rng.permutation(len(bits)) < count)
    return noisy


def name_codes(rng: Generator, story: Story, columns: Sequence[Ints]) -> dict[str, list[Cell]]:
    """Give each column of codes the name and the values of a random attribute of the story."""
    named: dict[str, list[Cell]] = {}
    for place, codes in zip(rng.permutation(len(story.attributes)), columns, strict=False):
        attribute, order = story.attributes[place], rng.permutation(codes.max() + 1)
        named[attribute.name.en] = [attribute.values[k].en for k in order[codes].tolist()]
    return named


def tabulate(
    rng: Generator, story: Story, columns: Mapping[str, Sequence[Cell]], labels: Ints
) -> Examples:
    """Build the table, shuffling its attributes so that position does not give the answer away."""
    names = [list(columns)[k] for k in rng.permutation(len(columns))]
    classes = [story.classes[k].en for k in (labels ^ rng.integers(2)).tolist()]
    rows = zip(*(columns[name] for name in names), classes, strict=True)
    return Examples(columns=[*names, story.target.en], rows=[list(row) for row in rows])
