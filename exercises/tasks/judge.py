"""Reads a call's result as an answer, and judges it against a key that holds every right answer.

A notebook's self-check carries a copy of this module, after a copy of `values`. So it judges as
the grader does, needs only the standard library, and must hold nothing of how to solve a task.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exercises.tasks.values import TAG

Answer = Any
"""A number, an attribute, an attribute with a cut, a tree or a list of labels, as `read` gives."""


class Key(NamedTuple):
    """What is right for one case. The form of `right` depends on what the task `returns`.

    impurity, gain              the number
    threshold, attribute, split each best split as `[attribute, low, high]`, for `low <= cut < high`
    tree                        the nodes of all the right trees, as `trees.grow` gives them
    labels                      the label of each new example
    value                       the model's result, made plain
    """

    returns: str
    right: Any
    columns: Sequence[str]
    tolerance: float


def read(key: Key, result: Any) -> Answer | None:
    """The answer in a plain result, or None if it is not the kind of thing that is asked for."""
    if type(result) is float and key.returns in ("impurity", "gain", "threshold"):
        return result if math.isfinite(result) else None  # nearly every answer, so it comes first
    if key.returns == "value":
        return [result]  # in a list, since None too may be right
    if key.returns == "labels":
        labels = [word(_single(label)) for label in _listed(result)]
        return labels if len(labels) == len(key.right) and None not in labels else None
    result = _single(result)
    if key.returns == "tree":
        return _tree(result, key.columns)
    if key.returns == "attribute":
        return _attribute(result, key.columns)
    if key.returns != "split":
        return _number(result)
    if len(pair := _listed(result)) != 2:
        return None
    split = [_attribute(_single(pair[0]), key.columns), _number(_single(pair[1]))]
    return None if None in split else split


def is_right(key: Key, answer: Answer | None) -> bool:
    """Whether the answer is one of those that the key accepts."""
    if answer is None:
        return False
    if key.returns in ("impurity", "gain"):
        return bool(abs(answer - key.right) <= key.tolerance)
    if key.returns == "labels":
        return bool(answer == key.right)
    if key.returns == "tree":
        return not any(tree_faults(key.right, answer))
    if key.returns == "value":
        return _same(key.right, answer[0], key.tolerance)
    attribute, cut = answer if key.returns == "split" else (answer, answer)
    return any(
        (key.returns == "threshold" or attribute == name)
        and (key.returns == "attribute" or low <= cut < high)
        for name, low, high in key.right
    )


def tree_faults(nodes: Sequence[dict[str, Any]], tree: Answer, at: int = -1) -> Iterator[str]:
    """The mistakes that a tree's nodes show. Nothing below a wrong split is looked at."""
    node = nodes[at]
    if not isinstance(tree, dict):
        if not node["leaves"]:
            yield "stopped-early"
        if tree not in (node["leaves"] or node["majority"]):
            yield "minority-leaf"
        return
    [(attribute, branches)] = tree.items()
    children = next((split[-1] for split in node["splits"] if split[0] == attribute), None)
    if children is None:
        yield node["split_fault"]
        return
    for value, child in children:
        if value in branches:
            yield from tree_faults(nodes, branches[value], child)
        else:
            yield "missing-branch"


def word(label: Any) -> float | str | None:
    """A label or a category in one spelling, since an array may turn 1 into 1.0, "1" or True."""
    if not isinstance(label, str):
        return float(label) if isinstance(label, bool) else _number(label)
    try:
        number = float({"True": "1", "False": "0"}.get(label, label))
    except ValueError:
        return label
    return number if math.isfinite(number) else label


def _listed(result: Any) -> list[Any]:
    values = _values(result)
    return values if isinstance(values, list) else [values]


def _values(result: Any) -> Any:
    """A Series or a DataFrame without its labels."""
    return result.get("data") if isinstance(result, dict) and TAG in result else result


def _single(result: Any) -> Any:
    """What a list or a Series of one element holds."""
    while isinstance(values := _values(result), list) and len(values) == 1:
        result = values[0]
    return result


def _number(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if math.isfinite(value) else None


def _attribute(value: Any, columns: Sequence[str]) -> str | None:
    """A column's name, given that or its position."""
    if value in columns:
        return str(value)
    position = None if isinstance(value, bool) else word(value)
    if isinstance(position, float) and position in range(len(columns)):
        return columns[int(position)]
    return value if isinstance(value, str) else None


def _tree(value: Any, columns: Sequence[str]) -> Answer | None:
    if not isinstance(value, dict):
        return word(value)
    if len(value) != 1:
        return None
    [(name, children)] = value.items()
    if (attribute := _attribute(name, columns)) is None or not isinstance(children, dict):
        return None
    # None and {} are how learners write a branch that no row reaches.
    grown = {k: child for k, child in children.items() if child not in (None, {})}
    branches = {word(k): _tree(_single(child), columns) for k, child in grown.items()}
    return None if None in branches.values() else {attribute: branches}


def _same(right: Any, got: Any, tolerance: float) -> bool:
    """Whether two plain results say the same. Lists, tuples and arrays stand for each other."""
    if isinstance(right, dict) or isinstance(got, dict):
        return _same_labelled(right, got, tolerance)
    if isinstance(right, list) != isinstance(got, list):
        right, got = _single(right), _single(got)  # a lone number may come in an array
    if isinstance(right, list) and isinstance(got, list):
        pairs = zip(right, got, strict=False)
        return len(right) == len(got) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(right, int | float) and isinstance(got, int | float):
        close = math.isclose(right, got, rel_tol=1e-9, abs_tol=tolerance)
        return close or (math.isnan(right) and math.isnan(got))
    return bool(right == got)


def _same_labelled(right: Any, got: Any, tolerance: float) -> bool:
    """Like `_same`, where either result is a dict, a Series or a DataFrame.

    A Series counts as a dict, and also as a list if its index is 0, 1, 2 and so on. A DataFrame's
    rows must be in order, but an index of whole numbers may have been reset.
    """
    kind = right.get(TAG, "dict") if isinstance(right, dict) else "list"
    if kind == "series" and _is_list(right) and _same(right["data"], _values(got), tolerance):
        return True
    if kind in ("dict", "series") or (isinstance(got, dict) and TAG not in got):
        wanted, given = _mapping(right), _mapping(got)
        if wanted is None or given is None or wanted.keys() != given.keys():
            return False
        return all(_same(wanted[name], given[name], tolerance) for name in wanted)
    if kind == "frame":
        labels = got if isinstance(got, dict) else {}
        rows = list(range(len(right["index"])))
        numbered = all(isinstance(label, int) for label in right["index"])
        same_rows = labels.get("index") == right["index"] or (
            numbered and rows in (labels.get("index"), right["index"])
        )
        if not same_rows or labels.get("columns") != right["columns"]:
            return False
    return _same(_values(right), _values(got), tolerance)


def _is_list(series: dict[str, Any]) -> bool:
    return bool(series["index"] == list(range(len(series["index"]))))


def _mapping(value: Any) -> dict[Any, Any] | None:
    """A dict, or a Series as one."""
    if not isinstance(value, dict) or TAG not in value:
        return value if isinstance(value, dict) else None
    try:
        return dict(zip(value["index"], value["data"], strict=True))
    except (KeyError, TypeError, ValueError):
        return None
