"""From an item's settings to one student's frozen problem."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from numpy.random import default_rng

from exercises.kind import Kind, Model
from exercises.parts import Part
from exercises.prose import Erratum
from exercises.refusal import Refusal
from exercises.row_samples import RowSampler
from exercises.screening import fair, flaws
from exercises.text import Language, Text
from exercises.validation import validate

MAX_DRAWS = 5_000
MAX_SAMPLES = 1_500  # a dataset's rows take longer to screen
TRIALS = 9  # the problems drawn to find a typical one
SPREAD = 1.25  # the most work that a student of a set may get, over the least


@dataclass(frozen=True)
class Problem:
    """One variant: its data as JSON values, and its parts with their keys."""

    kind: str
    version: int
    data: dict[str, Any]
    parts: tuple[Part, ...]
    statement: Text | None = None
    """The instructor's Markdown, which comes before the kind's own statement."""
    errata: tuple[Erratum, ...] = ()

    def describe(self, item: str, lang: Language, *, key: bool) -> dict[str, Any]:
        """The problem as `show --json` and `sample --json` print it.

        Data that would give the answer away belongs in a field named `key`.
        """
        hidden = ("drawn_from",) if key else ("drawn_from", "key")
        data = {name: value for name, value in self.data.items() if name not in hidden}
        parts = [
            {"id": part.id, "type": part.type} | ({"key": part.answer.to(lang)} if key else {})
            for part in self.parts
        ]
        words = {
            "statement": self.statement and self.statement.to(lang),
            "errata": [
                {side: text and text.to(lang) for side, text in vars(erratum).items()}
                for erratum in self.errata
            ],
        }
        described = {"item": item, "kind": self.kind, "data": data, "parts": parts}
        return described | {name: value for name, value in words.items() if value}


@dataclass(frozen=True)
class _Standard:
    """A typical problem of an item, and what every student's problem has in common with it."""

    problem: Problem
    options: Model
    shape: Mapping[str, Any]
    least_work: int


@dataclass(frozen=True)
class Recipe:
    """A kind with checked options and, if the item pins one, the problem that everyone gets."""

    kind: Kind[Any, Any]
    options: Model
    pinned: Problem | None
    where: str
    sampler: RowSampler | None = None
    class_seed: int | None = None
    """Chooses one shape and amount of work for all draws. Without it, they vary."""

    def draw(self, seed: int) -> Problem:
        """The first variant from this seed that passes screening."""
        if self.pinned:
            return self.pinned
        standard = self._standard
        for data, parts in self._variants(seed, standard):
            return _freeze(self.kind, data, parts)
        if standard:  # no student is left without a problem once the item has been issued
            return standard.problem
        raise self._none_fair()

    def warnings(self) -> list[str]:
        """The flaws that screening finds in pinned data, or that few samples pass it."""
        if self.sampler:
            tables = (self.draw(seed).data["table"] for seed in range(TRIALS))
            if len({str(sorted(table["rows"])) for table in tables}) < TRIALS - 1:
                return [
                    f"{self.where}: few samples pass screening, so many students get the same "
                    "rows in another order. Change `sample`, or use a larger dataset."
                ]
        found = flaws(self.pinned.parts) if self.pinned else ()
        return [f"{self.where}: with the pinned data, {flaw}." for flaw in found]

    @cached_property
    def _standard(self) -> _Standard | None:
        """Of a few trial problems the one of median work, since many others are like it."""
        work = self.kind.work
        if self.class_seed is None or work is None:
            return None
        trials = list(islice(self._variants(self.class_seed, None), TRIALS))
        if not trials:
            raise self._none_fair()
        data, parts = sorted(trials, key=lambda trial: work(trial[0]))[len(trials) // 2]
        shape = self.kind.shape(data)
        fixed = {name: shape[name] for name in shape.keys() & self.kind.options.model_fields.keys()}
        # The band of work is centred on the problem's, and starts at a whole number.
        least = math.ceil(work(data) / math.sqrt(SPREAD))
        options = self.options.model_copy(update=fixed)
        return _Standard(_freeze(self.kind, data, parts), options, shape, least)

    def _variants(
        self, seed: int, standard: _Standard | None
    ) -> Iterator[tuple[Model, tuple[Part, ...]]]:
        """The draws that pass screening, with the quickest tests first."""
        kind, rng = self.kind, default_rng(seed)
        options = standard.options if standard else self.options
        for _ in range(MAX_SAMPLES if self.sampler else MAX_DRAWS):
            data = self.sampler.draw(rng) if self.sampler else kind.draw(rng, options)
            if data is None or (standard and not self._is_like(data, standard)):
                continue
            if kind.screen(data) and fair(*(parts := tuple(kind.solve(data)))):
                yield data, parts

    def _is_like(self, data: Model, standard: _Standard) -> bool:
        assert self.kind.work
        return (
            self.kind.shape(data) == standard.shape
            and standard.least_work <= self.kind.work(data) <= standard.least_work * SPREAD
        )

    def _none_fair(self) -> Refusal:
        if self.sampler:
            return Refusal(
                f"{self.where}: none of {MAX_SAMPLES} samples of {self.sampler.size} rows makes a "
                f"fair `{self.kind.name}` problem. Change `sample`, leave out columns with "
                "`ignore`, or remove `sample` to give everyone the whole table."
            )
        return Refusal(
            f"{self.where}: no fair `{self.kind.name}` problem turned up in {MAX_DRAWS} draws. "
            "Loosen its options, or pin its `data`."
        )


def recipe(
    kind: Kind[Any, Any],
    options: Mapping[str, Any],
    pinned: Mapping[str, Any] | None = None,
    where: str = "options",
    sample: int | None = None,
) -> Recipe:
    """Check an item's options and pinned data. `where` names the file and the item in errors.

    With `sample`, each problem has that many rows of the pinned table.
    """
    checked = validate(kind.options, options, where)
    if pinned is None:
        return Recipe(kind, checked, None, where)
    given = checked.model_dump(exclude_none=True)
    shared = {name: value for name, value in given.items() if name in kind.data.model_fields}
    if sample is None:
        return Recipe(kind, checked, solve(kind, {**shared, **pinned}, f"{where}, data"), where)
    sampler = RowSampler(kind.data, {**shared, **pinned}, sample)
    sampler.check(where)
    return Recipe(kind, checked, None, where, sampler)


def solve(kind: Kind[Any, Any], data: Mapping[str, Any], where: str = "data") -> Problem:
    """The problem for given data, with keys as today's version of the kind works them out."""
    checked = validate(kind.data, data, where)
    return _freeze(kind, checked, tuple(kind.solve(checked)))


def _freeze(kind: Kind[Any, Any], data: Model, parts: tuple[Part, ...]) -> Problem:
    return Problem(kind.name, kind.version, data.model_dump(mode="json", exclude_none=True), parts)
