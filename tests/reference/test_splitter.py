from itertools import pairwise

import numpy as np
import pytest

from reference import impurity
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import candidates, partition
from reference.table import Table
from tests.reference.tables import along_x, random_table


def naive_gain(groups, criterion):
    """The chapter's formula, from scratch, on lists of targets."""
    everyone = [y for group in groups for y in group]
    if criterion.endswith("error"):
        error = getattr(impurity, criterion)
        return error(everyone) - sum(len(group) * error(group) for group in groups) / len(everyone)
    parent, *children = ([g.count(y) for y in set(everyone)] for g in [everyone, *groups])
    if criterion == "gain_ratio":
        return impurity.gain_ratio(parent, children)
    measure = impurity.gini if criterion == "gini" else impurity.entropy
    return impurity.information_gain(parent, children, measure)


def naive_splits(table, rows, criterion, fewest):
    splits = {}
    for at, name in enumerate(table.columns[:-1]):
        pairs = [(table.rows[row][at], table.rows[row][-1]) for row in rows]
        values = sorted({x for x, _ in pairs})
        if isinstance(values[0], str):
            splits[name, None] = [[y for x, y in pairs if x == value] for value in values]
            continue
        for cut in ((a + b) / 2 for a, b in pairwise(values)):
            splits[name, cut] = [[y for x, y in pairs if (x > cut) == side] for side in (0, 1)]
    return {
        key: naive_gain(groups, criterion)
        for key, groups in splits.items()
        if len(groups) > 1 and min(map(len, groups)) >= fewest
    }


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("fewest", [1, 3])
def test_the_sweep_agrees_with_a_naive_splitter(criterion, fewest):
    for seed in range(32):
        table, rows = random_table(seed, size=20, classes=4), range(seed % 16 + 4, 20)
        found = candidates(table, rows, Settings(criterion, min_samples_leaf=fewest))
        expected = naive_splits(table, rows, criterion, fewest)
        assert {(s.attribute, s.threshold): s.gain for s in found.every()} == pytest.approx(
            expected
        )
        ties = [key for key, gain in expected.items() if gain > max(expected.values()) - 1e-9]
        assert [(s.attribute, s.threshold) for s in found.best()] == ties
        assert found.chosen() == next(iter(found.best()), None)


def test_the_chapters_gains_on_the_tennis_table(tennis):
    splits = candidates(tennis, range(14), Settings()).per_attribute()
    gains = {split.attribute: round(split.gain, 3) for split in splits}
    assert gains == {"outlook": 0.247, "humidity": 0.152, "wind": 0.048, "temperature": 0.029}


def test_a_cut_lies_halfway():
    table = Table(["age", "y"], [[20, "no"], [35, "no"], [36, "yes"]])
    assert candidates(table, range(3), Settings()).chosen().threshold == 35.5


@pytest.mark.parametrize("below", [1.0, np.nextafter(1.0, 2), 1.7e308])
def test_a_cut_parts_neighbouring_floats(below):
    table = Table(["x", "y"], [[below, "a"], [np.nextafter(below, np.inf), "b"]])
    split = candidates(table, [0, 1], Settings()).chosen()
    assert len(partition(table, [0, 1], "x", split.threshold)) == 2


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-9)])
def test_regression_keeps_its_digits_at_any_scale(offset, scale):
    table = along_x([offset + scale * y for y in (0, 0, 0, 2, 2, 2)])
    split = candidates(table, range(6), Settings("squared_error")).chosen()
    assert (split.threshold, split.gain / scale**2) == pytest.approx((2.5, 1))


def test_gain_ratio_resists_an_id_column():
    table = Table(["id", "half", "y"], [[f"#{n}", "ab"[n // 4], n // 4] for n in range(8)])
    assert [s.attribute for s in candidates(table, range(8), Settings()).best()] == ["id", "half"]
    assert [s.attribute for s in candidates(table, range(8), Settings("gain_ratio")).best()] == [
        "half"
    ]


def test_regression_on_words_is_refused(tennis):
    with pytest.raises(ValueError, match="numbers in the target, 'play'"):
        candidates(tennis, range(14), Settings("squared_error"))
