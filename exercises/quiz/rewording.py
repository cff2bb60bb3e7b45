"""Finds what an issued closed form's choices have become in a bank that was edited since."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product

from exercises.quiz.former_words import updated
from exercises.quiz.question import ClosedForm, Statement
from exercises.text import LANGUAGES, Text

ALIKE = 0.7
"""How much of two texts must be the same for one to count as a correction of the other."""

Entry = tuple[str, Text]
"""A choice as the bank had it: the name of its list, and its words with their `{fields}`."""


def entries(form: ClosedForm) -> tuple[Entry, ...]:
    """A form's entries, in the order of its `statements`."""
    lists = {"right": form.right, "wrong": form.wrong, "order": form.order}
    return tuple((name, each.text) for name, pool in lists.items() for each in pool)


def successors(before: Sequence[Entry], form: ClosedForm) -> dict[int, Statement]:
    """By its place in `before`, today's statement for each entry that was not removed.

    That is the one with the same words, else the one most like it, else the one in its place.
    Words come first, so that moving a choice to mend a key never changes what a letter meant.
    """
    before, today = ([(name, updated(text)) for name, text in x] for x in (before, entries(form)))
    places = {text: place for place, (_list, text) in enumerate(today)}
    found = {old: places[text] for old, (_list, text) in enumerate(before) if text in places}

    def unmatched(list_name: str | None = None) -> tuple[list[int], list[int]]:
        def rest(pool: Sequence[Entry], taken: set[int]) -> list[int]:
            return [k for k, e in enumerate(pool) if k not in taken and list_name in (None, e[0])]

        return rest(before, set(found)), rest(today, set(found.values()))

    # A choice that changes both its words and its list must be nearly the same to be followed.
    scored = [
        (_likeness(before[old][1], today[new][1]), before[old][0] == today[new][0], old, new)
        for old, new in product(*unmatched())
    ]
    for likeness, same_list, old, new in sorted(scored, key=lambda row: (-row[0], not row[1])):
        is_free = old not in found and new not in found.values()
        if is_free and likeness >= (ALIKE if same_list else 0.9):
            found[old] = new
    for name in ("right", "wrong", "order"):
        gone, added = unmatched(name)
        if len(gone) == len(added):
            found |= zip(gone, added, strict=True)
    return {old: form.statements[new] for old, new in found.items()}


def _likeness(one: Text, other: Text) -> float:
    return max(
        SequenceMatcher(None, one.to(lang), other.to(lang), autojunk=False).ratio()
        for lang in LANGUAGES
    )
