"""The chapter as code: impurity, splits, trees and how they are grown, pruned and verified."""

from reference.impurity import entropy, gini, information_gain

__all__ = ["entropy", "gini", "information_gain"]
