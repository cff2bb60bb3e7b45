"""The passages in which an erratum's words differ, each with a few words around it."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from exercises.prose import FORMULA, Erratum
from exercises.text import Language, Text

CONTEXT = 3  # words
_IMAGE = re.compile(r"!\[([^\]]*)\]\(([^)]*)\)")
_WORD = re.compile(rf"(?:{FORMULA.pattern}|\*\*[^*]+\*\*|`[^`]+`|\S)+", re.DOTALL)


def changes(errata: Iterable[Erratum], lang: Language) -> Iterator[tuple[str, str]]:
    """Each corrected passage as Markdown, before and after. Either may be empty."""
    for erratum in errata:
        old, new = _words(erratum.before, lang), _words(erratum.after, lang)
        if old != new:
            for edits in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
                first, last = edits[0], edits[-1]
                yield _excerpt(old, first[1], last[2]), _excerpt(new, first[3], last[4])


def _words(text: Text | None, lang: Language) -> list[str]:
    source = _IMAGE.sub(r"[\1: \2]", text.to(lang)) if text else ""
    return [word[0] for word in _WORD.finditer(source)]


def _excerpt(words: list[str], start: int, end: int) -> str:
    before, after = ["…"] if start else [], ["…"] if end < len(words) else []
    return " ".join([*before, *words[start:end], *after])
