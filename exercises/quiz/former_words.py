"""Tells our own rewording of a built-in question from an instructor's correction.

Ours changes no meaning, so it gives a class no erratum, no notice and no new mark.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import TypeVar

from exercises.text import Text

Words = TypeVar("Words", Text, Text | None)


@cache
def passages() -> dict[str, str]:
    """Each passage that the bank once had, oldest first, with what replaced it."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def updated(text: Text) -> Text:
    """The text with all of our rewordings made."""

    def update(words: str) -> str:
        for old, new in passages().items():
            words = words.replace(old, new)
        return words

    return Text(update(text.en), update(text.pt))


def caught_up(issued: Words, today: Text | None) -> Words:
    """The issued text, but today's in each language in which only our rewording separates them."""
    if issued is None or today is None or issued == today:
        return issued
    ours = updated(issued)
    return Text(
        today.en if ours.en == today.en else issued.en,
        today.pt if ours.pt == today.pt else issued.pt,
    )


def unless_ours(issued: Words, today: Words) -> Words:
    """Today's text, unless it differs from the issued one only by our rewording."""
    return issued if caught_up(issued, today) == today else today
