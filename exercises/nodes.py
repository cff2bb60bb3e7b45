"""Nodes and splits as kinds hold them in their data: how they are checked, drawn and named."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import AfterValidator, Field, StrictInt

from exercises.kind import Model
from exercises.stories import STORIES
from exercises.text import Text
from exercises.validation import suggest

__all__ = ["Children", "Counts", "Criterion", "Storied", "draw_children", "draw_counts"]

MAX_ROWS = 60


def _not_empty(counts: list[int]) -> list[int]:
    if not any(counts):
        raise ValueError("a node needs at least one example")
    return counts


def _same_classes(children: list[list[int]]) -> list[list[int]]:
    if len(set(map(len, children))) > 1:
        raise ValueError("give every node one count for each class")
    return children


def _same_parent(splits: dict[str, list[list[int]]]) -> dict[str, list[list[int]]]:
    if len({tuple(parent_of(children)) for children in splits.values()}) > 1:
        raise ValueError("the children of every split must add up to the same parent")
    return splits


def _known_story(id: str) -> str:
    if id not in STORIES:
        raise ValueError(f"there is no such story. {suggest(id, STORIES)}")
    return id


Criterion = Literal["entropy", "gini"]
Count = Annotated[StrictInt, Field(ge=0, le=10**9)]
Counts = Annotated[list[Count], Field(min_length=2, max_length=20), AfterValidator(_not_empty)]
Children = Annotated[
    list[Counts], Field(min_length=2, max_length=20), AfterValidator(_same_classes)
]
Name = Annotated[str, Field(pattern=r"^\w([\w .-]*\w)?$", max_length=60)]
"""An attribute's name. It is restricted because it becomes part of an id on the answer sheet."""
Splits = Annotated[
    dict[Name, Children], Field(min_length=2, max_length=20), AfterValidator(_same_parent)
]
Classes = Annotated[StrictInt, Field(ge=2, le=4)]
Branches = Annotated[StrictInt, Field(ge=2, le=3)]

A_NODE = Text("A node holds {n} examples.", "Um nó contém {n} exemplos.")
A_TABLE = Text("A data set holds {n} examples.", "Um conjunto de dados tem {n} exemplos.")
_TWO_CLASSES = (Text("positive", "positivo"), Text("negative", "negativo"))
_CLASS = Text("class {k}", "classe {k}")
_CHILD = Text("Child {k}", "Filho {k}")
_BRANCH = Text("Child {k}: {value}", "Filho {k}: {value}")


class Storied(Model):
    """Data that may be set in a story. Pinned data usually has none, and gets generic names."""

    story: Annotated[str, AfterValidator(_known_story)] | None = None
    opening: ClassVar[Text] = A_NODE
    """The first sentence where there is no story."""

    @property
    def names(self) -> dict[str, Text]:
        """The story's columns, values and classes in both languages, keyed by English name."""
        return STORIES[self.story].names if self.story else {}

    def name(self, english: str) -> Text:
        """A column, value or class in both languages; an instructor's own stays as it is."""
        return self.names.get(english) or Text.same(english)

    def setting(self, examples: int) -> Text:
        """The opening sentence."""
        return (STORIES[self.story].setting if self.story else self.opening).format(n=examples)

    def unit_among(self, columns: Sequence[str]) -> Text | str:
        """A sentence with the unit of the story's numeric attribute, if that is among `columns`."""
        story = STORIES.get(self.story or "")
        return story.unit if story and story.measure.name.en in columns else ""

    def class_names(self, count: int) -> Sequence[Text]:
        known = STORIES[self.story].classes if self.story else _TWO_CLASSES
        if count <= len(known):
            return known[:count]
        return [_CLASS.format(k=k + 1) for k in range(count)]

    def child_names(self, attribute: str | None, count: int) -> list[Text]:
        """What the children of a split are called: by number, and by value if it has a story."""
        for known in STORIES[self.story].attributes if self.story else ():
            if known.name.en == attribute and count <= len(known.values):
                return [_BRANCH.format(k=k + 1, value=known.values[k]) for k in range(count)]
        return [_CHILD.format(k=k + 1) for k in range(count)]


def parent_of(children: Sequence[Sequence[int]]) -> list[int]:
    """The parent's class counts: the sums of its children's."""
    return [sum(counts) for counts in zip(*children, strict=True)]


def shape_of(splits: dict[str, list[list[int]]]) -> dict[str, int]:
    """The numbers of classes and branches of drawn splits, which all have the same."""
    children = next(iter(splits.values()))
    return {"classes": len(children[0]), "branches": len(children)}


def draw_counts(rng: Generator, classes: int | None = None, least: int = 1) -> list[int]:
    """A node of 10 to 60 examples, with at least `least` in each class."""
    classes = classes or int(rng.choice([2, 3, 4], p=[0.45, 0.35, 0.2]))
    spare = rng.integers(max(10, classes * least + 4), MAX_ROWS + 1) - classes * least
    counts: list[int] = (rng.multinomial(spare, rng.dirichlet([2.0] * classes)) + least).tolist()
    return counts


def draw_children(rng: Generator, parent: Sequence[int], branches: int) -> list[list[int]]:
    """A split in which every class reaches every child. Each count must be at least `branches`."""
    odds = rng.dirichlet([0.8] * branches, size=len(parent))
    by_class = rng.multinomial(np.array(parent) - branches, odds) + 1
    children: list[list[int]] = by_class.T.tolist()
    return children
