"""Induction beside scikit-learn's: `python -m benchmarks.induction`.

Both grow a Gini tree of depth 8 on 20,000 synthetic rows of 10 continuous columns and two classes.
Our time includes checking and encoding the table from Python rows; scikit-learn is given arrays.
"""

import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from reference.builder import grow
from reference.settings import Settings
from reference.table import Table

ROWS, COLUMNS, DEPTH = 20_000, 10, 8
TARGET_RATIO = 2.0


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least CPU time of five runs."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=5, number=1))


def main() -> int:
    """Print both times and their ratio; fail if the ratio misses the target."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(ROWS, COLUMNS))
    # Every column matters and the labels are noisy, so the tree is full to its last level.
    labels = (features @ rng.normal(size=COLUMNS) + 2 * rng.normal(size=ROWS) > 0).astype(int)
    names = [*(f"x{column}" for column in range(COLUMNS)), "class"]
    rows = [[*row, label] for row, label in zip(features.tolist(), labels.tolist(), strict=True)]

    model = DecisionTreeClassifier(criterion="gini", max_depth=DEPTH, random_state=0)
    ours = cpu_seconds(lambda: grow(Table(names, rows), Settings("gini", max_depth=DEPTH)))
    theirs = cpu_seconds(lambda: model.fit(features, labels))
    print(f"Induction: {ROWS:,} rows by {COLUMNS} columns, Gini, depth {DEPTH}")
    print(f"treegrade     {ours:.3f} s")
    print(f"scikit-learn  {theirs:.3f} s")
    print(f"ratio         {ours / theirs:.2f} (target: at most {TARGET_RATIO:g})")
    return 0 if ours / theirs <= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
