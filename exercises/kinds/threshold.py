"""The best cut of a numeric attribute, and its gain (§3.15)."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Self

from numpy.random import Generator
from pydantic import Field, StrictFloat, StrictInt, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.methods import right_method
from exercises.nodes import A_TABLE, Criterion, Storied
from exercises.parts import Cut, Part, Threshold
from exercises.screening import fair_split
from exercises.steps import best_part, gain_part, lead
from exercises.stories import STORIES, draw_story
from exercises.text import Text
from exercises.work import split_terms

LEAD = 0.02
THRESHOLD = Text("Best threshold", "Melhor ponto de corte")
GAIN = Text("Gain of that cut", "Ganho desse corte")


class Options(Model):
    criterion: Criterion = "entropy"
    rows: Annotated[StrictInt, Field(ge=6, le=16)] | None = None


class Data(Storied):
    values: Annotated[list[StrictInt | StrictFloat], Field(max_length=200)]
    labels: list[str | int]
    criterion: Criterion = "entropy"
    opening = A_TABLE

    @model_validator(mode="after")
    def _can_be_cut(self) -> Self:
        if len(self.values) != len(self.labels):
            raise ValueError("give one label for each value")
        if len(set(self.values)) < 2 or len(set(self.labels)) < 2:
            raise ValueError("a cut needs two different values and two different labels")
        return self

    @property
    def columns(self) -> tuple[str, str]:
        """The names of the attribute and the target."""
        story = STORIES.get(self.story or "")
        return (story.measure.name.en, story.target.en) if story else ("x", "y")

    @cached_property
    def classes(self) -> list[str | int]:
        """The distinct labels, in the order in which class counts are listed."""
        return list(dict.fromkeys(self.labels))

    @cached_property
    def sides(self) -> dict[tuple[float, float], list[list[int]]]:
        """For each two neighbouring values, the counts on either side of a cut between them."""
        rows = list(zip(self.values, self.labels, strict=True))
        sides = {}
        for low, high in pairwise(sorted(set(self.values))):
            halves = [y for x, y in rows if x <= low], [y for x, y in rows if x > low]
            sides[low, high] = [[half.count(y) for y in self.classes] for half in halves]
        return dict(sides)


def draw(rng: Generator, options: Options) -> Data | None:
    story = draw_story(rng)
    size = options.rows or int(rng.integers(8, 13))
    values = rng.integers(story.measure.low, story.measure.high + 1, size)
    # A trend with some noise, so that there is a best cut but seldom a perfect one.
    above = (values > rng.choice(values)) ^ (rng.random(size) < 0.2) ^ (rng.random() < 0.5)
    if not 3 <= above.sum() <= size - 3 or len(set(values)) < size - 2:
        return None
    labels: list[str | int] = [story.classes[int(k)].en for k in above]
    return Data(values=values.tolist(), labels=labels, criterion=options.criterion, story=story.id)


def screen(data: Data) -> bool:
    splits = list(data.sides.values())
    gains = [right_method(data.criterion).work(children).gain for children in splits]
    best = splits[gains.index(max(gains))]
    return lead(gains) >= LEAD and fair_split(best, data.criterion)


def solve(data: Data) -> list[Part]:
    right = right_method(data.criterion)
    splits = {str(gap): children for gap, children in data.sides.items()}
    options = best_part("threshold", THRESHOLD, splits, data.criterion, {}).options
    cuts = tuple(
        Cut(
            *gap, right.work(children).gain, o.right, () if o.right else ("missed-cut", *o.mistakes)
        )
        for (gap, children), o in zip(data.sides.items(), options, strict=True)
    )
    best = next(data.sides[cut.low, cut.high] for cut in cuts if cut.right)
    gain = gain_part("gain", GAIN, best, data.criterion)
    return [Threshold("threshold", THRESHOLD, cuts), replace(gain, formula={"threshold": 1})]


KIND = Kind(
    name="threshold",
    version=1,
    section="3.15",
    title=Text("Cutting a numeric attribute", "O corte de um atributo numérico"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    screen=screen,
    shape=lambda data: {"rows": len(data.values)},
    work=lambda data: split_terms(data.sides.values()),
)
