"""How much a split reduces the error of a numeric target (§3.18)."""

from dataclasses import replace
from typing import Annotated, Literal

from numpy.random import Generator
from pydantic import Field, StrictFloat, StrictInt

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import Branches, Storied
from exercises.parts import Number
from exercises.steps import gain_steps
from exercises.stories import STORIES, draw_story
from exercises.text import Text

TOLERANCE = 0.02
TARGET = Text("target value", "o valor do alvo")
REDUCTION = Text("Reduction", "Redução")

Criterion = Literal["squared_error", "absolute_error"]
Tolerance = Annotated[float, Field(gt=0)]
Target = Annotated[StrictInt | StrictFloat, Field(ge=-1e12, le=1e12)]
Targets = Annotated[list[Target], Field(min_length=1, max_length=200)]


class Options(Model):
    criterion: Criterion = "squared_error"
    branches: Branches | None = None
    tolerance: Tolerance = TOLERANCE


class Data(Storied):
    children: Annotated[list[Targets], Field(min_length=2, max_length=20)]
    criterion: Criterion = "squared_error"
    tolerance: Tolerance = TOLERANCE
    attribute: str | None = None

    @property
    def target(self) -> Text:
        return STORIES[self.story].amount.name if self.story else TARGET


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    low, high = story.amount.low, story.amount.high
    reach = (high - low) // 5
    sizes = rng.integers(3, 7, options.branches or rng.integers(2, 4))
    centres = rng.integers(low + reach, high - reach + 1, len(sizes))
    children = [
        rng.integers(centre - reach, centre + reach + 1, size).tolist()
        for centre, size in zip(centres, sizes, strict=True)
    ]
    if any(len(set(child)) == 1 for child in children):
        return None
    return Data(
        children=children,
        criterion=options.criterion,
        tolerance=options.tolerance,
        story=story.id,
        attribute=story.attributes[rng.integers(len(story.attributes))].name.en,
    )


def solve(data: Data) -> list[Number]:
    steps = gain_steps(data.children, data.criterion, "reduction", REDUCTION)
    return [replace(step, tolerance=data.tolerance) for step in steps]


KIND = Kind(
    name="regression",
    version=1,
    section="3.18",
    title=Text("A split in regression", "Uma divisão em regressão"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    shape=lambda data: {"branches": len(data.children), "values": sum(map(len, data.children))},
    # Each value deviates once from its parent's centre, and once from its child's.
    work=lambda data: 2 * sum(map(len, data.children)),
)
