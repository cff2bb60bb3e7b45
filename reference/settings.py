"""The settings of §3.19, each with the meaning that scikit-learn gives it."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from reference.criterion import CRITERIA

SPLITTERS = ("best", "random")


@dataclass(frozen=True)
class Settings:
    """How a tree is grown. By default it grows until no leaf can be split."""

    criterion: str = "entropy"
    splitter: str = "best"  # "random" draws one cut per attribute, and takes the best of them
    max_depth: int | None = None  # the root has depth 0
    min_samples_split: int | float = 2  # a number of rows, or a fraction of the table
    min_samples_leaf: int | float = 1  # likewise
    max_leaf_nodes: int | None = None  # if set, the most useful split is always made first
    min_impurity_decrease: float = 0.0  # compared with gain × the node's share of all rows
    ccp_alpha: float = 0.0  # the price of a leaf in cost-complexity pruning
    seed: int = 0  # for the random splitter

    def __post_init__(self) -> None:
        split, leaf = self.min_samples_split, self.min_samples_leaf
        demands = {
            "criterion": (self.criterion in tuple(CRITERIA), f"one of {', '.join(CRITERIA)}"),
            "splitter": (self.splitter in SPLITTERS, " or ".join(SPLITTERS)),
            "max_depth": (
                self.max_depth is None or _whole(self.max_depth, 1),
                "a whole number, 1 or more",
            ),
            "min_samples_split": (
                _whole(split, 2) or (isinstance(split, float) and 0 < split <= 1),
                "a whole number, 2 or more, or a fraction above 0 and up to 1.0",
            ),
            "min_samples_leaf": (
                _whole(leaf, 1) or (isinstance(leaf, float) and 0 < leaf < 1),
                "a whole number, 1 or more, or a fraction between 0 and 1",
            ),
            "max_leaf_nodes": (
                self.max_leaf_nodes is None or _whole(self.max_leaf_nodes, 2),
                "a whole number, 2 or more",
            ),
            "min_impurity_decrease": (_amount(self.min_impurity_decrease), "a number, 0 or more"),
            "ccp_alpha": (_amount(self.ccp_alpha), "a number, 0 or more"),
            "seed": (_whole(self.seed, 0), "a whole number, 0 or more"),
        }
        for name, (met, wanted) in demands.items():
            if not met:
                raise ValueError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")

    def fewest_to_split(self, total: int) -> int:
        """The rows that a node needs in order to split, in a table of `total` rows."""
        return _rows(self.min_samples_split, total)

    def fewest_in_leaf(self, total: int) -> int:
        """The rows that each child of a split needs, in a table of `total` rows."""
        return _rows(self.min_samples_leaf, total)

    def has_room(self, leaves: int) -> bool:
        """Whether `max_leaf_nodes` allows this many leaves."""
        return self.max_leaf_nodes is None or leaves <= self.max_leaf_nodes


def _rows(limit: int | float, total: int) -> int:
    return math.ceil(limit * total) if isinstance(limit, float) else limit


def _whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _amount(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf
