"""Marks numbers and thresholds: right, carried forward from an earlier error, or diagnosed."""

from dataclasses import dataclass, field

from exercises.parts import Formula, Number, Threshold
from exercises.text import Text, plain
from grader.marking.marks import PartMark
from grader.marking.parse_number import TypedNumber
from grader.translation import translator

_ = translator("marking")

COARSE = 0.01
_ROUNDING = 0.0005
_EPSILON = 1e-9  # without it, floating-point error would put 0.482 more than 0.002 from 0.48


@dataclass(frozen=True)
class Step:
    """A student's value for one part, beside its key, for later parts to follow through on."""

    value: float
    key: float
    plausible: bool = True

    @property
    def astray(self) -> bool:
        """Whether the value differs from the key by more than rounding to three decimals would."""
        return not _within(self.value, self.key, _ROUNDING)


@dataclass
class EarlierSteps:
    """A student's working so far on one problem."""

    steps: dict[str, Step] = field(default_factory=dict)
    typed: list[tuple[Number, float]] = field(default_factory=list)

    def evaluate(self, formula: Formula) -> float:
        return sum(factor * self.steps[id].value for id, factor in formula.items())

    def carries(self, ids: list[str]) -> bool:
        """Whether these steps hold a plausible error that should be carried forward.

        The same value typed in steps whose keys differ, such as all zeros, does not count as
        working.
        """
        if not all(id in self.steps for id in ids):
            return False
        steps = [self.steps[id] for id in ids]
        flat = len({s.value for s in steps}) == 1 and len({round(s.key, 3) for s in steps}) > 1
        return any(s.astray for s in steps) and all(s.plausible for s in steps) and not flat

    def skip(self, part: Number) -> None:
        """Fill in a step that the student left out, from their own earlier values if possible."""
        follows = self.carries(list(part.formula))
        self.steps[part.id] = Step(self.evaluate(part.formula) if follows else part.key, part.key)


def followed_through(id: str, read: Text) -> PartMark:
    """Full marks for a step that is right on the student's own wrong values."""
    note = _("Right, given your own earlier answers, so it earns its marks.")
    return PartMark(id, "follow-through", 1.0, read=read, note=note)


def mark_number(part: Number, number: TypedNumber, earlier: EarlierSteps) -> PartMark:
    """Judge a number, and record it for later parts to follow through on."""
    mark = _judge(part, number, earlier)
    in_range = 0 < number.value <= (part.ceiling or float("inf")) + part.tolerance
    explained = number.value != 0 and bool(mark.mistakes)
    plausible = mark.credit > 0 or in_range or explained
    earlier.steps[part.id] = Step(number.value, part.key, plausible)
    earlier.typed.append((part, number.value))
    return mark


def mark_threshold(part: Threshold, number: TypedNumber, earlier: EarlierSteps) -> PartMark:
    """Mark a cut: any value that gives a best partition is right. A wrong cut's gain carries on."""
    cut = next((cut for cut in part.cuts if cut.low <= number.value < cut.high), None)
    if cut is None:
        note = _("This cut leaves every example on the same side, so it splits nothing.")
        return PartMark(part.id, "wrong", read=number.echo, note=note)
    if cut.right:
        return PartMark(part.id, "correct", 1.0, read=number.echo)
    earlier.steps[part.id] = Step(cut.gain, max(cut.gain for cut in part.cuts), cut.gain > COARSE)
    return PartMark(part.id, "wrong", mistakes=cut.mistakes, read=number.echo)


def is_rounded_too_far(part: Number, number: TypedNumber) -> bool:
    """Whether a number misses the key only because it has too few decimal places."""
    is_short = number.places is not None and number.places <= 2 and number.value != 0
    is_near = _within(number.value, part.key, COARSE)
    return is_short and is_near and not _within(number.value, part.key, part.tolerance)


def _judge(part: Number, number: TypedNumber, earlier: EarlierSteps) -> PartMark:
    value, read = number.value, number.echo
    if _within(value, part.key, part.tolerance):
        return PartMark(part.id, "correct", 1.0, read=read)
    if earlier.carries(list(part.formula)) and _within(
        value, earlier.evaluate(part.formula), part.tolerance
    ):
        return followed_through(part.id, read)
    if mistakes := _diagnose(part, value, earlier):
        return PartMark(part.id, "wrong", mistakes=mistakes, read=read)
    if is_rounded_too_far(part, number):
        return PartMark(part.id, "partial", 0.5, ("coarse-rounding",), read)
    return PartMark(part.id, "wrong", read=read, note=_unexplained(part))


def _diagnose(part: Number, value: float, earlier: EarlierSteps) -> tuple[str, ...]:
    """Every mistake that gives this value, narrowed to those that fit the earlier steps too."""

    def gives(mistake: str, step: Number, typed: float) -> bool:
        return any(_within(typed, x, step.tolerance) for x in step.wrong.get(mistake, [step.key]))

    throughout = [mistake for mistake in part.wrong if gives(mistake, part, value)]
    consistent = [m for m in throughout if all(gives(m, *step) for step in earlier.typed)]
    in_this_step = [
        mistake
        for mistake, formulas in part.slips.items()
        if value != 0 and any(_within(value, earlier.evaluate(f), part.tolerance) for f in formulas)
    ]
    return tuple(dict.fromkeys(consistent + in_this_step) or throughout)


def _unexplained(part: Number) -> Text:
    if isinstance(part.key, int):
        return _("This is not the right count. Go through the rows again.")
    return _(
        "This is not within ±{tolerance} of the right value. Go through the arithmetic again.",
        tolerance=plain(part.tolerance),
    )


def _within(a: float, b: float, tolerance: float) -> bool:
    return abs(a - b) <= tolerance + _EPSILON
