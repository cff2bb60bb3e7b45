"""Which attribute ID3 puts at the root of a table's tree (§3.10)."""

from dataclasses import replace
from typing import Annotated

from numpy.random import Generator
from pydantic import Field, StrictInt

from exercises.kind import Kind, Model, template_beside
from exercises.methods import right_method
from exercises.nodes import Criterion
from exercises.parts import Part
from exercises.screening import fair_split
from exercises.steps import lead
from exercises.stories import draw_story
from exercises.tables import (
    Rooted,
    draw_codes,
    draw_value_counts,
    flipped,
    name_codes,
    tabulate,
    workable,
)
from exercises.text import Text
from reference.table import Ints

LEAD = 0.03
LEAST_GAIN = 0.01
ROOT = Text("Attribute at the root", "Atributo da raiz")


class Options(Model):
    criterion: Criterion = "entropy"
    attributes: Annotated[StrictInt, Field(ge=2, le=4)] = 3
    rows: Annotated[StrictInt, Field(ge=12, le=18)] | None = None


def draw(rng: Generator, options: Options) -> Rooted | None:
    story, size = draw_story(rng), options.rows or int(rng.integers(12, 19))
    method = right_method(options.criterion)
    labels = rng.permutation(size) * 2 // (size + rng.integers(5))
    # Screening each column as it comes is far quicker than waiting for a whole fair table.
    found: list[tuple[float, Ints]] = []
    value_counts = draw_value_counts(rng, options.attributes)
    for _ in range(3 * options.attributes):
        values = value_counts[len(found)]
        codes = draw_codes(rng, size, values)
        if not found:  # make the first attribute partly predict the class
            codes = codes // 2 * 2 + flipped(rng, labels, int(rng.integers(2, 5))) * (codes < 2)
        pairs = list(zip(codes.tolist(), labels.tolist(), strict=True))
        children = [[pairs.count((value, label)) for label in (0, 1)] for value in range(values)]
        if all(map(any, children)) and (gain := method.work(children).gain) >= LEAST_GAIN:
            found.append((gain, codes))
        if len(found) == options.attributes:
            break
    if len(found) < options.attributes or lead(gain for gain, _ in found) < LEAD:
        return None
    table = tabulate(rng, story, name_codes(rng, story, [codes for _, codes in found]), labels)
    return Rooted(table=table, criterion=options.criterion, story=story.id)


def screen(data: Rooted) -> bool:
    winner = data.children[max(data.gains, key=data.gains.__getitem__)]
    return (
        lead(data.gains.values()) >= LEAD
        and fair_split(winner, data.criterion)
        and workable(data.gain_parts())
    )


def solve(data: Rooted) -> list[Part]:
    best = data.choice_part("best", ROOT)
    gains = zip(data.gain_parts(), best.options, strict=True)
    return [*(replace(gain, screened=option.right) for gain, option in gains), best]


KIND = Kind(
    name="root",
    version=1,
    section="3.10",
    title=Text("The root of the tree", "A raiz da árvore"),
    options=Options,
    data=Rooted,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    screen=screen,
    shape=Rooted.shape,
    work=Rooted.work,
)
