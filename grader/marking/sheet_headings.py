"""Reads the line that starts an item on an answer sheet, as students spell it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from exercises.text import fold

_WORDS = "q|question|questao|pergunta|item|ex|exercise|exercicio|problem|problema"
_NUMBERED = re.compile(rf"({_WORDS})?(?:[-_.#]|no\.?)?0*(\d{{1,4}})")
_BRACKETED = re.compile(r"[\s*_>#\\-]*+\[+([^\[\]]+)\]+(.*)")
_WIDE_BRACKETS = str.maketrans("\uff3b\uff3d", "[]")
_DECORATION = " \t*_#>[](){}:.-\N{EN DASH}\N{EM DASH}\\"


class Heading(NamedTuple):
    item: str | None
    """None if the set has no such item."""
    rest: str = ""
    """What else the line says."""
    plain: bool = False
    """Whether it could as well be a line of prose, as `[1] Quinlan, 1986` or `[sic]` could."""


class Headings:
    """The headings of one set's items: `[q2]`, `[q2]:`, `[Question 2]`, `Questão 2` and so on."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = {fold(id): id for id in ids}
        self._numbered: dict[str, list[str]] = {}
        for key, id in self._ids.items():
            if found := _NUMBERED.fullmatch(key):
                self._numbered.setdefault(found[2], []).append(id)

    def read(self, line: str) -> Heading | None:
        if found := _BRACKETED.fullmatch(line.translate(_WIDE_BRACKETS)):
            name, rest = found[1], found[2].lstrip(_DECORATION.replace("#", "="))
            item, title = self.item(name), rest.partition("#")[0].strip(_DECORATION)
            if not title or (item and self.item(title) == item and not title.isdigit()):
                rest = ""
            if line.startswith("#") and (rest or not item):
                return None  # an ordinary comment
            if item:
                return Heading(item, rest.strip(), plain=bool(rest) and name.strip().isdigit())
            if _has_word_and_number(name):
                return Heading(None)
            return None if rest else Heading(None, plain=True)
        # With no brackets, `B` and `2` are answers even if they are also the ids of items.
        name = line.strip(_DECORATION)
        if (item := self.item(name)) and re.fullmatch(r"[^\W\d].*\d", name):
            return Heading(item)
        return None

    def item(self, name: str) -> str | None:
        """The item with this id or, failing that, the only one whose id has this number."""
        key = fold(name)
        if found := self._ids.get(key) or self._ids.get(key := key.strip(_DECORATION)):
            return found
        numbered = _NUMBERED.fullmatch(key)
        same = self._numbered.get(numbered[2], []) if numbered else []
        return same[0] if len(same) == 1 else None


def _has_word_and_number(name: str) -> bool:
    found = _NUMBERED.fullmatch(fold(name))
    return bool(found and found[1])
