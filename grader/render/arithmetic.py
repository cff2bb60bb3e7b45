"""Prints the operands of a sum with enough decimals that a reader's calculator gives its result.

A result has three decimals, and is rounded from the exact value, as the key is. Operands rounded
to three as well may miss it, as in 0.750 - 0.670 ≈ 0.079, so then they get more.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from exercises.text import Text, decimal

PLACES = range(3, 10)
HALF = Fraction(1, 2000)  # of the last place of a result


@dataclass(frozen=True)
class Operands:
    """The operands as they are printed, and whether three decimals were too few."""

    shown: tuple[Text, ...]
    extended: bool


def operands(
    result: float,
    values: Sequence[float],
    factors: Sequence[int] | None = None,
    over: int = 1,
    start: int = 0,
) -> Operands:
    """The `values` in `start + Σ factor · value / over ≈ result`. A factor is 1 by default."""
    printed = Fraction(decimal(result).en)

    def miss(places: int) -> Fraction:
        pairs = zip(factors or [1] * len(values), values, strict=True)
        total = sum(factor * Fraction(decimal(value, places).en) for factor, value in pairs)
        return start + Fraction(total, over) - printed

    # A reader rounds a final 5 up. Only an exact half, such as 0.3125, may be printed rounded down.
    places = next((p for p in PLACES if -HALF <= miss(p) < HALF), None) or min(
        PLACES, key=lambda p: abs(miss(p))
    )
    return Operands(tuple(decimal(value, places) for value in values), places > PLACES[0])
