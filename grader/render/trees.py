"""Where each node of a tree stands in its picture; `templates/trees.html` draws it.

Every subtree gets a column of its own, as wide as its widest text, so nothing can overlap.
"""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from exercises.rules import Outlined

LINE = 16
PADDING = 7
GAP = 12  # between neighbouring columns
STEM = 10  # each straight piece of a branch
MARGIN = 12
WRAP = 16  # characters in a line
MOST_LINES = 4


@dataclass
class Box:
    """A node, with the words on the branch above it. `x` is its centre and `y` its top."""

    place: int
    """Its position in the outline."""
    depth: int
    branch: list[str]
    title: list[str]
    caption: list[str]
    leaf: bool
    children: list["Box"] = field(default_factory=list)
    column: int = 0
    x: int = 0
    y: int = 0
    fork: int = 0
    """The height at which its children's branches part."""

    @property
    def width(self) -> int:
        return max(_width([*self.title, *self.caption]) + 2 * PADDING, 44)

    @property
    def height(self) -> int:
        return LINE * (len(self.title) + len(self.caption)) + 2 * PADDING

    @property
    def branch_top(self) -> int:
        """Where the words on its branch begin."""
        return self.y - STEM - LINE * len(self.branch)


@dataclass(frozen=True)
class Layout:
    """The boxes, in the order of the outline, and the size of the picture."""

    boxes: list[Box]
    width: int
    height: int


def lay_out(outline: Iterable[Sequence[Any]]) -> Layout:
    """Place the nodes of an outline, given as `Outlined` tuples or as lists from JSON."""
    boxes = _link(Outlined(*entry) for entry in outline)
    for box in reversed(boxes):
        own = max(box.width, _width(box.branch)) + GAP
        box.column = max(own, sum(child.column for child in box.children))
    boxes[0].x = MARGIN + boxes[0].column // 2
    for box in boxes:
        left = box.x - sum(child.column for child in box.children) // 2
        for child in box.children:
            child.x, left = left + child.column // 2, left + child.column
    return Layout(boxes, boxes[0].column + 2 * MARGIN, _stack(boxes))


def listing(outline: Iterable[Sequence[Any]]) -> str:
    """The same tree in text, as a folder listing draws one."""
    # Going backwards, `open_depths` holds the depths at which a later sibling has been seen.
    open_depths: set[int] = set()
    lines = []
    for node in reversed([Outlined(*entry) for entry in outline]):
        stems = "".join("│  " if k in open_depths else "   " for k in range(1, node.depth))
        corner = "├─" if node.depth in open_depths else "└─"
        branch = f"{stems}{corner} {node.branch} → " if node.depth else ""
        lines.append(f"{branch}{node.title}{'' if node.leaf else '?'} {node.caption}".rstrip())
        open_depths = {k for k in open_depths if k < node.depth} | {node.depth}
    return "\n".join(reversed(lines))


def _link(outline: Iterable[Outlined]) -> list[Box]:
    boxes, ancestors = [], list[Box]()
    for place, node in enumerate(outline):
        texts = _wrap(node.branch), _wrap(node.title), _wrap(node.caption)
        box = Box(place, node.depth, *texts, node.leaf)
        ancestors[node.depth :] = [box]
        if node.depth:
            ancestors[-2].children.append(box)
        boxes.append(box)
    return boxes


def _stack(boxes: list[Box]) -> int:
    """Put each level under the one before, and give the height of them all."""
    bottom = MARGIN
    for depth in range(max(box.depth for box in boxes) + 1):
        level = [box for box in boxes if box.depth == depth]
        top = bottom + (3 * STEM + LINE * max(len(box.branch) for box in level) if depth else 0)
        bottom = top + max(box.height for box in level)
        for box in level:
            box.y, box.fork = top, bottom + STEM
    return bottom + MARGIN


def _wrap(text: str) -> list[str]:
    lines = textwrap.wrap(text, WRAP + 4 if " " not in text else WRAP)
    return lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], "…"]


def _width(lines: Iterable[str]) -> int:
    """A generous estimate in pixels, for 13px bold sans-serif: there is no font to measure."""
    return max((sum(map(_advance, line)) for line in lines), default=0)


def _advance(letter: str) -> int:
    if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 14
    if letter in "ijlrtf.,;:()' ":
        return 6
    return 9 if letter.islower() or letter.isdigit() else 11
