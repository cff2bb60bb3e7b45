import doctest
import math
import statistics
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from reference import entropy, gini, information_gain
from reference.impurity import absolute_error, gain_ratio, split_information, squared_error
from tests.commands import ROOT

SIX_NODES = [(positives, 10 - positives) for positives in (10, 9, 8, 7, 6, 5)]
A, B = [(6, 2), (3, 3)], [(4, 1), (5, 4)]


def test_entropy_of_the_chapters_six_nodes():
    assert [round(entropy(n), 3) for n in SIX_NODES] == [0, 0.469, 0.722, 0.881, 0.971, 1]


def test_gini_of_the_chapters_six_nodes():
    assert [round(gini(n), 3) for n in SIX_NODES] == [0, 0.18, 0.32, 0.42, 0.48, 0.5]


@pytest.mark.parametrize("impurity", [entropy, gini])
def test_the_chapters_nodes_from_purest(impurity):
    assert impurity((10, 0)) < impurity((9, 1)) < impurity((6, 4)) < impurity((5, 5))


def test_the_chapters_worked_gain():
    assert [round(entropy(node), 3) for node in [(9, 5), *A]] == [0.940, 0.811, 1]
    assert round(entropy((9, 5)) - information_gain((9, 5), A), 3) == 0.892
    assert round(information_gain((9, 5), A), 3) == 0.048


def test_an_unweighted_mean_flips_the_chapters_winner():
    assert [round(information_gain((9, 5), split), 3) for split in (A, B)] == [0.048, 0.045]
    unweighted = [entropy((9, 5)) - statistics.mean(map(entropy, split)) for split in (A, B)]
    assert [round(gain, 3) for gain in unweighted] == [0.035, 0.084]


def test_quinlans_gain_ratio_of_outlook():
    assert round(split_information([5, 4, 5]), 3) == 1.577
    assert round(gain_ratio((9, 5), [(2, 3), (4, 0), (3, 2)]), 3) == 0.156
    assert gain_ratio((9, 5), [(9, 5), (0, 0)]) == 0


def test_random_counts_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(200):
        children = rng.integers(0, 30, size=rng.integers(2, 6, size=2))
        parent, sizes = children.sum(axis=0), children.sum(axis=1)
        # Information gain is the mutual information of child and class.
        h_class, h_child, h_both = (
            stats.entropy(counts, base=2) for counts in (parent, sizes, children.ravel())
        )
        mutual = h_class + h_child - h_both
        assert entropy(parent) == pytest.approx(h_class)
        assert gini(parent) == pytest.approx(1 - ((parent / parent.sum()) ** 2).sum())
        assert information_gain(parent, children) == pytest.approx(mutual)
        assert gain_ratio(parent, children) == pytest.approx(mutual / h_child)


def test_regression_errors_are_about_the_mean_and_the_median():
    rng = np.random.default_rng(0)
    for size in range(1, 12):
        values = rng.normal(1e6, 3, size)
        assert squared_error(values) == pytest.approx(values.var())
        assert absolute_error(values) == pytest.approx(abs(values - np.median(values)).mean())


def test_empty_children_are_skipped():
    gain = information_gain((9, 5), A, gini)
    assert information_gain((9, 5), [*A, (0, 0), ()], gini) == gain == pytest.approx(0.030612245)


def test_zero_is_never_negative():
    zeros = [f(node) for f in (entropy, gini) for node in ([3, 0], [0, 0], [])]
    zeros += [squared_error([]), absolute_error([]), absolute_error([-0.0])]
    zeros += [information_gain([0, 0], []), information_gain([4, 0], [[1, 0], [3, 0]])]
    assert [str(zero) for zero in zeros] == ["0.0"] * len(zeros)
    for k in range(1, 40):
        assert math.copysign(1, information_gain([k + 1, 2 * k + 2], [[1, 2], [k, 2 * k]])) == 1


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf])
@pytest.mark.parametrize("measure", [entropy, gini, lambda c: information_gain([1, 1], [c])])
def test_an_impossible_count_is_refused(measure, bad):
    with pytest.raises(ValueError, match="finite and not negative"):
        measure([1, bad])


@pytest.mark.parametrize("measure", [squared_error, absolute_error])
def test_a_target_that_is_not_finite_is_refused(measure):
    with pytest.raises(ValueError, match="must be finite"):
        measure([1, math.nan])


@pytest.mark.parametrize("children", [[(6, 2), (2, 4)], [(6, 2)], [], [(9, 5, 1)]])
def test_children_must_add_up_to_the_parent(children):
    with pytest.raises(ValueError, match="add up to the parent"):
        information_gain((9, 5), children)


def test_the_public_names_do_not_load_numpy():
    script = "import sys, reference; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], encoding="utf-8") == "False\n"


def test_the_examples_in_the_manual_run():
    page = ROOT / "docs" / "commands.md"
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0
    assert outcome.failed == 0
