"""Finds sheets whose numbers fit a classmate's variant and not their own.

Each variant is indexed by its runs of three numbers, so a sheet is compared only with the few
variants that share a run with it, and the work grows with the class and not with its pairs.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from exercises.parts import TOLERANCE, Number, Part
from grader.marking.marks import PartMark
from grader.render.report_data import Person, SuspectedCopy

RUN = 3
CHANCE = 1 / 50
"""The probability that a wrong number lies within the tolerance of a given classmate's."""
FALSE_SUSPICIONS = 0.01
"""How many false suspicions to accept, on average, in a whole class."""
MOST_CLASSMATES = 3
"""Numbers that fit more variants than this are not reported, as they single out nobody."""
COMMON_RUN = 50
"""A run shared by more variants than this is ignored, which bounds the work for a sheet."""

_REACH = TOLERANCE + 1e-9
_CELL = 5 * TOLERANCE

Marks = tuple[PartMark, ...]


class _Entry(NamedTuple):
    item: str
    part: str
    place: int
    value: float
    is_wrong: bool = False


@dataclass(frozen=True, slots=True)
class _Sheet:
    """One student's numbers, stored compactly because the whole class is in memory at once."""

    owner: Person
    slots: tuple[tuple[str, str, int, bool], ...]
    values: Sequence[float]

    def by_item(self) -> dict[str, list[_Entry]]:
        items = defaultdict(list)
        for (item, part, place, is_wrong), value in zip(self.slots, self.values, strict=True):
            items[item].append(_Entry(item, part, place, value, is_wrong))
        return items


def numbers_needed(students: int) -> int:
    """The fewest matching numbers that keep false suspicions rare among all pairs of students."""
    return max(RUN, math.ceil(math.log(FALSE_SUSPICIONS / max(students, 1) ** 2, CHANCE)))


class CopyFinder:
    """`add` each student's variant and answers, then ask `suspects` for the suspected copies."""

    def __init__(self) -> None:
        self._variants: list[_Sheet] = []
        self._unexplained: list[_Sheet] = []
        self._runs, self._run_variants = array("q"), array("q")

    def add(
        self, owner: Person, parts: Mapping[str, Sequence[Part]], sent: Mapping[str, list[Marks]]
    ) -> None:
        """Take a student's drawn problems, and the marks of each attempt at them, by item."""
        keys: list[_Entry] = []
        worked: list[_Entry] = []
        typed: list[_Entry] = []
        for item, own in parts.items():
            numbers = [p for p in own if isinstance(p, Number) and isinstance(p.key, float)]
            key = [_Entry(item, part.id, k, part.key) for k, part in enumerate(numbers)]
            attempts = [_read(key, marks) for marks in sent.get(item, ())]
            fitting = [entries for entries, fits in attempts if fits]
            foreign = [entries for entries, fits in attempts if not fits]
            keys += key
            worked += fitting[0] if fitting else key
            # What fits the student's own variant is no evidence, but may complete a run.
            own_work = [entry._replace(is_wrong=False) for entry in fitting[-1]] if fitting else []
            typed += foreign[-1] if foreign else own_work
        self._index(owner, keys)
        if any(entry.is_wrong for entry in worked):  # a wrong sheet can be copied too
            self._index(owner, worked)
        if sum(entry.is_wrong for entry in typed) >= RUN:
            self._unexplained.append(_pack(owner, typed))

    def suspects(self, needed: int) -> Iterator[SuspectedCopy]:
        """Report each sheet that has `needed` or more numbers that fit another variant."""
        order = np.argsort(self._runs)
        runs, run_variants = np.asarray(self._runs)[order], np.asarray(self._run_variants)[order]
        for sheet in self._unexplained:
            if sum(is_wrong for *_, is_wrong in sheet.slots) < needed:
                continue
            near = list(_near_runs(sheet))
            spans = zip(runs.searchsorted(near), runs.searchsorted(near, "right"), strict=True)
            found = {
                k for a, b in spans if 0 < b - a <= COMMON_RUN for k in run_variants[a:b].tolist()
            }
            if suspected := _suspected_copy(
                sheet, [self._variants[k] for k in sorted(found)], needed
            ):
                yield suspected

    def _index(self, owner: Person, entries: Sequence[_Entry]) -> None:
        cells = [entry.value // _CELL for entry in entries]
        for at in range(len(entries) - RUN + 1):
            self._runs.append(hash((entries[at].item, *cells[at : at + RUN])))
            self._run_variants.append(len(self._variants))
        self._variants.append(_pack(owner, entries))


def _read(key: Sequence[_Entry], marks: Marks) -> tuple[list[_Entry], bool]:
    """The numbers of an answer, and whether the key or a named mistake accounts for them all."""
    by_id, entries, fits = {mark.id: mark for mark in marks}, [], True
    for item, part, place, *_ in key:
        if (mark := by_id.get(part)) and mark.read:
            entries.append(
                _Entry(item, part, place, float(mark.read.en), mark.verdict != "correct")
            )
            fits = fits and (mark.verdict != "wrong" or bool(mark.mistakes))
    return entries, fits


def _pack(owner: Person, entries: Sequence[_Entry]) -> _Sheet:
    slots = tuple(_shared((e.item, e.part, e.place, e.is_wrong)) for e in entries)
    return _Sheet(owner, slots, array("d", [entry.value for entry in entries]))


@lru_cache(maxsize=4096)
def _shared(slot: tuple[str, str, int, bool]) -> tuple[str, str, int, bool]:
    """Intern a slot, so that equal slots share one tuple across the class."""
    return slot


def _near_runs(sheet: _Sheet) -> Iterator[int]:
    """The index key of every run within the tolerance of a run that holds a wrong number."""
    cells = [{(value - _REACH) // _CELL, (value + _REACH) // _CELL} for value in sheet.values]
    for at in range(len(cells) - RUN + 1):
        if any(is_wrong for *_, is_wrong in sheet.slots[at : at + RUN]):
            yield from (hash((sheet.slots[at][0], *run)) for run in product(*cells[at : at + RUN]))


def _suspected_copy(sheet: _Sheet, variants: Sequence[_Sheet], needed: int) -> SuspectedCopy | None:
    typed = {item: own for item, own in sheet.by_item().items() if any(e.is_wrong for e in own)}
    fits: defaultdict[int, dict[Person, list[str]]] = defaultdict(dict)
    for variant in variants:
        if variant.owner != sheet.owner:
            theirs = variant.by_item()
            items = [
                item for item, own in typed.items() if all(_fits(e, theirs[item]) for e in own)
            ]
            # The same value typed in several places is one coincidence, not several.
            numbers = {e.value for item in items for e in typed[item] if e.is_wrong}
            fits[len(numbers)][variant.owner] = items
    most = max(fits, default=0)
    if most < needed or len(best := fits[most]) > MOST_CLASSMATES:
        return None
    matched = tuple(next(iter(best.values())))
    return SuspectedCopy(sheet.owner.student, sheet.owner.name, tuple(best), matched, most)


def _fits(entry: _Entry, theirs: Sequence[_Entry]) -> bool:
    """Whether a classmate has this number in the part with the same id or the same position."""
    same = [e for e in theirs if e.part == entry.part]
    placed = [e for e in theirs if e.place == entry.place]
    return any(abs(e.value - entry.value) <= _REACH for e in same + placed)
