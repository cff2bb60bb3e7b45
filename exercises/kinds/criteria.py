"""Two splits so close that entropy and Gini may rank them differently (§3.14)."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, StrictInt

from exercises.kind import Kind, Model, template_beside
from exercises.methods import right_method
from exercises.nodes import Splits, Storied, draw_children, draw_counts, shape_of
from exercises.parts import Choice
from exercises.steps import best_part
from exercises.stories import draw_story
from exercises.text import Text
from exercises.work import split_terms

LEAD = 0.01
CLOSE = 0.05
POOL = 40
LABELS = {
    "entropy": Text("Winner by entropy", "Vencedor pela entropia"),
    "gini": Text("Winner by Gini", "Vencedor pelo Gini"),
}


class Options(Model):
    disagree: bool | None = None
    classes: Annotated[StrictInt, Field(ge=3, le=4)] | None = None


class Data(Storied):
    splits: Splits


def draw(rng: Generator, options: Options) -> Data | None:
    parent = draw_counts(rng, options.classes or int(rng.integers(3, 5)), least=4)
    pool = [draw_children(rng, parent, 2) for _ in range(POOL)]
    gains = np.array([[right_method(c).work(children).gain for children in pool] for c in LABELS])
    by_entropy, by_gini = gains[:, :, None] - gains[:, None, :]
    close_call = (by_entropy >= LEAD) & (by_entropy <= CLOSE)
    agreeing = np.argwhere(close_call & (by_gini >= LEAD))
    disagreeing = np.argwhere(close_call & (by_gini <= -LEAD))
    # Both outcomes must be possible for this node, or its counts would give the answer away.
    if not len(agreeing) or not len(disagreeing):
        return None
    disagree = rng.random() < 0.6 if options.disagree is None else options.disagree
    pair = rng.permutation(rng.choice(disagreeing if disagree else agreeing))
    story = draw_story(rng)
    names = [story.attributes[k].name.en for k in rng.permutation(len(story.attributes))]
    return Data(splits={n: pool[k] for n, k in zip(names, pair, strict=False)}, story=story.id)


def solve(data: Data) -> list[Choice]:
    by_entropy, by_gini = (
        best_part(f"best_{criterion}", label, data.splits, criterion, data.names)
        for criterion, label in LABELS.items()
    )
    return [_flag_other_winner(by_entropy, by_gini), _flag_other_winner(by_gini, by_entropy)]


def _flag_other_winner(part: Choice, other: Choice) -> Choice:
    """Label the other criterion's winner, where it is wrong here, with a mistake of its own."""
    options = (
        replace(mine, mistakes=("one-criterion-is-better",))
        if theirs.right and not mine.right
        else mine
        for mine, theirs in zip(part.options, other.options, strict=True)
    )
    return replace(part, options=tuple(options))


KIND = Kind(
    name="criteria",
    version=1,
    section="3.14",
    title=Text("Entropy or Gini?", "Entropia ou Gini?"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    shape=lambda data: shape_of(data.splits),
    work=lambda data: len(LABELS) * split_terms(data.splits.values()),
)
