"""A box on paper has room for its answer, whatever the kind."""

import pytest

from exercises.parts import Number
from exercises.text import Text
from grader.export.answer_boxes import answer_box
from grader.marking.typed import mark_typed
from tests.export.sets import full_bank
from tests.problems import pinned


def shape(part, parts=None):
    """The box's kind, and its cells before and after the decimal mark."""
    box = answer_box("q1", part, parts or [part])
    return box.kind, len(box.cells) - box.decimals, box.decimals


def test_every_right_number_fits_its_cells_and_earns_full_marks():
    asked = [
        (part, problem.parts)
        for item in full_bank().groups
        for problem in item.problems
        for part in problem.parts
        if part.type in ("number", "threshold")
    ]
    assert asked
    for part, parts in asked:
        kind, whole, decimals = shape(part, parts)
        written = f"{float(part.answer.en):.{decimals}f}"
        assert kind == "number"
        assert len(written.partition(".")[0]) <= whole
        assert mark_typed((part,), {part.id: written})[0].credit == 1


@pytest.mark.parametrize(
    ("key", "more", "expected"),
    [
        (0.94, {"ceiling": 1.0}, ("number", 1, 3)),
        (3, {}, ("number", 2, 0)),
        (999.9999, {}, ("number", 4, 3)),
        (0.12345, {"tolerance": 0.0}, ("number", 2, 5)),
        (-0.5, {}, ("picture", 1, 0)),
        (1e15, {}, ("picture", 1, 0)),
    ],
)
def test_a_number_that_cells_cannot_hold_gets_a_frame(key, more, expected):
    assert shape(Number("x", Text.same("x"), key, **more)) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, 2, 3.25, 400], ("number", 3, 3)), ([-4, 2, 3, 5], ("picture", 1, 0))],
)
def test_a_threshold_has_room_for_every_cut(values, expected):
    assert shape(pinned("threshold", values=values, labels=list("aabb")).parts[0]) == expected
