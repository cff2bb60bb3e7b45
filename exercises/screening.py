"""Refuses variants on which a wrong method would pass, or careful working by hand would fail."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from exercises.methods import Node, gain_mistakes, right_method
from exercises.parts import TOLERANCE, Number, Part

# Margins, in tolerances: 0.02 and 0.005 for an impurity or a gain.
WIDE = 10
NARROW = 2.5
ZERO = "the answer 0"
COMMONEST = (ZERO, "unweighted-mean", "one-child")


def flaws(parts: Iterable[Part]) -> Iterator[str]:
    """Each reason why these parts would mark unfairly, in words for the instructor."""
    for part in parts:
        if isinstance(part, Number) and part.screened:
            yield from _flaws(part)


def fair(*parts: Part) -> bool:
    return next(flaws(parts), None) is None


def fair_split(children: Sequence[Node], criterion: str) -> bool:
    """Whether no wrong method comes near a split's gain: a quick test to use while drawing."""
    key = right_method(criterion).work(children).gain
    wrong = ((m.mistake, m.work(children).gain) for m in gain_mistakes(criterion))
    return next(_too_near(key, wrong, TOLERANCE), None) is None


def _too_near(
    key: float, wrong: Iterable[tuple[str, float]], tolerance: float
) -> Iterator[tuple[str, float]]:
    for name, value in chain([(ZERO, 0.0)], wrong):
        if abs(value - key) < (WIDE if name in COMMONEST else NARROW) * tolerance:
            yield name, value


def _flaws(part: Number) -> Iterator[str]:
    wrong = ((name, value) for name, values in part.wrong.items() for value in values)
    for name, value in _too_near(part.key, wrong, part.tolerance):
        effect = "passes" if abs(value - part.key) <= part.tolerance else "comes close"
        yield f"on `{part.id}`, {name} {effect} ({value:z.3f} against {part.key:.3f})"
    if part.by_hand is not None and abs(part.by_hand - part.key) > part.tolerance:
        yield (
            f"on `{part.id}`, working rounded to three decimals fails "
            f"({part.by_hand:.3f} against {part.key:.3f})"
        )
