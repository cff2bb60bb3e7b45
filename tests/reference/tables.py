"""Small tables for the tests: random ones, full of ties, and a few built for a purpose."""

import numpy as np

from reference.table import Table

XOR = Table(["a", "b", "y"], [["f", "f", 0], ["f", "t", 1], ["t", "f", 1], ["t", "t", 0]])


def random_table(seed, size=14, classes=3):
    """Two categorical and two numeric attributes. The target serves as a class or a quantity."""
    draws = np.random.default_rng(seed).integers([3, 2, 5, 9, classes], size=(size, 5)).tolist()
    rows = [["rgb"[c], "sl"[s], x, z / 2, y] for c, s, x, z, y in draws]
    return Table(["colour", "size", "x", "z", "y"], rows)


def along_x(labels):
    """One numeric attribute, 0, 1, 2…, with these targets."""
    return Table(["x", "y"], list(enumerate(labels)))
