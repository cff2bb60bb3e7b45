from itertools import product

import pytest

from reference.builder import grow
from reference.lookahead import best_depth_two, greedy_depth_two_errors
from reference.settings import Settings
from reference.table import Table
from reference.tree import Binary, Leaf, Multiway, depth, errors, leaves
from reference.verify import verify
from tests.reference.tables import XOR, along_x, random_table


def every_tree(columns, rows, levels):
    """Every tree of up to so many levels, with majority leaves."""
    labels = [row[-1] for row in rows]
    yield Leaf(max(labels, key=labels.count))
    for at, name in enumerate(columns[:-1] if levels else []):
        values = sorted({row[at] for row in rows})
        if not isinstance(values[0], str):
            for cut in values[:-1]:
                sides = [[row for row in rows if (row[at] > cut) == side] for side in (0, 1)]
                for pair in product(*(every_tree(columns, side, levels - 1) for side in sides)):
                    yield Binary(name, cut, *pair)
        elif len(values) > 1:
            groups = [[row for row in rows if row[at] == value] for value in values]
            for below in product(*(every_tree(columns, group, levels - 1) for group in groups)):
                yield Multiway(name, dict(zip(values, below, strict=True)))


def small_table(seed):
    rows = random_table(seed, size=10, classes=2).rows
    return Table(["colour", "size", "x", "y"], [[c, s, x % 3, y] for c, s, x, _, y in rows])


@pytest.mark.parametrize("seed", range(25))
def test_the_best_tree_matches_brute_force(seed):
    table = small_table(seed)
    best = best_depth_two(table)
    scores = [(errors(t, table), len(leaves(t))) for t in every_tree(table.columns, table.rows, 2)]
    assert (errors(best, table), len(leaves(best))) == min(scores)
    assert depth(best) <= 2


def test_greedy_errors_are_those_of_the_trees_that_verify():
    seen = []
    for seed in [*range(10), 28, 70]:  # in the last two, how a tie is broken changes the errors
        table, settings = small_table(seed), Settings("gini", max_depth=2)
        trees = every_tree(table.columns, table.rows, 2)
        valid = [t for t in trees if not any(j.fault for j in verify(t, table, settings))]
        seen.append(greedy_depth_two_errors(table, "gini"))
        assert seen[-1] == {errors(tree, table) for tree in valid}
    assert any(len(counts) > 1 for counts in seen)


def test_at_zero_gain_a_greedy_tree_may_stop_or_go_on():
    assert greedy_depth_two_errors(XOR) == {0, 2}


def test_greed_falls_for_a_decoy():
    rows = [["pq"[y if copy else 0], a, b, y] for a, b, y in XOR.rows for copy in range(2)]
    table = Table(["decoy", "a", "b", "y"], rows)
    assert errors(best_depth_two(table), table) == 0
    assert (
        greedy_depth_two_errors(table) == {errors(grow(table, Settings(max_depth=2)), table)} == {2}
    )


def test_a_large_table_is_refused():
    with pytest.raises(ValueError, match="this one has 1001"):
        best_depth_two(along_x("ab" * 501))


def test_regression_has_no_errors_to_count():
    with pytest.raises(ValueError, match="for regression"):
        greedy_depth_two_errors(XOR, "squared_error")
