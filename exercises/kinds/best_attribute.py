"""Which of a few candidate attributes splits a node best (§3.9)."""

from typing import Annotated

from numpy.random import Generator
from pydantic import Field, StrictInt

from exercises.kind import Kind, Model, template_beside
from exercises.methods import right_method
from exercises.nodes import (
    Branches,
    Classes,
    Criterion,
    Splits,
    Storied,
    draw_children,
    draw_counts,
    shape_of,
)
from exercises.parts import Part
from exercises.screening import fair_split
from exercises.steps import GAIN_OF, best_part, gain_part, lead
from exercises.stories import draw_story
from exercises.text import Text
from exercises.work import split_terms

LEAD = 0.01  # the least by which the best gain must beat the next
TRIES = 12
BEST = Text("Best attribute", "Melhor atributo")


class Options(Model):
    criterion: Criterion = "entropy"
    classes: Classes | None = None
    branches: Branches | None = None
    attributes: Annotated[StrictInt, Field(ge=2, le=3)] = 2


class Data(Storied):
    splits: Splits
    criterion: Criterion = "entropy"


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    parent = draw_counts(rng, options.classes, least=3)
    branches = options.branches or int(rng.integers(2, 4))
    # Screening each split as it comes is far quicker than waiting for a whole fair set.
    found = []
    for _ in range(TRIES):
        children = draw_children(rng, parent, branches)
        if fair_split(children, options.criterion):
            found.append((children, right_method(options.criterion).work(children).gain))
        if len(found) == options.attributes:
            break
    if len(found) < options.attributes or lead(gain for _, gain in found) < LEAD:
        return None
    names = [story.attributes[k].name.en for k in rng.permutation(len(story.attributes))]
    splits = {name: children for name, (children, _) in zip(names, found, strict=False)}
    return Data(splits=splits, criterion=options.criterion, story=story.id)


def solve(data: Data) -> list[Part]:
    gains = [
        gain_part(f"gain_{name}", GAIN_OF.format(name=data.name(name)), children, data.criterion)
        for name, children in data.splits.items()
    ]
    return [*gains, best_part("best", BEST, data.splits, data.criterion, data.names)]


KIND = Kind(
    name="best-attribute",
    version=1,
    section="3.9",
    title=Text("The best attribute", "O melhor atributo"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    shape=lambda data: shape_of(data.splits),
    work=lambda data: split_terms(data.splits.values()),
)
