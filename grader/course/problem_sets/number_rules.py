"""The keys `arithmetic` and `slips`, which say how an item's numbers are read and marked.

They are stored in the parts of each problem, so that marking needs no set file. An edit therefore
reaches issued problems through `regrade`, as a corrected key does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from exercises.parts import Number, Part, Threshold


@dataclass(frozen=True)
class NumberRules:
    arithmetic: bool = True
    slips_cost_once: bool = False

    def apply(self, parts: Sequence[Part]) -> tuple[Part, ...]:
        return tuple(map(self._applied, parts))

    def _applied(self, part: Part) -> Part:
        if isinstance(part, Number):
            return replace(part, arithmetic=self.arithmetic, slips_cost_once=self.slips_cost_once)
        return replace(part, arithmetic=self.arithmetic) if isinstance(part, Threshold) else part


def issued_rules(parts: Sequence[Part], written: NumberRules) -> NumberRules:
    """The rules that a stored problem follows. Where it has no use for one, the written one."""
    for part in parts:
        if isinstance(part, Number):
            return NumberRules(part.arithmetic, part.slips_cost_once)
    cuts = (part.arithmetic for part in parts if isinstance(part, Threshold))
    return replace(written, arithmetic=next(cuts, written.arithmetic))


def edit_notice(path: Path, item_ids: Sequence[str]) -> str:
    return (
        f"{path}: `slips` or `arithmetic` changed for {', '.join(item_ids)} after issue. "
        f"To apply that to everyone, run `treegrade regrade {path.stem} --apply`."
    )
