"""Draws samples from an instructor's own table, for an item that has a `dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from exercises.tasks.generators import Request
from exercises.tasks.samples import Cell, Columns, Sample
from exercises.tasks.task import Features, Label, Returns, Task

MAX_ATTRIBUTES = 6
"""A choice or a tree on more columns than this would be too slow on pandas."""


def classes_of(rows: Sequence[Sequence[Cell]]) -> tuple[Label, ...]:
    """The distinct values of a table's last column, sorted."""
    return tuple(sorted({_whole(row[-1]) for row in rows}))


def usual_features(returns: Returns, rows: Sequence[Sequence[Cell]]) -> Features:
    """The default `features`: numeric if the task can cut, and the cells are non-binary numbers."""
    cells = {cell for row in rows for cell in row[:-1]}
    numbers = len(cells) > 2 and not any(isinstance(cell, str) for cell in cells)
    return "numeric" if numbers and returns in ("attribute", "labels") else "categorical"


def whole_table(task: Task, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Sample:
    """The table as a sample. Raises `ValueError` if it lacks the kind of column that is needed."""
    *attributes, targets = ([_whole(cell) for cell in cells] for cells in zip(*rows, strict=True))
    columns: Columns = dict(zip(header, attributes, strict=False))
    if task.is_regression and isinstance(targets[0], str):
        raise ValueError(f"the dataset's target `{header[-1]}` must hold numbers. Name another")
    usable = [name for name, cells in columns.items() if _fits(task.features, cells)]
    if not usable and task.returns != "impurity":
        kind = {"numeric": "numbers", "binary": "0 and 1"}.get(task.features, "a few categories")
        raise ValueError(f"the dataset has no attribute of {kind}. Set other `features`")
    if not task.is_score:
        columns = {name: columns[name] for name in usable}
    if task.uses("X", "X_new"):
        columns = {name: _coded(cells) for name, cells in columns.items()}
    labels = [float(y) if task.is_regression else task.labels.index(y) for y in targets]
    return Sample((), columns, labels, len(task.labels), header[-1])


def draw(table: Sample, task: Task, rng: Random, request: Request) -> Sample | None:
    """Some of the table's rows: all of one class for the `pure` edge, and otherwise mixed."""
    rows = list(range(len(table.labels)))
    if request.edge == "pure":
        label = rng.choice(table.labels)
        rows = [row for row in rows if table.labels[row] == label]
    size = request.size if request.size < len(rows) else rng.randint(len(rows) // 2, len(rows))
    sample = table.only(sorted(rng.sample(rows, max(size, 1))))
    if (len(set(sample.labels)) == 1) != (request.edge == "pure"):
        return None
    if task.returns not in ("gain", "threshold"):
        if task.is_score or len(sample.columns) <= MAX_ATTRIBUTES:
            return sample
        kept = rng.sample(list(sample.columns), MAX_ATTRIBUTES)
        return replace(sample, columns={k: v for k, v in sample.columns.items() if k in kept})
    name = rng.choice([k for k, cells in table.columns.items() if _fits(task.features, cells)])
    values = sorted(set(sample.columns[name]))
    if len(values) < 2:
        return None
    if task.returns == "threshold" or task.features != "numeric":
        return replace(sample, attribute=name, branches=values if task.is_score else [])
    gap = rng.randrange(len(values) - 1)
    return replace(
        sample, attribute=name, threshold=(float(values[gap]) + float(values[gap + 1])) / 2
    )


def _whole(cell: Cell) -> Cell:
    """A spreadsheet's 1.0 as the 1 that pandas would read."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _fits(features: Features, cells: Sequence[Cell]) -> bool:
    values = set(cells)
    if features == "binary":
        return values == {0, 1}
    if features == "numeric":
        return len(values) > 1 and not isinstance(cells[0], str)
    return len(values) > 1 and (isinstance(cells[0], str) or len(values) <= 5)


def _coded(cells: list[Cell]) -> list[Cell]:
    """Categories as the numbers 0, 1, 2 and so on, in alphabetical order."""
    if not isinstance(cells[0], str):
        return cells
    codes = {value: code for code, value in enumerate(sorted(set(cells)))}
    return [codes[cell] for cell in cells]
