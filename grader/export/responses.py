"""Turns our marking of one part into a list of answers, of which an LMS uses the first match.

Each entry's credit and explanation come from marking it as if a student had typed it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice, pairwise

from numpy import format_float_positional

from exercises.library import Library
from exercises.parts import Choice, Number, Order, Part, Threshold, letters
from exercises.text import Language
from grader.export.statements import Passage, for_mathjax, portable
from grader.marking.marks import PartMark
from grader.marking.number_mistakes import reach
from grader.marking.results import remarks
from grader.marking.typed import mark_typed
from grader.render.markdown import markdown

MAX_ORDERS = 24
GRAIN = 0.0001
"""The finest step that Canvas reads. A threshold's range stops this far below its upper end."""


@dataclass(frozen=True)
class Response:
    """An answer, with its share of the marks and our explanation as plain text."""

    text: str
    credit: float
    feedback: str
    tolerance: float = 0.0
    """For a number: absolute and inclusive."""
    rich: tuple[Passage, Passage] | None = None
    """The text and the feedback as HTML, if they were written in Markdown."""

    @property
    def passages(self) -> tuple[Passage, Passage]:
        return self.rich or (Passage(escape(self.text), {}), Passage(escape(self.feedback), {}))


@dataclass(frozen=True)
class ResponseBuilder:
    """Marks one problem's parts, each on its own, in one language."""

    parts: Sequence[Part]
    library: Library
    lang: Language
    folder: str = ""
    """The LMS's URL prefix for attached files."""

    def judge(self, part: Part, typed: str) -> tuple[float, str]:
        """Mark a typed answer, and return its credit and feedback."""
        mark = self.mark(part, typed)
        return mark.credit, self.explain(part, mark)

    def mark(self, part: Part, typed: str) -> PartMark:
        return next(m for m in mark_typed(self.parts, {part.id: typed}) if m.id == part.id)

    def explain(self, part: Part, mark: PartMark) -> str:
        sentences = remarks(part, mark, self.library.mistakes, released=False)
        return " ".join(sentence.to(self.lang) for sentence in sentences)

    def passage(self, before: str, source: str, after: str = "") -> Passage:
        """Markdown within a line of plain text."""
        html = f"{escape(before)}{markdown(source, for_mathjax, inline=True)}{escape(after)}"
        return portable(html, self.library, self.folder)


def numeral(value: float, places: int = 9) -> str:
    """Format a number for an export file: with a decimal point, and no exponent."""
    return format_float_positional(round(value, places) + 0.0, trim="-")


def responses(
    part: Number | Threshold | Choice | Order, builder: ResponseBuilder
) -> list[Response]:
    """A choice's options in their order. For any other part, the right answers come first."""
    match part:
        case Number():
            return [
                *_key(part, builder),
                *_plain_slips(part, builder),
                *_wrong_values(part, builder),
            ]
        case Threshold():
            return list(_cuts(part, builder))
        case Choice():
            return list(_options(part, builder))
        case Order():
            return list(_orders(part, builder))


def right_orders(part: Order) -> list[str]:
    """Each right order as a string of letters. Stops at MAX_ORDERS + 1, to show an excess."""

    def orders(rest: dict[str, float]) -> Iterator[str]:
        if not rest:
            yield ""
        for first in (letter for letter, rank in rest.items() if rank == min(rest.values())):
            yield from (first + o for o in orders({k: v for k, v in rest.items() if k != first}))

    ranks = dict(zip(letters(part.options), part.ranks, strict=True))
    return list(islice(orders(ranks), MAX_ORDERS + 1))


def _key(part: Number, builder: ResponseBuilder) -> Iterator[Response]:
    """The key, and then its roundings to two decimals that earn part of the marks."""
    yield Response(numeral(part.key, 6), 1.0, "", part.tolerance)
    for step in (-0.01, 0, 0.01):
        rounded = numeral(round(part.key, 2) + step, 2)
        credit, feedback = builder.judge(part, rounded)
        if 0 < credit < 1:
            yield Response(rounded, credit, feedback)


def _plain_slips(part: Number, builder: ResponseBuilder) -> Iterator[Response]:
    """Zero, which may be a guess, and the right values with their decimal point one place off."""
    if abs(part.key) > part.tolerance:
        yield Response("0", *builder.judge(part, "0"))
    rights = [round(part.key, n) + step / 10**n for n in (2, 3) for step in range(-2, 3)]
    for typed in dict.fromkeys(numeral(x * factor, 6) for factor in (10, 0.1) for x in rights):
        if "decimal-point" in builder.mark(part, typed).mistakes:
            yield Response(typed, *builder.judge(part, typed))


def _wrong_values(part: Number, builder: ResponseBuilder) -> Iterator[Response]:
    """A range around each mistake's value. Overlaps of several mistakes come first, to win."""
    key = round(part.key, 6)
    ranges = sorted({(round(x, 6), reach(part, m)) for m, xs in part.wrong.items() for x in xs})
    edges = sorted({x + side for x, r in (*ranges, (key, part.tolerance)) for side in (-r, r)})
    probes: dict[tuple[tuple[float, float], ...], float] = {}
    for probe in ((low + high) / 2 for low, high in pairwise(edges)):
        near = tuple((x, r) for x, r in ranges if abs(x - probe) < r)
        if near and abs(probe - key) > part.tolerance:
            probes[near] = probe
    for near in sorted(probes, key=len, reverse=True):
        low, high = max(x - r for x, r in near), min(x + r for x, r in near)
        probe = round(probes[near], 9) or 1e-9  # exactly 0 would be judged as a guess
        credit, feedback = builder.judge(part, f"{probe:.9f}")
        yield Response(numeral((low + high) / 2), credit, feedback, (high - low) / 2)


def _cuts(part: Threshold, builder: ResponseBuilder) -> Iterator[Response]:
    """Right cuts first, then from high to low: a shared end belongs to the cut above it."""
    for cut in sorted(part.cuts, key=lambda cut: (not cut.right, -cut.low)):
        half = (cut.high - cut.low) / 2
        credit, feedback = builder.judge(part, numeral(cut.middle))
        if cut.right:
            yield Response(numeral(cut.middle), credit, feedback, half - min(GRAIN, half / 2))
            yield Response(numeral(cut.low), credit, feedback)
            continue
        if cut is part.cuts[-1]:
            yield Response(numeral(cut.high), *builder.judge(part, numeral(cut.high)))
        yield Response(numeral(cut.middle), credit, feedback, half)


def _options(part: Choice, builder: ResponseBuilder) -> Iterator[Response]:
    # Keep the option letters, since worked solutions refer to them.
    for letter, option in zip(letters(part.options), part.options, strict=True):
        mistakes = () if option.right else option.mistakes
        mark = PartMark(part.id, "wrong", mistakes=mistakes, note=option.why)
        label = option.label.to(builder.lang)
        text = label if label == letter else f"{letter}) {label}"
        feedback, rich = builder.explain(part, mark), None
        if part.markdown:
            why = option.why.to(builder.lang) if option.why else ""
            rich = (
                builder.passage(text.removesuffix(label), label),
                builder.passage("", why, feedback.removeprefix(why)),
            )
        yield Response(text, float(option.right), feedback, rich=rich)


def _orders(part: Order, builder: ResponseBuilder) -> Iterator[Response]:
    """The right orders, the reversed one and each mistake's, as people commonly type them."""
    known, right = letters(part.options), right_orders(part)
    lures = (sorted(zip(ranks, known, strict=True)) for ranks in part.wrong.values())
    wrong = [right[0][::-1], *("".join(letter for _rank, letter in lure) for lure in lures)]
    for order in dict.fromkeys([*right, *wrong]):
        credit, feedback = builder.judge(part, ";".join(order))
        for gap in ("", " ", ",", ", ", ";", "; "):
            yield Response(gap.join(order), credit, feedback)
