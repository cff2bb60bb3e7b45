import math

import pytest

from reference.table import Table


def test_only_a_column_of_numbers_is_numeric():
    table = Table(
        ["n", "text", "mixed", "flag", "y"], [[1, "1", 1, True, 0], [2.5, "2", "?", False, 1]]
    )
    assert [column.numeric for column in table.attributes] == [True, False, False, False]
    assert table.attribute("mixed").values == (1, "?")


def test_lists_and_tuples_make_the_same_table():
    assert len({Table(["x", "y"], [[1, "a"]]), Table(("x", "y"), ((1, "a"),))}) == 1


@pytest.mark.parametrize(
    ("columns", "rows", "message"),
    [
        (["y"], [["a"]], "needs an attribute"),
        (["x", "y"], [], "at least one row"),
        (["x", "x"], [[1, 2]], "Two columns are named 'x'"),
        (["x", "y"], [[1, "a"], [2]], "Row 2 has 1 cells"),
        (["x", "y"], [[1, "a"], [math.nan, "b"]], "Row 2, column 'x'"),
        (["x", "y"], [[1, None]], "Row 1, column 'y'"),
    ],
)
def test_a_broken_table_is_refused_with_the_place(columns, rows, message):
    with pytest.raises(ValueError, match=message):
        Table(columns, rows)


def test_the_target_is_not_an_attribute(tennis):
    with pytest.raises(ValueError, match="use outlook, temperature"):
        tennis.attribute("play")
