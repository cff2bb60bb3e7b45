"""What every layer must know of an instructor's Markdown: where its formulas are, and errata."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from exercises.text import LANGUAGES, Text

FORMULA = re.compile(
    r"\\\((?P<inline>.+?)\\\)"
    r"|\\\[(?P<display>.+?)\\\]"
    r"|(?<![\w$\\])\$\$(?P<display_dollars>[^$]+)\$\$"
    # Money is no formula, as in R$ 10, US$5, 10$, ($), "$5 and $6" and "$5-$6". So a formula's
    # dollars hug it, no letter or digit comes before the first, and no digit after the last.
    r"|(?<![\w$\\])\$(?![ \xa0\n),.;:])"
    r"(?P<inline_dollars>(?:\\.|[^$\\])+)(?<!\s)(?<!\bR)\$(?!\d)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Erratum:
    """Words that were corrected after they were issued. None stands for no words at all."""

    before: Text | None
    after: Text | None


def errata(pairs: Iterable[tuple[Text | None, Text | None]]) -> tuple[Erratum, ...]:
    """An erratum for each pair of issued and current words that differ in more than spacing."""

    def words(text: Text | None) -> list[list[str]] | None:
        return [text.to(lang).split() for lang in LANGUAGES] if text else None

    return tuple(Erratum(old, new) for old, new in pairs if words(old) != words(new))
