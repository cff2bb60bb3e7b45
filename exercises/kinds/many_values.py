"""An attribute with many values, in training and then on rows that it has not seen (§3.17)."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import Criterion
from exercises.parts import Number, Option, Part
from exercises.steps import TIE, lead
from exercises.stories import draw_story
from exercises.tables import (
    MOST_ROWS,
    Examples,
    Rooted,
    Row,
    draw_codes,
    everyone,
    flipped,
    name_codes,
    stump,
    tabulate,
    workable,
)
from exercises.text import Text
from reference.table import Cell, Ints, Table
from reference.tree import Node, predict

LEAD = 0.02
BEST = Text("Attribute with the highest gain", "Atributo de maior ganho")
ACCURACY = Text("Accuracy on the new rows, from 0 to 1", "Acurácia nas linhas novas, de 0 a 1")


class Options(Model):
    criterion: Criterion = "entropy"
    rows: Literal[11, 13] | None = None


class Data(Rooted):
    unseen: Annotated[list[Row], Field(max_length=MOST_ROWS)] = Field(default_factory=list)
    """New rows, with the table's columns. If there are none, the accuracy is not asked."""

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        if any(len(row) != len(self.table.columns) for row in self.unseen):
            raise ValueError("give each row of `unseen` one cell for each column of the table")
        if self.unseen:
            Examples(columns=self.table.columns, rows=[*self.table.rows, *self.unseen])
        return self

    @property
    def numeric(self) -> bool:
        """Always false, so that a column of serial numbers gets a branch for each value."""
        return False

    @property
    def winner(self) -> str:
        """The leftmost attribute of highest gain."""
        return next(a for a, gain in self.gains.items() if gain >= max(self.gains.values()) - TIE)

    @property
    def crowded(self) -> str | None:
        """The attribute with the most values, if it has at least half as many values as rows."""
        column = max(self.examples.attributes, key=lambda column: len(column.values))
        return column.name if 2 * len(column.values) >= len(column.cells) else None

    @cached_property
    def stumps(self) -> dict[str, Node]:
        return {a: stump(self.examples, everyone(self.examples), a, None) for a in self.children}

    def predictions(self, attribute: str, rows: list[Row]) -> list[Cell | None]:
        """What the tree that splits on this attribute alone answers for each row."""
        place = self.table.columns.index(attribute)
        return [predict(self.stumps[attribute], {attribute: row[place]}) for row in rows]

    def hits(self, attribute: str, rows: list[Row]) -> int:
        answers = zip(self.predictions(attribute, rows), rows, strict=True)
        return sum(answer == row[-1] for answer, row in answers)

    def accuracy(self, attribute: str, rows: list[Row]) -> float:
        return self.hits(attribute, rows) / len(rows)


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    size = options.rows or int(rng.choice([11, 13]))
    more = size - 4
    known = np.arange(size) < size // 2 + rng.integers(2)
    fresh = rng.permutation(more) < rng.integers(2, more - 1)
    labels = np.concatenate([rng.permutation(known), fresh]).astype(np.intp)
    informative = [
        flipped(rng, labels[:size], int(rng.integers(2, 4))),
        flipped(rng, labels[size:], int(rng.integers(3))),
    ]
    # An ID that two rows share is one more mixed child, as a third value of the noise would be.
    repeats = int(rng.integers(2))
    noise = draw_codes(rng, size + more, 3 - repeats)
    columns = name_codes(rng, story, [np.concatenate(informative), noise])
    columns[story.identifier.en] = _identifiers(rng, labels[:size], more, repeats)
    whole = tabulate(rng, story, columns, labels)
    table = Examples(columns=whole.columns, rows=whole.rows[:size])
    return Data(table=table, unseen=whole.rows[size:], criterion=options.criterion, story=story.id)


def screen(data: Data) -> bool:
    """Whether the trap is there: the many values win clearly, and then fail on any new rows."""
    gains = data.gains.values()
    if data.winner != data.crowded or lead(gains) < LEAD or min(gains) < LEAD / 2:
        return False
    if data.unseen:
        accuracies = {name: data.accuracy(name, data.unseen) for name in data.gains}
        fails = accuracies[data.winner] < max(accuracies.values())
        if not fails or _meets_a_tie(data, Table(data.table.columns, data.unseen)):
            return False
    return workable(data.gain_parts())


def _identifiers(rng: Generator, labels: Ints, more: int, repeats: int) -> list[Cell]:
    """IDs such as K27. A few training rows of different classes share an ID; new rows may too."""
    numbers = rng.choice(np.arange(10, 100), len(labels) + more, replace=False)
    ones, zeros = (rng.permutation(np.flatnonzero(labels == k))[:repeats] for k in (1, 0))
    numbers[ones] = numbers[zeros]
    alone = np.setdiff1d(np.arange(len(labels)), [*ones, *zeros])
    again = rng.permutation(alone)[: rng.integers(3)]
    numbers[len(labels) + rng.permutation(more)[: len(again)]] = numbers[again]
    letter = rng.choice(list("FHKMPRT"))
    return [f"{letter}{number}" for number in numbers.tolist()]


def _meets_a_tie(data: Data, unseen: Table) -> bool:
    return any(
        counts.count(max(counts)) > 1 and condition.value in unseen.attribute(data.winner).values
        for condition, counts in data.splits[data.winner].items()
    )


def solve(data: Data) -> list[Part]:
    def option(plain: Option, attribute: str) -> Option:
        lured = attribute == data.crowded and not plain.right
        return replace(
            plain,
            mistakes=("many-values", *plain.mistakes) if lured else plain.mistakes,
            carries=data.accuracy(attribute, data.unseen) if data.unseen else None,
        )

    best = data.choice_part("best", BEST)
    best = replace(best, options=tuple(map(option, best.options, data.gains)))
    if not data.unseen:
        return [*data.gain_parts(), best]
    key = data.accuracy(data.winner, data.unseen)
    hopes = {data.accuracy(data.winner, data.table.rows), 1.0} - {key}
    wrong = {"many-values": tuple(sorted(hopes))} if data.winner == data.crowded and hopes else {}
    accuracy = Number("accuracy", ACCURACY, key, wrong, formula={"best": 1}, ceiling=1.0)
    return [*data.gain_parts(), best, accuracy]


KIND = Kind(
    name="many-values",
    version=1,
    section="3.17",
    title=Text("An attribute with many values", "Um atributo com muitos valores"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    screen=screen,
    shape=Data.shape,
    work=Data.work,
)
