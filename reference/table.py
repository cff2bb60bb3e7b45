"""A table of examples: a row for each example, a column for each attribute, the target last."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import NDArray

Cell = str | float
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Column:
    """One column's cells, and the arrays that stand for them. Each array is made once."""

    name: str
    cells: tuple[Cell, ...]

    @cached_property
    def numeric(self) -> bool:
        """Whether every cell is a number. Other columns, even boolean ones, are categorical."""
        kinds = set(map(type, self.cells))
        return bool not in kinds and all(issubclass(kind, Real) for kind in kinds)

    @cached_property
    def numbers(self) -> Floats:
        """The cells of a numeric column."""
        return np.array(self.cells, dtype=np.float64)

    @cached_property
    def values(self) -> tuple[Cell, ...]:
        """The distinct cells, sorted, so that the order of the rows changes no tree."""
        return tuple(sorted(set(self.cells), key=lambda cell: (isinstance(cell, str), cell)))

    @cached_property
    def codes(self) -> Ints:
        """Each cell's position in `values`."""
        position = {value: code for code, value in enumerate(self.values)}
        return np.array([position[cell] for cell in self.cells], dtype=np.intp)


@dataclass(frozen=True)
class Table:
    """Named columns and their rows. Lists, as read from JSON, are converted to tuples."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))
        self._check_shape()
        for column in self._encoded.values():
            _check_cells(column)

    @cached_property
    def attributes(self) -> tuple[Column, ...]:
        return tuple(self._encoded.values())[:-1]

    @property
    def target(self) -> Column:
        """The last column. Its `values` are the classes, in the order that counts follow."""
        return self._encoded[self.columns[-1]]

    def attribute(self, name: str) -> Column:
        if name not in self.columns[:-1]:
            raise ValueError(f"{name!r} is not an attribute: use {', '.join(self.columns[:-1])}.")
        return self._encoded[name]

    def examples(self) -> list[dict[str, Cell]]:
        """Each row as `predict` takes it: its attributes by name, without the target."""
        return [dict(zip(self.columns[:-1], row[:-1], strict=True)) for row in self.rows]

    @cached_property
    def _encoded(self) -> dict[str, Column]:
        cells = zip(*self.rows, strict=True)
        return {name: Column(name, own) for name, own in zip(self.columns, cells, strict=True)}

    def _check_shape(self) -> None:
        if len(self.columns) < 2 or not self.rows:
            raise ValueError("A table needs an attribute, a target and at least one row.")
        for name in self.columns:
            if self.columns.count(name) > 1:
                raise ValueError(f"Two columns are named {name!r}: rename one.")
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                raise ValueError(
                    f"Row {number} has {len(row)} cells, but there are {len(self.columns)} columns."
                )


def _check_cells(column: Column) -> None:
    if column.numeric and np.isfinite(column.numbers).all():
        return
    for number, cell in enumerate(column.cells, 1):
        if not (isinstance(cell, str) or (isinstance(cell, Real) and np.isfinite(float(cell)))):
            raise ValueError(
                f"Row {number}, column {column.name!r}: "
                f"a cell must be text or a finite number, not {cell!r}."
            )
