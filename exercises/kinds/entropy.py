"""The entropy of one node (§3.4)."""

from numpy.random import Generator

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import Classes, Counts, Storied, draw_counts
from exercises.steps import NAMES, impurity_part
from exercises.stories import draw_story
from exercises.work import terms


class Options(Model):
    classes: Classes | None = None


class Data(Storied):
    counts: Counts


def draw(rng: Generator, options: Options) -> Data:
    return Data(counts=draw_counts(rng, options.classes), story=draw_story(rng).id)


KIND = Kind(
    name="entropy",
    version=1,
    section="3.4",
    title=NAMES["entropy"],
    options=Options,
    data=Data,
    draw=draw,
    solve=lambda data: [impurity_part("entropy", data.counts, "entropy")],
    template=template_beside(__file__),
    shape=lambda data: {"classes": len(data.counts)},
    work=lambda data: terms(data.counts),
)
