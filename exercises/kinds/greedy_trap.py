"""A table on which the greedy tree of depth 2 is not the best tree of depth 2 (§3.16)."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Self

from numpy.random import Generator
from pydantic import Field, StrictInt, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.nodes import Criterion
from exercises.parts import Number, Part
from exercises.steps import lead
from exercises.stories import draw_story
from exercises.tables import Rooted, draw_codes, everyone, flipped, name_codes, stump, tabulate
from exercises.text import Text
from exercises.work import node_terms
from reference.criterion import CRITERIA
from reference.lookahead import best_depth_two, greedy_depth_two_errors
from reference.settings import Settings
from reference.splitter import candidates, partition
from reference.table import Ints
from reference.tree import Node, errors, join, leaves

LEAD = 0.02
MOST_SPLITS = 200  # the exact search tries every pair, whenever a solution is shown
ROOT = Text("Root of the greedy tree", "Raiz da árvore gulosa")
GREEDY = Text("Errors of the greedy tree", "Erros da árvore gulosa")
BEST = Text("Errors of the best tree", "Erros da melhor árvore")


class Options(Model):
    criterion: Criterion = "entropy"
    rows: Annotated[StrictInt, Field(ge=14, le=18)] | None = None


class Data(Rooted):
    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        ways = sum(len(c.values) - 1 if c.numeric else 1 for c in self.examples.attributes)
        if ways > MOST_SPLITS:
            raise ValueError(
                f"the table can be split in {ways} ways, and the search for the best tree takes "
                f"{MOST_SPLITS}. Use fewer rows or numeric columns"
            )
        return self

    @property
    def settings(self) -> Settings:
        return Settings(self.criterion, max_depth=2)

    @cached_property
    def best(self) -> Node:
        return best_depth_two(self.examples)

    @cached_property
    def greedy(self) -> Node:
        """Of the greedy trees, one with the fewest errors."""
        return self._greedy(everyone(self.examples), 2)

    @cached_property
    def greedy_errors(self) -> set[int]:
        """The error counts of all greedy trees. Only a pinned table can have several, by ties."""
        return greedy_depth_two_errors(self.examples, self.criterion)

    def work(self) -> int:
        """The terms in the gains at the root and in its children. The best tree needs none."""
        table, root = self.examples, max(self.gains, key=self.gains.__getitem__)
        children = partition(table, everyone(table), root, self.cuts.get(root)).values()
        return super().work() + sum(node_terms(table, rows) for rows in children)

    def under(self, rows: Ints, attribute: str, threshold: float | None, levels: int) -> Node:
        """The tree of up to `levels` levels that starts with this split and goes on greedily."""
        table = self.examples
        if levels == 1:
            return stump(table, rows, attribute, threshold)
        parts = partition(table, rows, attribute, threshold)
        children = {condition: self._greedy(part, levels - 1) for condition, part in parts.items()}
        whole = CRITERIA[self.criterion].leaf(table, rows)
        return join(children, whole.label, whole.sample)

    def _greedy(self, rows: Ints, levels: int) -> Node:
        leaf = CRITERIA[self.criterion].leaf(self.examples, rows)
        if not _errors(leaf):
            return leaf
        tied = candidates(self.examples, rows, self.settings).best()
        trees = (self.under(rows, split.attribute, split.threshold, levels) for split in tied)
        return min(trees, key=_errors, default=leaf)


def _errors(tree: Node) -> int:
    """How many training rows a grown subtree misclassifies."""
    samples = [leaf.sample for leaf in leaves(tree) if leaf.sample]
    return sum(len(sample.rows) - max(sample.counts) for sample in samples)


def draw(rng: Generator, options: Options) -> Data | None:
    # Two attributes predict the class only together (XOR); a third predicts it weakly alone.
    story, size = draw_story(rng), options.rows or int(rng.integers(14, 19))
    first, second = draw_codes(rng, size, int(rng.integers(2, 4))), rng.permutation(size) % 2
    labels = flipped(rng, first % 2 ^ second, int(rng.choice(4, p=[0.12, 0.23, 0.3, 0.35])))
    lure = flipped(rng, labels, int(rng.integers(3, 6)))
    table = tabulate(rng, story, name_codes(rng, story, [first, second, lure]), labels)
    return Data(table=table, criterion=options.criterion, story=story.id)


def screen(data: Data) -> bool:
    return (
        lead(data.gains.values()) >= LEAD
        and len(data.greedy_errors) == 1
        and min(data.greedy_errors) > _errors(data.best)
    )


def solve(data: Data) -> list[Part]:
    greedy, best = min(data.greedy_errors), errors(data.best, data.examples)
    root, rows = data.choice_part("root", ROOT), everyone(data.examples)
    options = tuple(
        replace(
            option,
            carries=greedy if option.right else _errors(data.under(rows, a, data.cuts.get(a), 2)),
        )
        for option, a in zip(root.options, data.children, strict=True)
    )

    def count(id: str, label: Text, key: int, other: int) -> Number:
        wrong: dict[str, tuple[float, ...]] = {"greedy-is-optimal": (other,)}
        return Number(id, label, key, wrong if other != key else {}, screened=False)

    return [
        replace(root, options=options),
        replace(count("greedy_errors", GREEDY, greedy, best), formula={"root": 1}),
        count("best_errors", BEST, best, greedy),
    ]


KIND = Kind(
    name="greedy-trap",
    version=1,
    section="3.16",
    title=Text("What greed costs", "O preço da escolha gulosa"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    screen=screen,
    shape=Data.shape,
    work=Data.work,
)
