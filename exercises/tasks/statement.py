"""The statement of a code item, in pieces that a page, a starter or a notebook lays out.

Code stands between backticks in these texts.
"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from exercises.parts import Code
from exercises.tasks.calls import Call
from exercises.tasks.catalogue import call_of
from exercises.tasks.display import Grid, ShownCall, frame_grid, literal, show_call
from exercises.tasks.generators import TARGETS
from exercises.tasks.pools import libraries_needed, load_case
from exercises.tasks.task import Task
from exercises.tasks.views import needs_table
from exercises.text import Text, joined


@dataclass(frozen=True)
class CodeStatement:
    call: Call
    summary: Text
    names: Sequence[tuple[str, Text]]
    """What each name of the call stands for, unless the summary says so."""
    edges: Sequence[Text]
    example: ShownCall
    result: str
    result_grid: Grid | None  # the example's result, if it is a DataFrame
    libraries: Sequence[str]
    """The libraries that a student may import, beside the standard library."""

    @property
    def is_class(self) -> bool:
        return bool(self.call.definitions[-1].owner)

    @property
    def is_plain(self) -> bool:
        """Whether the call is just one function's signature."""
        [*earlier, last], code = self.call.definitions, self.example.code
        is_signature = all(name == given for name, given in last.parameters)
        return self.call.direct and is_signature and len(code) == 1 and not (earlier or last.owner)

    @property
    def example_lines(self) -> list[str]:
        lines = self.example.lines
        if self.result_grid:
            return [*lines, "->", *self.result_grid.lines]
        return (
            [f"{lines[0]} -> {self.result}"] if len(lines) == 1 else [*lines, f"-> {self.result}"]
        )


def statement(part: Code) -> CodeStatement:
    task, case = part.spec, load_case(part.spec, part.example)
    described = () if part.summary else task.names
    shown = round(case.expected, 3) if task.is_score else _rounded(case.expected, task.tolerance)
    result = repr(tuple(case.expected)) if task.returns == "split" else literal(shown)
    return CodeStatement(
        call_of(task),
        part.summary or joined(" ", _sentences(task)),
        [(name, _describe(task, name)) for name in described],
        [_words("edge", edge) for edge in task.edges],
        show_call(task, case.args),
        result,
        frame_grid("", case.expected),
        list(dict.fromkeys(["numpy", *libraries_needed(task, [case])])),
    )


def _rounded(value: object, tolerance: float) -> object:
    """Floats without the digits that lie far below the tolerance."""
    if isinstance(value, list):
        return [_rounded(item, tolerance) for item in value]
    if isinstance(value, dict):
        return {key: _rounded(item, tolerance) for key, item in value.items()}
    if isinstance(value, float) and tolerance:
        return round(value, next(n for n in range(400) if 10**-n < tolerance / 2))
    return value


def _describe(task: Task, name: str) -> Text:
    return _words(
        "regression" if task.is_regression and name in _all()["regression"] else "name", name
    )


def _sentences(task: Task) -> Iterator[Text]:
    impurity = _words("impurity", task.criterion)
    yield _words("goal", task.returns).format(impurity=impurity, comparison=task.comparison)
    if task.criterion == "error":
        yield _words("rule", "error")
    if task.returns != "impurity" and task.uses("rows", "X", "df", "values"):
        yield _words("rule", task.features)
    if task.branches and task.features == "categorical":
        yield _words("rule", "branches").format(count=task.branches)
    if task.grows_a_tree:
        yield _words("rule", "leaves")
    if task.max_depth:
        yield _words("rule", "depth").format(depth=task.max_depth)
    if task.uses("df") and (task.target or not task.uses("target")):
        yield _words("rule", "target").format(name=task.target or TARGETS[0])
    if task.labels and needs_table(task):
        yield _words("rule", "named").format(names=", ".join(f"`{x!r}`" for x in task.labels))
    elif task.labels:
        yield _words("rule", "counted").format(count=len(task.labels))
    elif needs_table(task) and not task.is_regression:
        yield _words("rule", "numbered")


def _words(section: str, name: str) -> Text:
    return Text(*_all()[section][name])


@cache
def _all() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
