"""Nodes to put in order, from the purest to the most mixed (§3.3)."""

from itertools import pairwise
from string import ascii_uppercase
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, StrictInt

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import MAX_ROWS, Children, Storied
from exercises.parts import Option, Order
from exercises.stories import draw_story
from exercises.text import Text
from reference import entropy

GAP = 0.03
ORDER = Text("From the purest to the most mixed", "Do mais puro ao mais misturado")


class Options(Model):
    size: Annotated[StrictInt, Field(ge=3, le=6)] = 4


class Data(Storied):
    nodes: Children


def draw(rng: Generator, options: Options) -> Data | None:
    sizes = 3 + rng.multinomial(MAX_ROWS - 3 * options.size, rng.dirichlet([1.0] * options.size))
    sizes -= rng.integers(0, sizes // 4 + 1)
    nodes = np.array([(first := rng.integers(0, sizes + 1)), sizes - first]).T.tolist()
    data = Data(nodes=nodes, story=draw_story(rng).id)
    (part,) = solve(data)
    order = np.argsort(part.ranks)
    clear = all(part.ranks[b] - part.ranks[a] >= GAP for a, b in pairwise(order))
    # Each wrong method must put some pair the wrong way round, and not merely reverse them all.
    steps = [np.diff(np.array(ranks)[order]) for ranks in part.wrong.values()]
    return data if clear and all(step.min() < 0 < step.max() for step in steps) else None


def solve(data: Data) -> list[Order]:
    options = tuple(
        Option(Text.same(f"({', '.join(map(str, counts))})"), name=letter)
        for letter, counts in zip(ascii_uppercase, data.nodes, strict=False)
    )
    wrong: dict[str, tuple[float, ...]] = {
        "raw-counts": tuple(sum(counts) - max(counts) for counts in data.nodes),
        "proportion-for-entropy": tuple(-counts[0] / sum(counts) for counts in data.nodes),
    }
    ranks = tuple(round(entropy(counts), 9) for counts in data.nodes)
    return [Order("order", ORDER, options, ranks, wrong)]


KIND = Kind(
    name="purity",
    version=1,
    section="3.3",
    title=Text("Pure and mixed nodes", "Nós puros e misturados"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    work=lambda data: len(data.nodes),
)
