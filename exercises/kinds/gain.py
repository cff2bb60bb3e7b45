"""The gain of one split, step by step (§3.7)."""

from numpy.random import Generator

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import (
    Branches,
    Children,
    Classes,
    Criterion,
    Storied,
    draw_children,
    draw_counts,
)
from exercises.screening import fair_split
from exercises.steps import gain_steps
from exercises.stories import draw_story
from exercises.text import Text
from exercises.work import split_terms


class Options(Model):
    criterion: Criterion = "entropy"
    classes: Classes | None = None
    branches: Branches | None = None


class Data(Storied):
    children: Children
    criterion: Criterion = "entropy"
    attribute: str | None = None


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    branches = options.branches or int(rng.integers(2, 4))
    parent = draw_counts(rng, options.classes, least=branches)
    children = draw_children(rng, parent, branches)
    if not fair_split(children, options.criterion):
        return None
    return Data(
        children=children,
        criterion=options.criterion,
        story=story.id,
        attribute=story.attributes[rng.integers(len(story.attributes))].name.en,
    )


KIND = Kind(
    name="gain",
    version=1,
    section="3.7",
    title=Text("The gain of a split", "O ganho de uma divisão"),
    options=Options,
    data=Data,
    draw=draw,
    solve=lambda data: gain_steps(data.children, data.criterion),
    template=template_beside(__file__),
    shape=lambda data: {"classes": len(data.children[0]), "branches": len(data.children)},
    work=lambda data: split_terms([data.children]),
)
