"""The code tasks, by name. Their words and model solutions are in `catalogue.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from exercises.parts import Code
from exercises.tasks import forms
from exercises.tasks.drawing import Args
from exercises.text import Text

Returns = Literal["impurity", "gain", "threshold", "attribute", "tree"]

READY_MADE = ("scipy.stats.entropy", "sklearn")
"""What an item forbids unless it says otherwise."""


@dataclass(frozen=True, eq=False)
class Task:
    """A function to write."""

    name: str
    returns: Returns
    criterion: str
    form: forms.Form
    section: str
    parameters: str
    summary: Text
    example: Args
    body: str
    """Of the model solution, which needs nothing but `math`."""

    @cached_property
    def numeric(self) -> bool:
        """Whether it returns a score, where the other tasks choose by scores."""
        return self.returns in ("impurity", "gain")

    def part(self, function: str | None = None, forbid: tuple[str, ...] = READY_MADE) -> Code:
        """The part that asks for this task, under the task's name or another."""
        signature = f"{function or self.name}({self.parameters})"
        imports = "import math\n\n\n" if "math." in self.body else ""
        solution = Text.same(f"{imports}def {signature}:\n{self.body}")
        return Code(function or self.name, Text.same(signature), self.name, solution, forbid)


_SHAPES: dict[str, tuple[Returns, str, forms.Form]] = {
    "entropy": ("impurity", "entropy", forms.COUNTS),
    "gini": ("impurity", "gini", forms.COUNTS),
    "information_gain": ("gain", "entropy", forms.SPLIT),
    "label_entropy": ("impurity", "entropy", forms.LABELS),
    "label_gain": ("gain", "entropy", forms.COLUMN),
    "best_threshold": ("threshold", "entropy", forms.NUMBERS),
    "best_attribute": ("attribute", "entropy", forms.MIXED_TABLE),
    "variance_reduction": ("gain", "squared_error", forms.TARGETS),
    "build_tree": ("tree", "entropy", forms.TABLE),
    "entropia_binaria": ("impurity", "entropy", forms.PROPORTION),
    "gini_binario": ("impurity", "gini", forms.PROPORTION),
    "entropia": ("impurity", "entropy", forms.PAIR),
    "ganho_informacao": ("gain", "entropy", forms.PAIR_SPLIT),
}


def _read(path: Path) -> dict[str, Task]:
    return {
        name: Task(
            name,
            *_SHAPES[name],
            section=entry["section"],
            parameters=entry["parameters"],
            summary=Text(entry["en"], entry["pt"]),
            example=entry["example"],
            body=entry["body"],
        )
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


TASKS = _read(Path(__file__).with_suffix(".toml"))
