"""Shows a call with the values of one case, as a student could type it, and a table as a table."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from exercises.tasks.task import Task
from exercises.tasks.values import TAG
from exercises.tasks.views import TABLE_NAMES

MAX_ROWS = 25
MAX_WIDTH = 400


@dataclass(frozen=True)
class Grid:
    """An argument or a result that is a table, with every cell as text."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """Each row begins with its number, or with its label in the index."""

    @property
    def lines(self) -> list[str]:
        """The table as aligned lines, for a monospaced font."""
        rows = [["", *self.header], *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.rjust, row, widths)) for row in rows]


@dataclass(frozen=True)
class ShownCall:
    """A call to display. Its arguments are written into `code`, or else listed after it."""

    code: Sequence[str]
    values: Sequence[str]
    grids: Sequence[Grid]

    @property
    def lines(self) -> list[str]:
        tables = [line for grid in self.grids for line in (f"{grid.name} =", *grid.lines)]
        return [*self.code, *tables, *self.values]


def show_call(task: Task, args: Sequence[Any]) -> ShownCall:
    given = dict(zip(task.names, args, strict=True))
    grids = [grid for name, value in given.items() if (grid := _grid(task, name, value))]
    statements = ast.parse(task.call).body
    match statements:
        case [ast.Expr(ast.Call(_, passed, []))] if not grids and len(passed) == len(given):
            if [ast.unparse(each) for each in passed] == list(given):
                return ShownCall([with_values(task, list(map(literal, args)))], [], [])
    tables = {grid.name for grid in grids}
    values = [f"{name} = {literal(value)}" for name, value in given.items() if name not in tables]
    return ShownCall("\n".join(map(ast.unparse, statements)).splitlines(), values, grids)


def with_values(task: Task, values: Sequence[str]) -> str:
    """The call on one line, with this text in place of each name."""
    tree, given = ast.parse(task.call), dict(zip(task.names, values, strict=False))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            node.id = given.get(node.id, node.id)
    return "; ".join(map(ast.unparse, tree.body))


def literal(packed: Any) -> str:
    """A packed argument, or a plain result, as Python; cut short if it is long."""
    text = _literal(packed)
    return text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]}…"


def _literal(packed: Any) -> str:
    if isinstance(packed, list):
        return f"[{', '.join(map(_literal, packed))}]"
    if not isinstance(packed, dict):
        return repr(packed)
    kind, data = packed.get(TAG), packed.get("data")
    if kind == "dict" or kind not in ("tuple", "set", "array", "series", "frame"):
        pairs = data if kind == "dict" and isinstance(data, list) else packed.items()
        return f"{{{', '.join(f'{_literal(key)}: {_literal(item)}' for key, item in pairs)}}}"
    if kind in ("tuple", "set"):
        return f"{kind}({_literal(data)})"
    if kind == "array":
        return f"np.array({_literal(data)})"
    index = packed.get("index")
    is_numbered = not isinstance(index, list) or index == list(range(len(index)))
    labels = "" if is_numbered else f", index={_literal(index)}"
    if kind == "series":
        return f"pd.Series({_literal(data)}{labels})"
    return f"pd.DataFrame({_literal(data)}, columns={_literal(packed.get('columns'))}{labels})"


def without_types(packed: Any) -> Any:
    """A packed argument as bare JSON values. A DataFrame is a list for each of its columns."""
    if isinstance(packed, list):
        return list(map(without_types, packed))
    if not isinstance(packed, dict):
        return packed
    if packed.get(TAG) == "frame":
        return dict(zip(map(str, packed["columns"]), without_types(packed["data"]), strict=True))
    if TAG in packed:
        return without_types(packed["data"])
    return {key: without_types(item) for key, item in packed.items()}


def frame_grid(name: str, result: Any) -> Grid | None:
    """A grid for a result from `values.plain`, or None if the result is not a DataFrame."""
    match result:
        case {"$": "frame", "columns": list(header), "index": list(index), "data": list(rows)}:
            is_whole = all(isinstance(row, list) and len(row) == len(header) for row in rows)
            return _cells(name, header, rows, index) if is_whole else None
    return None


def _grid(task: Task, name: str, packed: Any) -> Grid | None:
    match packed:
        case {"$": "frame", "columns": header}:
            rows = list(zip(*without_types(packed["data"]), strict=True))
            return _cells(name, header, rows, packed.get("index"))
        case {"$": "array", "data": [list(first), *_] as rows} if len(packed.get("shape", "")) < 3:
            return _cells(name, range(len(first)), rows)
        case [dict(first), *_] if name in TABLE_NAMES and task.returns != "value":
            return _cells(name, list(first), [list(row.values()) for row in packed])
    return None


def _cells(
    name: str, header: Sequence[Any], rows: Sequence[Sequence[Any]], index: Any = None
) -> Grid:
    def text(cell: object) -> str:
        return f"{cell:.10g}" if isinstance(cell, float) else " ".join(str(cell).split())[:30]

    labelled = zip(index or range(len(rows)), rows[:MAX_ROWS], strict=False)
    shown = [[text(label), *map(text, row)] for label, row in labelled]
    if len(rows) > MAX_ROWS:
        shown.append(["…"] * (len(header) + 1))
    return Grid(name, list(map(text, header)), shown)
