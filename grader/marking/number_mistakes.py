"""Names the mistake behind a wrong number, and names none where the fit may well be chance."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal

from exercises.parts import TOLERANCE, Formula, Number

ROUNDING = 0.0005
"""The most that rounding to three decimals moves a value."""
_EPSILON = 1e-9  # without it, floating-point error would put 0.482 more than 0.002 from 0.48

# A gain can go wrong in so many ways that a random number often lands near one of them.
_CROWDED = 10
_COMMON = ("natural-log", "unweighted-mean", "no-subtraction")

Typed = Sequence[tuple[Number, float]]
"""The earlier steps that a student answered, each with their value."""


def within(a: float, b: float, tolerance: float) -> bool:
    return abs(a - b) <= tolerance + _EPSILON


def reach(part: Number, mistake: str) -> float:
    """How near a mistake's value a number must be, with no working to go by, to be named for it."""
    is_likely = len(part.wrong) < _CROWDED or mistake in _COMMON
    return part.tolerance if is_likely else part.tolerance / 2


def diagnose(
    part: Number,
    value: float,
    rights: Sequence[float],
    earlier: Typed,
    evaluate: Callable[[Formula], float],
) -> tuple[str, ...]:
    """The mistakes that best explain a wrong value. Any of `rights` would have earned the marks.

    `evaluate` works out a formula on the student's own earlier values.
    """
    consistent = [m for m in part.wrong if all(_agrees(m, *step) for step in earlier)]
    shown = [m for m in consistent if any(m in step.wrong for step, _typed in earlier)]

    def fits(mistake: str) -> bool:
        near = reach(part, mistake) if mistake in consistent else part.tolerance / 2
        return _gives(mistake, part, value, part.tolerance if mistake in shown else near)

    fitting = list(filter(fits, part.wrong))
    throughout = [mistake for mistake in fitting if mistake in consistent]
    if value == 0 or (len(earlier) > 1 and all(typed == value for _step, typed in earlier)):
        # This is what people type to fill a box, so only the working can show it to be a method.
        has_working = any(typed != value for _step, typed in earlier)
        return tuple(throughout) if has_working or len(part.wrong) < _CROWDED else ()
    in_this_step = [
        mistake
        for mistake, formulas in part.slips.items()
        if any(within(value, evaluate(formula), reach(part, mistake)) for formula in formulas)
    ]
    named = tuple(dict.fromkeys(throughout + in_this_step) or fitting)
    if any(_is_shifted(part, value, right) for right in rights):
        # It is the plainer explanation, so another stands beside it only if it fits to the digit.
        return ("decimal-point", *(m for m in named if _gives(m, part, value, ROUNDING)))
    return named


def _gives(mistake: str, part: Number, value: float, tolerance: float) -> bool:
    return any(within(value, x, tolerance) for x in part.wrong.get(mistake, [part.key]))


def _agrees(mistake: str, step: Number, typed: float) -> bool:
    return _gives(mistake, step, typed, step.tolerance)


def _is_shifted(part: Number, value: float, right: float) -> bool:
    """Whether a value has the digits of a right one, with the decimal point in another place."""
    if isinstance(part.key, int) or value * right <= 0:
        return False
    if not (power := round(math.log10(abs(value)) - math.log10(abs(right)))):
        return False
    shifted = Decimal(f"{value:.12g}").normalize().scaleb(-power)
    _sign, digits, exponent = shifted.as_tuple()
    if len(digits) == 1:  # a single digit is often right by luck
        return abs(power) == 1 and within(float(shifted), right, ROUNDING)
    # The digits must be right as far as they go, but for the drift of working to three decimals.
    near = max(10.0 ** int(exponent), TOLERANCE if int(exponent) >= -3 else 1e-6)
    return within(float(shifted), right, min(near, part.tolerance))
