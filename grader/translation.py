"""Short strings: English in the code, Portuguese in a gettext catalogue for each area."""

from functools import cache
from pathlib import Path
from typing import Protocol

from babel.messages.pofile import read_po

from exercises.text import Text

CATALOGUES = Path(__file__).parent / "locale" / "pt_BR"


class Translator(Protocol):
    """Gives an English message in both languages, with its `{name}` fields filled in."""

    def __call__(self, message: str, /, **values: object) -> Text: ...


def translator(domain: str) -> Translator:
    """The `_` function of one catalogue, which is read when first needed."""

    def translate(message: str, /, **values: object) -> Text:
        return Text(message, catalogue(domain).get(message, message)).format(**values)

    return translate


@cache
def catalogue(domain: str) -> dict[str, str]:
    """Maps each English message of a catalogue to its Portuguese translation."""
    with (CATALOGUES / f"{domain}.po").open(encoding="utf-8") as file:
        return {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
