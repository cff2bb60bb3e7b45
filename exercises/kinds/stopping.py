"""Whether scikit-learn's settings let a node split, and which of them decides (§3.19)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

from numpy.random import Generator
from pydantic import Field, StrictInt, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.methods import right_method
from exercises.nodes import Criterion, Splits, Storied, draw_children, draw_counts, parent_of
from exercises.parts import Choice, Option
from exercises.stories import draw_story
from exercises.text import Text
from exercises.work import split_terms
from reference.settings import Settings
from reference.splitter import Split
from reference.stopping import node_stop, split_stop

MARGIN = 0.003
SPLIT = Text("Does the node split?", "O nó é dividido?")
SETTING = Text("Which setting stops it?", "Qual parâmetro impede a divisão?")
NONE = Text("none of them", "nenhum deles")


class Options(Model):
    criterion: Criterion = "entropy"


class StoppingRules(Model):
    """The settings that can stop a split; the defaults stop none."""

    max_depth: Annotated[StrictInt, Field(ge=1)] | None = None
    min_samples_split: Annotated[StrictInt, Field(ge=2)] = 2
    min_samples_leaf: Annotated[StrictInt, Field(ge=1)] = 1
    max_leaf_nodes: Annotated[StrictInt, Field(ge=2)] | None = None
    min_impurity_decrease: Annotated[float, Field(ge=0)] = 0.0


NAMES = tuple(StoppingRules.model_fields)


@dataclass(frozen=True)
class Situation:
    """What decides whether a node splits. A mistake is modelled as a misread situation."""

    settings: Settings
    candidates: tuple[Split, ...]
    depth: int
    leaves: int
    total: int

    @property
    def splits(self) -> bool:
        size = sum(self.candidates[0].sizes)
        return (
            not node_stop(self.settings, self.depth, size, self.total)
            and self.settings.has_room(self.leaves + 1)
            and any(not split_stop(self.settings, split, self.total) for split in self.candidates)
        )

    def deciding(self) -> set[str]:
        """The settings that each stop the split alone or, if none does, that stop it together."""
        if self.splits:
            return set()
        alone = {name for name in NAMES if not self._only(name).splits}
        return alone or {name for name in NAMES if self._only(*set(NAMES) - {name}).splits}

    def misread(self) -> Iterator[tuple[str, "Situation"]]:
        best = max(self.candidates, key=lambda split: split.gain)
        yield "best-split-only", replace(self, candidates=(best,))
        yield "unweighted-decrease", replace(self, total=sum(best.sizes))
        for name in NAMES[:-1]:
            if (limit := getattr(self.settings, name)) is not None:
                settings = replace(self.settings, **{name: limit + 1})
                yield "limit-off-by-one", replace(self, settings=settings)

    def _only(self, *names: str) -> "Situation":
        return replace(self, settings=Settings(**{n: getattr(self.settings, n) for n in names}))


class Data(Storied):
    splits: Splits
    settings: StoppingRules
    depth: Annotated[StrictInt, Field(ge=0)]
    leaves: Annotated[StrictInt, Field(ge=1)]
    total: StrictInt
    criterion: Criterion = "entropy"

    @model_validator(mode="after")
    def _is_a_mixed_node_of_a_binary_tree(self) -> Self:
        if any(len(children) != 2 for children in self.splits.values()):
            raise ValueError("scikit-learn's splits have two children each")
        if not max(self.counts) < sum(self.counts) <= self.total:
            raise ValueError("the node must be mixed, and hold no more than `total` examples")
        return self

    @property
    def counts(self) -> list[int]:
        return parent_of(next(iter(self.splits.values())))

    @cached_property
    def situation(self) -> Situation:
        method = right_method(self.criterion)
        candidates = tuple(
            Split(name, None, tuple(map(sum, children)), gain := method.work(children).gain, gain)
            for name, children in self.splits.items()
        )
        settings = Settings(**self.settings.model_dump())
        return Situation(settings, candidates, self.depth, self.leaves, self.total)


def draw(rng: Generator, options: Options) -> Data | None:
    """Every setting is at or near the value that would stop the split; at most one stops it."""
    story = draw_story(rng)
    parent = draw_counts(rng, 2, least=4)
    names = [story.attributes[k].name.en for k in rng.permutation(len(story.attributes))[:2]]
    size, depth = sum(parent), int(rng.integers(1, 5))
    node = {
        "splits": {name: draw_children(rng, parent, 2) for name in names},
        "depth": depth,
        "leaves": depth + 1 + int(rng.integers(min(3, 2**depth - depth))),
        "total": 10 * int(rng.integers(size // 5 + 2, 21)),
        "criterion": options.criterion,
        "story": story.id,
    }
    free = Data.model_validate(node | {"settings": {}}).situation
    decreases = [split.weighted_decrease(free.total) for split in free.candidates]
    if min(decreases) < 3 * MARGIN or abs(decreases[0] - decreases[1]) < 3 * MARGIN:
        return None
    culprit = NAMES[rng.integers(len(NAMES))] if rng.random() < 0.6 else None

    def slack(name: str) -> int:
        return -1 if name == culprit else int(rng.integers(2))

    edge = max(decreases) if culprit == "min_impurity_decrease" else min(decreases)
    past_edge = MARGIN + rng.random() * edge / 2
    widest = max(min(split.sizes) for split in free.candidates)
    settings = StoppingRules(
        max_depth=depth + 1 + slack("max_depth"),
        min_samples_split=size - slack("min_samples_split") * int(rng.integers(1, 6)),
        min_samples_leaf=widest - slack("min_samples_leaf"),
        max_leaf_nodes=free.leaves + 1 + slack("max_leaf_nodes"),
        min_impurity_decrease=round(
            edge + (past_edge if culprit == "min_impurity_decrease" else -past_edge), 3
        ),
    )
    return Data.model_validate(node | {"settings": settings})


def solve(data: Data) -> list[Choice]:
    deciding = data.situation.deciding() or {"none"}
    lures = [(name, wrong.deciding() or {"none"}) for name, wrong in data.situation.misread()]
    sizes = {"min_samples_split", "min_samples_leaf"}
    if deciding & sizes:
        lures.append(("split-for-leaf", sizes))

    def option(label: Text, name: str, outcomes: set[str]) -> Option:
        right = bool(outcomes & deciding)
        mistakes = dict.fromkeys(name for name, led in lures if outcomes & led and not right)
        return Option(label, right, name, tuple(mistakes))

    yes = option(Text("yes", "sim"), "yes", {"none"})
    no = option(Text("no", "não"), "no", set(NAMES))
    settings = [option(Text.same(name), name, {name}) for name in NAMES]
    return [
        Choice("split", SPLIT, (yes, no)),
        Choice("setting", SETTING, (*settings, option(NONE, "none", {"none"}))),
    ]


KIND = Kind(
    name="stopping",
    version=1,
    section="3.19",
    title=Text("When to stop", "Quando parar"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    work=lambda data: split_terms(data.splits.values()),
)
