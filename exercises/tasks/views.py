"""The names that a call may use, and the value that each has for a sample.

Values are packed (see `values`), so that arrays and DataFrames are built in the sandbox.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from exercises.methods import Node, right_method, shares
from exercises.tasks.samples import Cell, Columns, Sample, records, splits
from exercises.tasks.task import Label, Returns, Task
from exercises.tasks.values import TAG

TWO_CLASS_NAMES = ("p", "pos", "neg", "pai_pos", "pai_neg", "filhos")
"""The parameters of the chapter's own functions, which know two classes only."""
COUNT_NAMES = ("counts", "probabilities", "parent", "children", *TWO_CLASS_NAMES)
"""Inputs that are only counts or shares. A call that uses no others needs no table."""
TABLE_NAMES = ("rows", "X", "df", "rows_new", "X_new", "df_new")

_EXAMPLES = ("labels", "y", "series", "rows", "X", "df", "target", "attributes")
_COLUMN = ("attribute", "feature", "values")
_NODE = ("counts", "probabilities")
_CHILDREN = ("parent", "children", "groups")
_OFFERED: dict[Returns, tuple[str, ...]] = {
    "impurity": (*_NODE, *_EXAMPLES, "indices", "p", "pos", "neg"),
    "gain": (
        *(*_NODE, *_EXAMPLES, "indices", *_COLUMN, "threshold", *_CHILDREN),
        *("pai_pos", "pai_neg", "filhos"),
    ),
    "threshold": (*_EXAMPLES, "indices", *_COLUMN),
    "attribute": (*_EXAMPLES, "indices"),
    "split": (*_EXAMPLES, "indices"),
    "tree": (*_EXAMPLES, "indices", "max_depth"),
    "labels": (*_EXAMPLES, "indices", "rows_new", "X_new", "df_new", "max_depth"),
}


def offered(returns: Returns, *, regression: bool = False) -> tuple[str, ...]:
    lacking = (*_NODE, *TWO_CLASS_NAMES) if regression else ()
    return tuple(name for name in _OFFERED[returns] if name not in lacking)


def needs_table(task: Task) -> bool:
    """Whether the call needs individual examples, and not just their counts."""
    return any(name not in COUNT_NAMES for name in task.names)


def arguments(task: Task, sample: Sample) -> list[Any]:
    return [VIEWS[name](task, sample) for name in task.names]


def _children(task: Task, sample: Sample) -> list[list[float]]:
    return [list(child) for child in splits(task, sample)[0].children]


def _parent(task: Task, sample: Sample) -> Node:
    return right_method(task.criterion).parent(_children(task, sample))


def _labels(task: Task, labels: Iterable[float]) -> list[Label]:
    return [task.label(label) for label in labels]


def _array(data: Sequence[object]) -> dict[str, object]:
    return {TAG: "array", "data": data}


def _matrix(columns: Columns) -> dict[str, object]:
    return _array([list(row) for row in zip(*columns.values(), strict=True)])


def _frame(columns: dict[str, list[Cell]] | dict[str, list[Any]]) -> dict[str, object]:
    return {TAG: "frame", "columns": list(columns), "data": list(columns.values())}


VIEWS: dict[str, Callable[[Task, Sample], Any]] = {
    "counts": _parent,
    "probabilities": lambda task, s: shares(_parent(task, s)),
    "labels": lambda task, s: _labels(task, s.labels),
    "y": lambda task, s: _array(_labels(task, s.labels)),
    "series": lambda task, s: {TAG: "series", "data": _labels(task, s.labels), "name": s.target},
    "rows": lambda task, s: records(s.columns),
    "X": lambda task, s: _matrix(s.columns),
    "df": lambda task, s: _frame({**s.columns, s.target: _labels(task, s.labels)}),
    "target": lambda task, s: s.target,
    "attributes": lambda task, s: list(s.columns),
    "indices": lambda task, s: s.indices,
    "attribute": lambda task, s: s.attribute,
    "feature": lambda task, s: list(s.columns).index(s.attribute),
    "values": lambda task, s: s.columns[s.attribute],
    "threshold": lambda task, s: s.threshold,
    "parent": _parent,
    "children": _children,
    "groups": lambda task, s: [_labels(task, group) for group in s.node.groups()],
    "rows_new": lambda task, s: records(s.new),
    "X_new": lambda task, s: _matrix(s.new),
    "df_new": lambda task, s: _frame(s.new),
    "max_depth": lambda task, s: task.max_depth,
    "p": lambda task, s: shares(_parent(task, s))[0],
    "pos": lambda task, s: _parent(task, s)[0],
    "neg": lambda task, s: _parent(task, s)[1],
    "pai_pos": lambda task, s: _parent(task, s)[0],
    "pai_neg": lambda task, s: _parent(task, s)[1],
    "filhos": _children,
}


def from_arguments(task: Task, values: Sequence[Any]) -> Sample:
    """The sample behind the arguments of a default call.

    The catalogue's examples, and the cases that version 0.1 stored, are given as arguments.
    """
    given = dict(zip(task.names, values, strict=True))
    if "labels" not in given:
        node = given.get("counts") or ([given["p"], 1 - given["p"]] if "p" in given else values)
        return Sample(children=given.get("children") or given.get("filhos") or [node])
    labels, rows = given["labels"], given.get("rows", [{}])
    classes = max(1, *labels) + 1
    if column := given.get("values"):
        branches = sorted(set(column)) if task.is_score else []
        return Sample((), {"a": column}, labels, classes, attribute="a", branches=branches)
    return Sample((), {name: [row[name] for row in rows] for name in rows[0]}, labels, classes)
