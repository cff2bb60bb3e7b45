"""The working behind a grown tree, node by node, for a page, the terminal or JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from exercises.rules import Names, spell, spell_branch, spell_node, spell_path, tally
from exercises.steps import NAMES
from exercises.text import Text, decimal, joined, plain
from grader.render.arithmetic import operands
from grader.translation import translator
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import Split, candidates, evaluate, partition, tolerance
from reference.table import Ints, Table
from reference.tree import Binary, Condition, Leaf, Node, NodeSummary, Path, Stop, walk

_ = translator("trees")

MOST_CHILDREN = 8
"""How many children of one candidate split are written out."""
MOST_CUTS = 12
"""How many cuts of one attribute are written out."""
MOST_SWEPT = 2_000
"""The most rows of a node whose cuts are listed, which means making an object of every one."""


@dataclass(frozen=True)
class CandidateSplit:
    """One attribute's split at a node, with the rows that it sends down each branch."""

    split: Split
    children: dict[Condition, NodeSummary]
    chosen: bool

    @property
    def weighted(self) -> float:
        """The mean of the children's impurities, weighted by size."""
        total = sum(len(child.rows) * child.impurity for child in self.children.values())
        return total / sum(self.split.sizes)


@dataclass(frozen=True)
class Visit:
    """A node, and the splits that competed there from the highest gain down. A leaf has none."""

    path: Path
    node: Node
    sample: NodeSummary
    candidates: tuple[CandidateSplit, ...]


def shallowest(tree: Node, most: int | None) -> list[int]:
    """The places, in reading order, of the `most` nodes nearest to the root."""
    depths = [len(path) for path, _node in walk(tree)]
    return sorted(sorted(range(len(depths)), key=depths.__getitem__)[:most])


def visits(
    tree: Node, table: Table, settings: Settings, most: int | None = None
) -> Iterator[Visit]:
    """Each node of a grown tree in reading order, or only the `most` shallowest."""
    criterion = CRITERIA[settings.criterion]
    nodes = list(walk(tree))
    for path, node in (nodes[place] for place in shallowest(tree, most)):
        assert node.sample
        rows = node.sample.rows
        if isinstance(node, Leaf):
            yield Visit(path, node, node.sample, ())
            continue
        threshold = node.threshold if isinstance(node, Binary) else None
        splits = [evaluate(table, rows, node.attribute, threshold, criterion)]
        # The random splitter's rejected cuts were not recorded, so it has no rivals to show.
        if settings.splitter == "best":
            rivals = candidates(table, rows, settings).per_attribute()
            splits += sorted(
                (split for split in rivals if split.attribute != node.attribute),
                key=lambda split: -split.gain,
            )
        compared = []
        for split in splits:
            parts = partition(table, rows, split.attribute, split.threshold)
            samples = {c: criterion.leaf(table, part).sample for c, part in parts.items()}
            children = {condition: sample for condition, sample in samples.items() if sample}
            compared.append(CandidateSplit(split, children, split is splits[0]))
        yield Visit(path, node, node.sample, tuple(compared))


@dataclass(frozen=True)
class TreeSteps:
    """Puts the working of one table's tree into words."""

    table: Table
    settings: Settings
    names: Names

    @property
    def measure(self) -> Text:
        """What the impurity is called. `log_loss` and `gain_ratio` rest on entropy."""
        return NAMES.get(self.settings.criterion, NAMES["entropy"])

    @property
    def header(self) -> list[Text]:
        """The names of the columns that `figures` fills."""
        criterion = CRITERIA[self.settings.criterion]
        score = _("Reduction") if criterion.regression else _("Gain")
        return [_("Weighted mean"), score, *([_("Gain ratio")] if criterion.ratio else [])]

    def place(self, visit: Visit) -> Text:
        """The conditions that lead to the node, or "Root"."""
        return spell_path(visit.path, self.names) if visit.path else _("Root")

    def summary(self, visit: Visit) -> Text:
        """The node's class counts and impurity."""
        return _(
            "{tally} · {measure} {impurity}",
            tally=tally(visit.sample.counts, len(visit.sample.rows)),
            measure=self.measure,
            impurity=self._figure(visit.sample.impurity),
        )

    def attribute(self, candidate: CandidateSplit) -> Text:
        return spell(candidate.split.attribute, self.names)

    def children(self, candidate: CandidateSplit) -> list[Text]:
        """Each child's branch, counts and impurity."""
        lines = [
            _(
                "{branch} {tally}: {impurity}",
                branch=spell_branch(condition, self.names),
                tally=tally(sample.counts, len(sample.rows)),
                impurity=self._figure(sample.impurity),
            )
            for condition, sample in list(candidate.children.items())[:MOST_CHILDREN]
        ]
        more = len(candidate.children) - len(lines)
        return [*lines, _("and {count} more", count=more)] if more else lines

    def figures(self, candidate: CandidateSplit) -> list[Text]:
        """The children's weighted impurity, and what the split gains."""
        split = candidate.split
        ratio = [split.gain] if CRITERIA[self.settings.criterion].ratio else []
        return [self._figure(value) for value in (candidate.weighted, split.decrease, *ratio)]

    def notes(self, visit: Visit) -> list[Text]:
        """How each cut was found, and the sums that the table's three decimals do not give."""
        if not visit.candidates:
            return []
        cuts = cuts_tried(self.table, np.asarray(visit.sample.rows), self.settings, self.names)
        sums = [line for candidate in visit.candidates for line in self._sums(visit, candidate)]
        if not sums:
            return list(cuts.values())
        exact = _("With more decimals, to avoid rounding errors: {sums}.", sums=joined("; ", sums))
        return [*cuts.values(), exact]

    def _sums(self, visit: Visit, candidate: CandidateSplit) -> Iterator[Text]:
        sizes = [len(child.rows) for child in candidate.children.values()]
        impurities = [child.impurity for child in candidate.children.values()]
        weighted, gain = candidate.weighted, candidate.split.decrease
        if any(self._figure(x) != decimal(x) for x in (visit.sample.impurity, weighted, gain)):
            return  # errors this small are not shown to three decimals

        def line(terms: Text, result: float) -> Text:
            words = Text.same("{terms} ≈ {result} ({name})")
            return words.format(terms=terms, result=result, name=self.attribute(candidate))

        mean = operands(weighted, impurities, sizes, sum(sizes))
        if mean.extended and len(sizes) <= MOST_CHILDREN:
            products = (
                joined("·", [Text.same(f"({size}/{sum(sizes)})"), impurity])
                for size, impurity in zip(sizes, mean.shown, strict=True)
            )
            yield line(joined(" + ", products), weighted)
        difference = operands(gain, [visit.sample.impurity, weighted], [1, -1])
        if difference.extended:
            yield line(joined(" \N{MINUS SIGN} ", difference.shown), gain)

    def outcome(self, visit: Visit) -> Text:
        """A sentence that says where the node splits, or why it is a leaf."""
        name = spell_node(visit.node, self.names)
        if isinstance(visit.node, Leaf):
            if not visit.node.stop:
                return _("Leaf: {label}.", label=name)
            return _(
                "Leaf: {label}, because {reason}.", label=name, reason=_reason(visit.node.stop)
            )
        least = visit.candidates[0].split.gain - tolerance(visit.sample.impurity)
        tied = [
            self.attribute(rival) for rival in visit.candidates[1:] if rival.split.gain >= least
        ]
        if tied:
            return _(
                "Split on {name}. It ties with {others}, which would be just as right.",
                name=name,
                others=joined(", ", tied),
            )
        return _("Split on {name}.", name=name)

    def _figure(self, value: float) -> Text:
        """Three decimals, or three significant digits for a small regression error."""
        if CRITERIA[self.settings.criterion].regression and 0 < value < 0.01:
            return plain(float(f"{value:.3g}"))
        return decimal(value)


def cuts_tried(table: Table, rows: Ints, settings: Settings, names: Names) -> dict[str, Text]:
    """For each numeric attribute, a sentence with the cuts that competed at a node."""
    if settings.splitter != "best" or len(rows) > MOST_SWEPT:
        return {}
    cuts: dict[str, list[Split]] = {}
    for split in candidates(table, rows, settings).every():
        if split.threshold is not None:
            cuts.setdefault(split.attribute, []).append(split)
    return {name: _cut_list(spell(name, names), splits) for name, splits in cuts.items()}


def _cut_list(attribute: Text, cuts: Sequence[Split]) -> Text:
    best = sorted(cuts, key=lambda cut: -cut.gain)[:MOST_CUTS]
    listed = [
        Text.same("{cut} ({gain})").format(cut=spell(cut.threshold, {}), gain=cut.gain)
        for cut in cuts
        if cut in best and cut.threshold is not None
    ]
    if more := len(cuts) - len(best):
        listed.append(_("and {count} more, none of them better", count=more))
    return _(
        "Thresholds tried for {attribute}, halfway between neighbouring values, each with its "
        "gain: {cuts}. The one with the highest gain is kept.",
        attribute=attribute,
        cuts=joined("; ", listed),
    )


def class_list(table: Table, names: Names) -> Text:
    """The classes, in the order in which their counts are listed."""
    return joined(", ", (spell(label, names) for label in table.target.values))


def _reason(stop: Stop) -> Text:
    return {
        "pure": _("the node is pure"),
        "no_split": _("no attribute separates its rows"),
        "max_depth": _("it is at the depth limit"),
        "min_samples_split": _("it has fewer rows than min_samples_split"),
        "min_samples_leaf": _("a split would leave a child with fewer rows than min_samples_leaf"),
        "min_impurity_decrease": _("its best split falls short of min_impurity_decrease"),
        "max_leaf_nodes": _("a split would take the tree past max_leaf_nodes"),
        "ccp_alpha": _("its subtree was pruned by ccp_alpha"),
    }[stop]
