"""How much a top-level statement matters to the functions beside it."""

from enum import IntEnum


class Rank(IntEnum):
    """When loading runs out of time, the highest rank is given up first."""

    DEFINITION = 0  # an import, a plain `def` or a literal constant
    ASSIGNMENT = 1  # anything else that gives a name a value
    ACTION = 2
