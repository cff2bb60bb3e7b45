"""Marks numbers and thresholds: right, carried forward from an earlier error, or diagnosed."""

from dataclasses import dataclass, field

from exercises.parts import Formula, Number, Threshold
from exercises.text import Text, plain
from grader.marking.marks import PartMark
from grader.marking.number_mistakes import ROUNDING, diagnose, within
from grader.marking.numerals import TypedNumber
from grader.translation import translator

_ = translator("marking")

COARSE = 0.01


@dataclass(frozen=True)
class Step:
    """A student's value for one part, beside its key, for later parts to follow through on."""

    value: float
    key: float
    plausible: bool = True

    @property
    def astray(self) -> bool:
        """Whether the value differs from the key by more than rounding to three decimals would."""
        return not within(self.value, self.key, ROUNDING)


@dataclass
class EarlierSteps:
    """A student's working so far on one problem."""

    steps: dict[str, Step] = field(default_factory=dict)
    typed: list[tuple[Number, float]] = field(default_factory=list)
    charged: list[tuple[str, ...]] = field(default_factory=list)
    """For each slip that has cost marks, the mistakes that it may be."""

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
    if explained and part.slips_cost_once:
        mark = _charge_once(mark, earlier)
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
    is_near = within(number.value, part.key, COARSE)
    return is_short and is_near and not within(number.value, part.key, part.tolerance)


def _judge(part: Number, number: TypedNumber, earlier: EarlierSteps) -> PartMark:
    value, read = number.value, number.echo
    if within(value, part.key, part.tolerance):
        return PartMark(part.id, "correct", 1.0, read=read)
    carried = [earlier.evaluate(part.formula)] if earlier.carries(list(part.formula)) else []
    if any(within(value, own, part.tolerance) for own in carried):
        return followed_through(part.id, read)
    # Rounding is the plainest explanation, so it goes before any method that lands nearby.
    if is_rounded_too_far(part, number):
        return PartMark(part.id, "partial", 0.5, ("coarse-rounding",), read)
    if mistakes := diagnose(part, value, [part.key, *carried], earlier.typed, earlier.evaluate):
        return PartMark(part.id, "wrong", mistakes=mistakes, read=read)
    return PartMark(part.id, "wrong", read=read, note=_unexplained(part))


def _charge_once(mark: PartMark, earlier: EarlierSteps) -> PartMark:
    """Give a step its marks if its mistake has already cost an earlier step of the item."""
    for place, charged in enumerate(earlier.charged):
        if same := tuple(mistake for mistake in mark.mistakes if mistake in charged):
            earlier.charged[place] = same
            note = _("A repeated mistake costs nothing more in this item.")
            return PartMark(mark.id, "follow-through", 1.0, same, mark.read, note)
    earlier.charged.append(mark.mistakes)
    return mark


def _unexplained(part: Number) -> Text:
    if isinstance(part.key, int):
        return _("This is not the right count. Go through the rows again.")
    return _(
        "This is not within ±{tolerance} of the right value. Go through the arithmetic again.",
        tolerance=plain(part.tolerance),
    )
