"""Marks a tree node by node. Any tree that greedy induction could have grown is right."""

from collections.abc import Mapping

from exercises.parts import Tree
from exercises.rules import Names, outline, spell, spell_path, tally, write_rules
from exercises.text import LANGUAGES, Text, decimal, joined
from grader.marking.marks import PartMark
from grader.translation import translator
from reference.settings import Settings
from reference.splitter import Split, tolerance
from reference.table import Table
from reference.tree import Condition, Leaf, Node, Path, branches
from reference.verify import Judgement, verify

_ = translator("trees")

OWN_SHARE = 0.5
"""The share of a subtree's marks that its top split earns. Its branches share the rest."""


def mark_tree(part: Tree, tree: Node) -> PartMark:
    """Judge a tree. `detail` has the tree's `outline` in each language, and `first_bad`."""
    table = Table(part.columns, part.rows)
    judgements = verify(tree, table, Settings(part.criterion, max_depth=part.max_depth))
    bad = [place for place, judgement in enumerate(judgements) if judgement.faults]
    read = write_rules(tree, part.names)
    detail = {
        "outline": {lang: list(map(list, outline(tree, part.names, lang))) for lang in LANGUAGES},
        "first_bad": bad[0] if bad else None,
    }
    if not bad:
        return PartMark(part.id, "correct", 1.0, read=read, detail=detail)
    credit = round(_credit((), {judgement.path: judgement for judgement in judgements}), 6)
    return PartMark(
        part.id,
        "partial" if credit else "wrong",
        credit,
        tuple(dict.fromkeys(fault for place in bad for fault in judgements[place].faults)),
        read,
        _place(judgements[bad[0]], len(bad), part.names),
        _reveal(judgements[bad[0]], table, part.names),
        detail=detail,
    )


def _credit(path: Path, judged: Mapping[Path, Judgement]) -> float:
    """The share of its marks that a subtree earns.

    Marks flow down from the root in proportion to the rows, so more nodes bring no more marks.
    """
    here = judged[path]
    if isinstance(here.node, Leaf):
        return float(not here.faults)
    if {"split-pure-node", "too-deep"} & set(here.faults):
        return 0.0
    children = (judged[(*path, condition)] for condition, _child in branches(here.node))
    below = sum(len(c.rows) * _credit(c.path, judged) for c in children if c.rows) / len(here.rows)
    if "not-best-split" in here.faults:
        # A wrong split whose leaves all give one class earns 0: some leaf would be right by luck.
        answers = {
            j.node.label
            for j in judged.values()
            if j.rows and isinstance(j.node, Leaf) and j.path[: len(path)] == path
        }
        return (1 - OWN_SHARE) * below if len(answers) > 1 else 0.0
    if all(split.gain <= tolerance(1.0) for split in here.candidates):
        return below  # when no split gains anything, choosing one is allowed but earns nothing
    return OWN_SHARE + (1 - OWN_SHARE) * below


def _place(first: Judgement, count: int, names: Names) -> Text:
    if first.path:
        note = _("The first node to go wrong is at “{path}”.", path=spell_path(first.path, names))
    else:
        note = _("The first node to go wrong is the root.")
    if count > 1:
        return joined(" ", [note, _("In all, {count} nodes go wrong.", count=count)])
    return note


def _reveal(first: Judgement, table: Table, names: Names) -> Text:
    labels, classes = [table.target.cells[row] for row in first.rows], table.target.values
    sentences = [
        _(
            "The rows at that node count ({classes}) = {counts}.",
            classes=joined(", ", (spell(label, names) for label in classes)),
            counts=tally(tuple(map(labels.count, classes)), len(labels)),
        )
    ]
    if first.candidates:
        ranked = sorted(first.candidates, key=lambda split: -split.gain)
        gains = joined("; ", (_gain(split, names) for split in ranked))
        sentences.append(_("The gains there: {gains}.", gains=gains))
    if first.missing:
        missing = joined("; ", (spell_path((condition,), names) for condition in first.missing))
        sentences.append(_("It has no branch for: {missing}.", missing=missing))
    return joined(" ", sentences)


def _gain(split: Split, names: Names) -> Text:
    name = spell(split.attribute, names)
    if split.threshold is not None:
        name = spell_path((Condition(split.attribute, "<=", split.threshold),), names)
    return joined(" → ", [name, decimal(split.gain)])
