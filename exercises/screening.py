"""Refuses variants on which a wrong method would pass, or careful working by hand would fail."""

from collections.abc import Iterable, Iterator

from exercises.parts import Number, Part

# Margins, in tolerances: 0.02 and 0.005 for an impurity or a gain.
WIDE = 10
NARROW = 2.5
COMMONEST = ("unweighted-mean", "one-child")


def flaws(parts: Iterable[Part]) -> Iterator[str]:
    """Each reason why these parts would mark unfairly, in words for the instructor."""
    for part in parts:
        if isinstance(part, Number) and part.screened:
            yield from _flaws(part)


def fair(*parts: Part) -> bool:
    """Whether the parts pass screening."""
    return next(flaws(parts), None) is None


def _flaws(part: Number) -> Iterator[str]:
    def near(what: str, value: float, margin: float) -> Iterator[str]:
        distance = abs(value - part.key)
        if distance < margin * part.tolerance:
            effect = "passes" if distance <= part.tolerance else "comes close"
            yield f"on `{part.id}`, {what} {effect} ({value:z.3f} against {part.key:.3f})"

    yield from near("the answer 0", 0, WIDE)
    for mistake, values in part.wrong.items():
        for value in values:
            yield from near(f"`{mistake}`", value, WIDE if mistake in COMMONEST else NARROW)
    if part.by_hand is not None and abs(part.by_hand - part.key) > part.tolerance:
        yield (
            f"on `{part.id}`, working rounded to three decimals fails "
            f"({part.by_hand:.3f} against {part.key:.3f})"
        )
