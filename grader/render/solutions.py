"""What `solve` shows of a table: its tree and the working, as a page or as JSON."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

from exercises.rules import MOST_RULES, Outlined, outline, spell, spell_path, write_rules
from exercises.text import Language, Text, joined, plain
from grader.render.environment import environment
from grader.render.tree_steps import (
    CandidateSplit,
    TreeSteps,
    Visit,
    class_list,
    shallowest,
    visits,
)
from grader.translation import translator
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.table import Table
from reference.tree import Leaf, Node, NodeSummary, branches, depth, errors, leaves, walk

_ = translator("trees")


@dataclass(frozen=True)
class Solution:
    """A tree grown on a named table. Only its `most` shallowest nodes are drawn and worked."""

    name: str
    table: Table
    settings: Settings
    tree: Node
    most: int

    @property
    def regression(self) -> bool:
        return CRITERIA[self.settings.criterion].regression

    @property
    def telling(self) -> TreeSteps:
        return TreeSteps(self.table, self.settings, {})

    @cached_property
    def working(self) -> list[Visit]:
        return list(visits(self.tree, self.table, self.settings, self.most))

    @cached_property
    def omitted(self) -> int:
        """How many nodes are neither drawn nor worked."""
        return sum(1 for _node in walk(self.tree)) - len(self.working)

    @property
    def error(self) -> float:
        """The rows put in the wrong class or, in regression, the criterion's mean over the rows."""
        if not self.regression:
            return errors(self.tree, self.table)
        samples = [leaf.sample for leaf in leaves(self.tree) if leaf.sample]
        return sum(len(sample.rows) * sample.impurity for sample in samples) / len(self.table.rows)

    @property
    def facts(self) -> list[tuple[Text, Text]]:
        """The table, the settings that are not the usual ones, and the size of the tree."""
        chosen = [
            (Text.same(setting.name), spell(value, {}))
            for setting in fields(Settings)
            if (value := getattr(self.settings, setting.name)) != setting.default
            or setting.name == "criterion"
        ]
        error = _("Mean error in training") if self.regression else _("Errors in training")
        return [
            (_("Target"), Text.same(self.table.target.name)),
            (_("Rows"), plain(len(self.table.rows))),
            *chosen,
            (_("Depth"), plain(depth(self.tree))),
            (_("Leaves"), plain(len(leaves(self.tree)))),
            (error, plain(float(f"{self.error:.6g}"))),
        ]

    @property
    def legend(self) -> Text:
        """How to read the tree, and what is left out of it."""
        sentences = [
            _("n is the number of rows that reach a node.")
            if self.regression
            else _("Counts are in the order ({classes}).", classes=class_list(self.table, {}))
        ]
        if omitted := self.omitted:
            sentences.append(
                _(
                    "Only the {shown} nodes nearest to the root are shown, of {total}; "
                    "… marks where the tree goes on. Ask for more with --nodes.",
                    shown=len(self.working),
                    total=len(self.working) + omitted,
                )
            )
        return joined(" ", sentences)

    def outline(self, lang: Language) -> list[Outlined]:
        """The nodes that are shown, each marked if some of its children are not."""
        whole = outline(self.tree, {}, lang)
        paths = {visit.path for visit in self.working}
        return [
            whole[place]
            if all((*visit.path, condition) in paths for condition, _child in branches(visit.node))
            else whole[place]._replace(caption=f"{whole[place].caption} …")
            for place, visit in zip(shallowest(self.tree, self.most), self.working, strict=True)
        ]

    def rules(self, lang: Language) -> str:
        """The tree's rules or, if there are more than an answer may have, a pointer to `--json`."""
        if (count := len(leaves(self.tree))) > MOST_RULES:
            return _("The {count} rules are left out; --json lists them.", count=count).to(lang)
        return write_rules(self.tree, {}).to(lang)


def solution_page(solution: Solution, lang: Language) -> str:
    return environment(lang).get_template("solve.html").render(solution=solution)


def solution_json(solution: Solution, lang: Language) -> dict[str, Any]:
    """What `solve --json` prints. Figures are not rounded."""

    def sample_json(sample: NodeSummary) -> dict[str, Any]:
        return {"size": len(sample.rows), "counts": sample.counts, "impurity": sample.impurity}

    def candidate_json(candidate: CandidateSplit) -> dict[str, Any]:
        return {
            "attribute": candidate.split.attribute,
            "threshold": candidate.split.threshold,
            "gain": candidate.split.gain,
            "children": [
                {"condition": spell_path((condition,), {}).to(lang)} | sample_json(sample)
                for condition, sample in candidate.children.items()
            ],
        }

    def visit_json(visit: Visit) -> dict[str, Any]:
        node = visit.node
        return {
            "path": [spell_path((condition,), {}).to(lang) for condition in visit.path],
            **sample_json(visit.sample),
            "label": node.label,
            "split": None if isinstance(node, Leaf) else node.attribute,
            "stop": node.stop if isinstance(node, Leaf) else None,
            "candidates": list(map(candidate_json, visit.candidates)),
        }

    table, tree = solution.table, solution.tree
    return {
        "target": table.target.name,
        "classes": [] if solution.regression else table.target.values,
        "settings": asdict(solution.settings),
        "depth": depth(tree),
        "error": solution.error,
        "rules": write_rules(tree, {}).to(lang).split("\n"),
        "working": list(map(visit_json, solution.working)),
        "omitted_nodes": solution.omitted,
    }
