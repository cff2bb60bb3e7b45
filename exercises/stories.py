"""The everyday scenarios that problems are set in. A problem's data uses the English names."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.random import Generator

from exercises.text import Text


@dataclass(frozen=True)
class Attribute:
    """A categorical attribute, of which a problem uses the first two values or all three."""

    name: Text
    values: tuple[Text, ...]


@dataclass(frozen=True)
class Quantity:
    """Something measured in whole numbers, and the range in which it is believable."""

    name: Text
    low: int
    high: int


@dataclass(frozen=True)
class Story:
    """A population, what is to be predicted of it, and what is known of each example."""

    id: str
    setting: Text
    """One sentence, with `{n}` for the number of examples."""
    target: Text
    classes: tuple[Text, ...]
    attributes: tuple[Attribute, ...]
    identifier: Text  # a column that is different in almost every row
    measure: Quantity  # a numeric attribute
    unit: Text  # a sentence that gives the unit of `measure`
    amount: Quantity  # a target for regression

    @cached_property
    def names(self) -> dict[str, Text]:
        """Every column, value and class, keyed by its English name."""
        names = [self.target, *self.classes, self.identifier, self.measure.name]
        names += [name for a in self.attributes for name in (a.name, *a.values)]
        return {name.en: name for name in names}


def _story(id: str, entry: dict[str, Any]) -> Story:
    def texts(pairs: list[list[str]]) -> tuple[Text, ...]:
        return tuple(Text(*pair) for pair in pairs)

    def quantity(key: str) -> Quantity:
        return Quantity(Text(*entry[key]["name"]), entry[key]["low"], entry[key]["high"])

    return Story(
        id,
        Text(*entry["setting"]),
        Text(*entry["target"]),
        texts(entry["classes"]),
        tuple(Attribute(Text(*a["name"]), texts(a["values"])) for a in entry["attributes"]),
        Text(*entry["identifier"]),
        quantity("measure"),
        Text(*entry["unit"]),
        quantity("amount"),
    )


_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
STORIES = {id: _story(id, entry) for id, entry in _ENTRIES.items()}


def draw_story(rng: Generator) -> Story:
    return list(STORIES.values())[rng.integers(len(STORIES))]
