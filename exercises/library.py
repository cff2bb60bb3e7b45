"""Everything that can be asked: the built-in kinds and mistakes, and a course's own."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import exercises.kinds
from exercises.kind import Kind
from exercises.mistakes import MISTAKES, Mistake
from exercises.own_kinds import import_kind
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.validation import suggest


@dataclass(frozen=True)
class Library:
    """Kinds and mistakes by name, the kinds in the chapter's order."""

    kinds: Mapping[str, Kind[Any, Any]]
    mistakes: Mapping[str, Mistake]
    folder: Path | None = None
    """The course folder, which holds the images that its texts show."""

    def kind(self, name: str, where: str = "") -> Kind[Any, Any]:
        """The kind of that name in any letter case, or a refusal that suggests one."""
        kind = self.kinds.get(name) or self.kinds.get(name.lower())
        if not kind:
            fault = f"unknown kind `{name}`. {suggest(name, self.kinds)}"
            raise Refusal(f"{where}: {fault}" if where else fault)
        return kind

    def section(self, problem: Problem) -> str:
        """The chapter section of a problem; a quiz question or a code task names its own."""
        return str(problem.data.get("section", self.kind(problem.kind).section))


def load_library(*replacements: Kind[Any, Any], folder: Path | None = None) -> Library:
    """The built-in kinds, overridden by `replacements`, and a kind for each `folder/*.py`."""
    modules = pkgutil.iter_modules(exercises.kinds.__path__, "exercises.kinds.")
    built_in = [importlib.import_module(module.name).KIND for module in modules]
    kinds = {kind.name: kind for kind in (*built_in, *replacements)}
    for path in sorted(folder.glob("[!.]*.py")) if folder else ():
        kind = import_kind(path)
        if kinds.setdefault(kind.name, kind) is not kind:
            raise Refusal(f"{path}: there is already a kind `{kind.name}`. Give it another name.")
    own = {mistake.name: mistake for kind in kinds.values() for mistake in kind.mistakes}
    ordered = sorted(kinds.values(), key=lambda kind: section_order(kind.section))
    return Library({kind.name: kind for kind in ordered}, own | MISTAKES)


def section_order(section: str) -> tuple[bool, list[int]]:
    """Sorts 3.9 before 3.10, and a section without a number last."""
    numbers = [int(piece) for piece in section.split(".") if piece.isdecimal()]
    return not numbers, numbers
