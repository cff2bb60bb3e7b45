"""Words and numbers in the two languages that students read."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self, get_args

__all__ = ["Text"]

Language = Literal["pt-BR", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@dataclass(frozen=True)
class Text:
    """The same plain words in English and in Brazilian Portuguese."""

    en: str
    pt: str

    @classmethod
    def same(cls, words: str) -> Self:
        """Words that need no translation, such as a name from an instructor's table."""
        return cls(words, words)

    def to(self, lang: Language) -> str:
        return self.en if lang == "en" else self.pt

    def format(self, **values: object) -> "Text":
        """Fill in `{name}` fields, writing each value as its language does."""

        def fill(lang: Language) -> str:
            return self.to(lang).format(**{k: write(v, lang) for k, v in values.items()})

        return Text(en=fill("en"), pt=fill("pt-BR"))


def joined(separator: str, texts: Iterable[Text]) -> Text:
    pieces = list(texts)
    return Text(separator.join(t.en for t in pieces), separator.join(t.pt for t in pieces))


def write(value: object, lang: Language) -> str:
    """A value as a student reads it: a `Text` in their language, a float to three decimals."""
    if isinstance(value, Text):
        return value.to(lang)
    if isinstance(value, float):
        return decimal(value).to(lang)
    return str(value)


def decimal(value: float, places: int = 3) -> Text:
    """A result, to a fixed number of places: 0.940 and 0,940."""
    return _digits(f"{value:z.{places}f}")


def plain(value: float) -> Text:
    """A given number, with no trailing zeros: 35, 35.5 and 35,5."""
    return _digits(f"{value:z.12g}")


def grouped(count: int) -> Text:
    """A count, with its thousands set apart: 5,000 and 5.000."""
    return Text(f"{count:,}", f"{count:,}".replace(",", "."))


def _digits(english: str) -> Text:
    return Text(english, english.replace(".", ","))


def fold(name: str) -> str:
    """A name without its letter case, spacing and accents, for comparing what people type."""
    if name.isascii():  # every cell of every drawn table comes here
        return "".join(name.split()).lower()
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(c for c in letters if not c.isspace() and not unicodedata.combining(c))
