"""The chapter's code tasks by name, and the part that asks for one under any call and options."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from exercises.parts import TOLERANCE, Code
from exercises.tasks import solutions, views
from exercises.tasks.calls import Call, read_call
from exercises.tasks.cases import Case
from exercises.tasks.pools import dump_case
from exercises.tasks.samples import Sample
from exercises.tasks.selection import draw_example
from exercises.tasks.task import Returns, Task
from exercises.text import Text

READY_MADE = ("scipy.stats.entropy", "sklearn")
"""What an item forbids unless it says otherwise."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A task of `catalogue.toml`: what it computes, and the parameters of its default call."""

    name: str
    returns: Returns
    criterion: str
    section: str
    parameters: str
    body: str
    """The body of the model solution, which reads the parameters and imports only `math`."""
    bodies: Mapping[str, str] = field(default_factory=dict)
    """Other bodies, for `numeric` features or a `limited` depth."""
    summary: Text | None = None
    """The statement of the default call, for the tasks that `check` knows."""
    example: list[Any] | None = None

    @property
    def offered(self) -> tuple[str, ...]:
        """The names that a call may use."""
        return views.offered(self.returns, regression=self.criterion == "squared_error")

    def task(self, function: str | None = None, call: str | None = None, **options: Any) -> Task:
        """The task with this call, or with the default one. `options` are fields of `Task`."""
        call = call or f"{function or self.name}({self.parameters})"
        names = read_call(call, self.offered).names
        usual: dict[str, Any] = {"criterion": self.criterion}
        cuts = "threshold" in names or self.returns in ("threshold", "split")
        if cuts or (self.returns == "labels" and "X" in names):
            usual["features"] = "numeric"
        if any(name in views.TWO_CLASS_NAMES for name in names):
            usual["labels"] = (0, 1)
        return Task(self.returns, call, names, TOLERANCE, **usual | options)

    def part(
        self,
        function: str | None = None,
        forbid: tuple[str, ...] = READY_MADE,
        task: Task | None = None,
        table: Sample | None = None,
    ) -> Code:
        """The part that asks for this task. Raises `ValueError` if no answer could be right."""
        task = task or self.task(function)
        call = call_of(task)
        example: Case | None
        if self.example and task == self.task(call.main):
            example, summary = Case(task, views.from_arguments(task, self.example)), self.summary
        elif example := draw_example(task, table):
            summary = None
        else:
            raise ValueError("no case can be drawn with these options. Loosen them")
        solution = Text.same(self._solution(task, call))
        label = Text.same("; ".join(filter(None, map(str.strip, task.call.splitlines()))))
        return Code(
            call.main, label, self.name, solution, forbid, task, dump_case(example), summary
        )

    def _solution(self, task: Task, call: Call) -> str:
        """The model solution. A customised task uses the first entry that returns the same."""
        alike = (entry for entry in CATALOGUE.values() if entry.returns == self.returns)
        general = self if task.is_regression else next(alike)
        entry = self if task == self.task(call.main) else general
        limited = bool(task.max_depth) or task.uses("max_depth")
        variant = "numeric" if task.features == "numeric" else "limited" if limited else ""
        body = entry.bodies.get(variant, entry.body)
        return solutions.model_solution(task, call, entry.name, body)


def call_of(task: Task) -> Call:
    return read_call(task.call, task.names)


def _read(path: Path) -> dict[str, Entry]:
    entries = {}
    for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items():
        summary = Text(fields.pop("en"), fields.pop("pt")) if "en" in fields else None
        entries[name] = Entry(name, summary=summary, **fields)
    return entries


CATALOGUE = _read(Path(__file__).with_suffix(".toml"))
TASKS = {name: entry for name, entry in CATALOGUE.items() if entry.summary}
"""The tasks that `check` knows by name."""
