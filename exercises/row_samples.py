"""Gives each student some rows of an instructor's table, for an item with `sample`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator
from pydantic import ValidationError

from exercises.kind import Model
from exercises.refusal import Refusal
from exercises.validation import validate

MOST_ROWS = 10_000
"""The whole table is stored with its item, and read whenever the set is."""


@dataclass(frozen=True)
class RowSampler:
    """A kind's data, of which `table` holds all the rows that a sample may take."""

    model: type[Model]
    data: Mapping[str, Any]
    size: int

    def check(self, where: str) -> None:
        """Refuse a table that is too small or too large, and data that no choice of rows mends."""
        rows = self.data["table"]["rows"]
        if self.size >= len(rows):
            raise Refusal(
                f"{where}: `sample` is {self.size}, and the dataset has {len(rows)} rows. "
                "Lower `sample`, or remove it to give everyone the whole table."
            )
        if len(rows) > MOST_ROWS:
            raise Refusal(
                f"{where}: `sample` takes a dataset of up to {MOST_ROWS:,} rows, "
                f"not {len(rows):,}. Delete some."
            )
        validate(self.model, self._with(rows[:2]), f"{where}, data")

    def draw(self, rng: Generator) -> Model | None:
        """Random rows in random order, or `None` if they are of one class or the kind refuses."""
        rows = self.data["table"]["rows"]
        chosen = [rows[k] for k in rng.choice(len(rows), self.size, replace=False)]
        if len({row[-1] for row in chosen}) < 2:
            return None
        try:
            return self.model.model_validate(self._with(chosen))
        except ValidationError:
            return None

    def _with(self, rows: list[Any]) -> dict[str, Any]:
        return {**self.data, "table": {**self.data["table"], "rows": rows}}
