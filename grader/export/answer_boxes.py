"""The box in which each part is answered on paper, with its cells measured from its own corner."""

import math
from collections.abc import Sequence

from exercises.parts import Choice, Code, Number, Part, Threshold, Tree, Written, letters
from grader.paper_layout import BUBBLE, DECIMAL_GAP, DIGIT_HEIGHT, DIGIT_WIDTH, Box, Cell

TEXT_WIDTH = 178.0
"""Between the margins that print.css sets."""
LINE_HEIGHT = 7.0
BUBBLE_PITCH = 6.5
NAME_BOX = Box("", "", "name", ((0, 0, TEXT_WIDTH, 11.0),))

_BETWEEN_ROWS = 4.0
_MOST_CELLS = 12
_MOST_DECIMALS = 6
_FLOAT_ERROR = 1e-9
_SHORT_ANSWER = 66.0, 13.0
_TREE_HEIGHT = 62.0  # the same for every tree, so as not to reveal its size


def answer_box(item: str, part: Part, parts: Sequence[Part]) -> Box:
    """The box for one of an item's `parts`."""
    if isinstance(part, Choice):
        labels = tuple(letters(part.options))
        row = tuple((k * BUBBLE_PITCH, 0.0, BUBBLE, BUBBLE) for k in range(len(labels)))
        return Box(item, part.id, "choice", row, _again(row), labels, several=part.several)
    if (digits := _digits(part, parts)) and sum(digits) <= _MOST_CELLS:
        whole, decimals = digits
        lefts = (k * DIGIT_WIDTH + DECIMAL_GAP * (k >= whole) for k in range(whole + decimals))
        row = tuple((left, 0.0, DIGIT_WIDTH, DIGIT_HEIGHT) for left in lefts)
        return Box(item, part.id, "number", row, _again(row), decimals=decimals)
    return Box(item, part.id, "picture", ((0, 0, *_picture_size(part)),))


def size(box: Box) -> tuple[float, float]:
    x, y, width, height = (box.again or box.cells)[-1]
    return x + width, y + height


def _again(row: tuple[Cell, ...]) -> tuple[Cell, ...]:
    return tuple((x, y + height + _BETWEEN_ROWS, width, height) for x, y, width, height in row)


def _digits(part: Part, parts: Sequence[Part]) -> tuple[int, int] | None:
    """The cells before and after the decimal mark, or None if digits cannot hold the answer.

    They are counted from all of an item's numbers or cuts, so that they hint at no one answer.
    """
    if isinstance(part, Threshold):
        cuts = part.cuts
        for decimals in range(1, _MOST_DECIMALS + 1):
            if all(math.isclose(round(cut.middle, decimals), cut.middle) for cut in cuts):
                is_signed = any(cut.low < 0 for cut in cuts)
                return None if is_signed else (_length(max(cut.high for cut in cuts)), decimals)
    if not isinstance(part, Number):
        return None
    numbers = [each for each in parts if isinstance(each, Number)]
    if any(each.key < -each.tolerance for each in numbers):
        return None
    largest = max(each.key for each in numbers)
    if isinstance(part.key, int):
        return max(_length(largest), 2), 0
    decimals = 3
    while abs(round(part.key, decimals) - part.key) > part.tolerance + _FLOAT_ERROR:
        decimals += 1
    if part.ceiling is None:
        return max(_length(largest), 2), decimals
    return _length(max(part.ceiling, part.key)), decimals


def _length(value: float) -> int:
    """The digits in a number's whole part, even once it is rounded up."""
    return len(str(int(abs(value) + 0.01)))


def _picture_size(part: Part) -> tuple[float, float]:
    if isinstance(part, Tree):
        return TEXT_WIDTH, _TREE_HEIGHT
    if isinstance(part, Code):
        return TEXT_WIDTH, LINE_HEIGHT * min(len(part.answer.en.splitlines()) + 4, 24)
    if isinstance(part, Written):
        return TEXT_WIDTH, LINE_HEIGHT * 6
    return _SHORT_ANSWER
