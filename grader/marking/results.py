"""Marks as they are shown to a student: in the terminal, on a page and in JSON."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from exercises.mistakes import Mistake
from exercises.parts import Choice, Code, Number, Order, Part, Threshold
from exercises.text import Language, Text
from grader.marking.marks import UNSETTLED, PartMark, Verdict
from grader.translation import translator

_ = translator("marking")

SIGNS: dict[Verdict, str] = {
    "correct": "✓",
    "follow-through": "✓",
    "partial": "≈",
    "wrong": "✗",
    "blank": "–",
    "unreadable": "?",
    "pending": "…",
    "error": "!",
}


@dataclass(frozen=True)
class ItemResult:
    """The marks of one item, part by part, and the points that they came to."""

    id: str
    points: float
    max_points: float
    parts: tuple[Part, ...]
    marks: tuple[PartMark, ...]
    notes: tuple[Text, ...] = ()
    """What else bears on the points: lateness, an instructor's comment, an override."""
    late: bool = False
    """Whether lateness cost some of the points."""
    provisional: bool = False


@dataclass(frozen=True)
class Result:
    """One student's marks on a set. Keys are shown only once it is `released`."""

    student: str | None
    set: str | None
    items: tuple[ItemResult, ...]
    released: bool = False
    withheld: bool = False
    """Whether the student may not see marks yet. It then holds no marks or points."""

    @property
    def points(self) -> float:
        """The total, rounded to remove floating-point error."""
        return round(sum(item.points for item in self.items), 6)

    @property
    def max_points(self) -> float:
        return round(sum(item.max_points for item in self.items), 6)

    @property
    def provisional(self) -> bool:
        """Whether some part awaits manual review, is unreadable, or failed to be marked."""
        return any(mark.verdict in UNSETTLED for item in self.items for mark in item.marks)


@cache
def verdict_name(verdict: Verdict) -> Text:
    return {
        "correct": _("Correct"),
        "follow-through": _("Follows through"),
        "partial": _("Partly right"),
        "wrong": _("Wrong"),
        "blank": _("Blank"),
        "unreadable": _("Unreadable"),
        "pending": _("Awaiting review"),
        "error": _("Not marked"),
    }[verdict]


def known_mistakes(parts: Iterable[Part], usual: Mapping[str, Mistake]) -> Mapping[str, Mistake]:
    """The usual mistakes plus those of an instructor's own tasks, which win on a shared name."""
    own = {each.name: each for part in parts if isinstance(part, Code) for each in part.mistakes}
    return {**usual, **own} if own else usual


class Explained:
    """Where each mistake was first explained in one piece of feedback, so that it is said once."""

    def __init__(self) -> None:
        self._first: dict[Mistake, tuple[str, Text]] = {}

    def sentence(self, mistake: Mistake, item: str, part: Part) -> Text:
        """A mistake's explanation or, if that has been given, where to find it."""
        if mistake not in self._first:
            self._first[mistake] = item, part.label
            text, section = mistake.explanation, mistake.section
            return _("{text} (§{section})", text=text, section=section) if section else text
        first_item, label = self._first[mistake]
        if first_item == item:
            return _("The same mistake as in “{part}”.", part=label)
        return _("The same mistake as in {item}, “{part}”.", item=first_item, part=label)


def remarks(
    part: Part,
    mark: PartMark,
    mistakes: Mapping[str, Mistake],
    *,
    released: bool,
    explained: Explained | None = None,
    item: str = "",
) -> Iterator[Text]:
    """The sentences that explain a mark. Marks that are read together share one `explained`."""
    if mark.note:
        yield mark.note
    known, explained = known_mistakes([part], mistakes), explained or Explained()
    named = (known[name] for name in mark.mistakes if name in known)
    sentences = dict.fromkeys(explained.sentence(mistake, item, part) for mistake in named)
    if len(sentences) > 1 and isinstance(part, Number | Choice | Order | Threshold):
        yield _("More than one mistake leads to this answer; see which was yours.")
    yield from sentences
    if released and mark.reveal:
        yield mark.reveal


def message(
    part: Part,
    mark: PartMark,
    mistakes: Mapping[str, Mistake],
    lang: Language,
    *,
    released: bool,
    explained: Explained | None = None,
    item: str = "",
) -> str:
    """All the feedback on a mark as plain text: one paragraph, or separate lines for code."""
    sentences = list(
        remarks(part, mark, mistakes, released=released, explained=explained, item=item)
    )
    if isinstance(part, Number | Choice | Order | Threshold):
        if mark.read:
            sentences.insert(0, _("Read as {value}.", value=mark.read))
        if released and mark.verdict != "correct":
            sentences.append(_("Key: {key}.", key=part.answer))
    between = "\n" if isinstance(part, Code) else " "
    return between.join(s.to(lang) for s in sentences) or f"{verdict_name(mark.verdict).to(lang)}."


def result_json(result: Result, mistakes: Mapping[str, Mistake], lang: Language) -> dict[str, Any]:
    """A result as `--json` and the API give it."""
    explained = Explained()

    def part_json(item: str, part: Part, mark: PartMark) -> dict[str, Any]:
        extras = {"counterexample": mark.counterexample, "failure": mark.failure}
        return {
            "id": mark.id,
            "verdict": mark.verdict,
            "mistakes": list(mark.mistakes),
            "message": message(
                part, mark, mistakes, lang, released=result.released, explained=explained, item=item
            ),
        } | {name: value for name, value in extras.items() if value is not None}

    def item_json(item: ItemResult) -> dict[str, Any]:
        return {
            "id": item.id,
            "points": None if result.withheld else round(item.points, 6),
            "max_points": item.max_points,
            "parts": list(map(partial(part_json, item.id), item.parts, item.marks)),
        } | ({"notes": [note.to(lang) for note in item.notes]} if item.notes else {})

    return {
        "student": result.student,
        "set": result.set,
        "points": None if result.withheld else result.points,
        "max_points": result.max_points,
        "items": [item_json(item) for item in result.items],
    }


def part_labels(result: Result, lang: Language) -> dict[str, dict[str, str]]:
    """Each part's label, by item id and part id, to display beside `result_json`."""
    return {item.id: {part.id: part.label.to(lang) for part in item.parts} for item in result.items}
