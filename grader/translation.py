"""Short strings: English in the code, Portuguese in a gettext catalogue for each area."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Protocol

from babel.messages.pofile import read_po

from exercises.refusal import Refusal
from exercises.text import Text, write

CATALOGUES = Path(__file__).parent / "locale" / "pt_BR"


class Translator(Protocol):
    """Gives an English message in both languages, with its `{name}` fields filled in."""

    def __call__(self, message: str, /, **values: object) -> Text: ...


def translator(domain: str) -> Translator:
    """The `_` function of one catalogue, which is read when first needed."""

    def translate(message: str, /, **values: object) -> Text:
        return Text(message, catalogue(domain).get(message, message)).format(**values)

    return translate


class StaffMessage(str):
    """English words for the staff, which the site can also give in Portuguese.

    Commands, JSON and exported files take it as the plain string that it is, so they stay English
    in any course. Joining it to another string loses the Portuguese: use a field, or `join`.
    """

    parts: tuple[str, str, Mapping[str, object]]
    """The catalogue, the message in it, and the values of its fields."""


class StaffTranslator(Protocol):
    def __call__(self, message: str, /, **values: object) -> str: ...


def staff_translator(domain: str) -> StaffTranslator:
    """A `_` function that gives a `StaffMessage`. Only `in_both` reads the catalogue."""

    def translate(message: str, /, **values: object) -> str:
        english = StaffMessage(message.format(**{k: write(v, "en") for k, v in values.items()}))
        english.parts = domain, message, values
        return english

    return translate


def join(separator: str, messages: Iterable[str]) -> str:
    """`separator.join` for messages to the staff, which keeps their Portuguese."""
    pieces = list(messages)
    english = StaffMessage(separator.join(pieces))
    fields = {f"n{place}": piece for place, piece in enumerate(pieces)}
    english.parts = "staff", separator.join(f"{{{name}}}" for name in fields), fields
    return english


def one_of(names: Iterable[str]) -> str:
    """Names with “or” between them, as a message to the staff."""
    first, *others = names
    _ = staff_translator("staff")
    return _("{first} or {others}", first=first, others=one_of(others)) if others else first


def in_both(message: Refusal | Text | str) -> Text:
    """A message in both languages. One with no translation is the same in each."""
    if isinstance(message, Refusal):
        return in_both(message.text)
    if isinstance(message, Text):
        return Text(message.en, in_both(message.pt).pt)
    if not isinstance(message, StaffMessage):
        return Text.same(message)
    domain, english, values = message.parts
    texts = {k: in_both(v) if isinstance(v, Refusal | str) else v for k, v in values.items()}
    return Text(str(message), translator(domain)(english, **texts).pt)


@cache
def catalogue(domain: str) -> dict[str, str]:
    """Maps each English message of a catalogue to its Portuguese translation."""
    with (CATALOGUES / f"{domain}.po").open(encoding="utf-8") as file:
        return {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
