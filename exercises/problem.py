"""From an item's settings to one student's frozen problem."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.random import default_rng

from exercises.kind import Kind, Model
from exercises.parts import Part
from exercises.refusal import Refusal
from exercises.screening import fair, flaws
from exercises.text import Language
from exercises.validation import validate

MAX_DRAWS = 5_000


@dataclass(frozen=True)
class Problem:
    """One variant: its data as JSON values, and its parts with their keys."""

    kind: str
    version: int
    data: dict[str, Any]
    parts: tuple[Part, ...]

    def describe(self, item: str, lang: Language, *, key: bool) -> dict[str, Any]:
        """The problem as `show --json` and `sample --json` print it.

        Data that would give the answer away belongs in a field named `key`.
        """
        data = {name: value for name, value in self.data.items() if key or name != "key"}
        parts = [
            {"id": part.id, "type": part.type} | ({"key": part.answer.to(lang)} if key else {})
            for part in self.parts
        ]
        return {"item": item, "kind": self.kind, "data": data, "parts": parts}


@dataclass(frozen=True)
class Recipe:
    """A kind with checked options and, if the item pins one, the problem that everyone gets."""

    kind: Kind[Any, Any]
    options: Model
    pinned: Problem | None
    where: str

    def draw(self, seed: int) -> Problem:
        """The first variant from this seed that passes screening."""
        if self.pinned:
            return self.pinned
        rng = default_rng(seed)
        for _ in range(MAX_DRAWS):
            data = self.kind.draw(rng, self.options)
            if data is not None and fair(*(parts := tuple(self.kind.solve(data)))):
                return _freeze(self.kind, data, parts)
        raise Refusal(
            f"{self.where}: no fair `{self.kind.name}` problem turned up in {MAX_DRAWS} draws. "
            "Loosen its options, or pin its `data`."
        )

    def warnings(self) -> list[str]:
        """The flaws that screening finds in pinned data. Such data is used all the same."""
        found = flaws(self.pinned.parts) if self.pinned else ()
        return [f"{self.where}: with the pinned data, {flaw}." for flaw in found]


def recipe(
    kind: Kind[Any, Any],
    options: Mapping[str, Any],
    pinned: Mapping[str, Any] | None = None,
    where: str = "options",
) -> Recipe:
    """Check an item's options and pinned data. `where` names the file and the item in errors."""
    checked = validate(kind.options, options, where)
    if pinned is None:
        return Recipe(kind, checked, None, where)
    given = checked.model_dump(exclude_none=True)
    shared = {name: value for name, value in given.items() if name in kind.data.model_fields}
    return Recipe(kind, checked, solve(kind, {**shared, **pinned}, f"{where}, data"), where)


def solve(kind: Kind[Any, Any], data: Mapping[str, Any], where: str = "data") -> Problem:
    """The problem for given data, with keys as today's version of the kind works them out."""
    checked = validate(kind.data, data, where)
    return _freeze(kind, checked, tuple(kind.solve(checked)))


def _freeze(kind: Kind[Any, Any], data: Model, parts: tuple[Part, ...]) -> Problem:
    return Problem(kind.name, kind.version, data.model_dump(mode="json", exclude_none=True), parts)
