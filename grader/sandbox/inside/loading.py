"""Runs a student's files one top-level statement at a time, so a bad one does not stop the rest."""

import builtins
import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.inside import packages
from grader.sandbox.inside.errors import InputRequested, Where, describe, where_raised
from grader.sandbox.inside.narrow_integers import is_out_of_memory
from grader.sandbox.inside.statement_kinds import (
    is_called,
    is_harmless,
    is_import,
    is_stub,
    names_of,
    rank_of,
)
from grader.sandbox.inside.statements import blocks


class Loader:
    """Loads a submission's files, and acts as the import hook by which they import each other."""

    def __init__(self, request: dict[str, Any], announce: Callable[[object], None]) -> None:
        self.functions: dict[str, Callable[..., object]] = {}
        self.problems: list[object] = []
        self.modules: dict[int, ModuleType] = {}
        self._files: list[tuple[str, list[str], bool]] = request["files"]
        self._asked: list[str] = request["functions"]
        self._left_out = set(map(tuple, request["left_out"]))
        self._rank: int = request["rank"]
        self._announce = announce
        self._running: object = None
        self._empty: list[object] = []
        self._ranks: dict[str, int] = {}
        self._paths = [_module_path(name) for name, _cells, _is_module in self._files]

    def load(self) -> None:
        """Load every file, then make the requested functions visible in each of them."""
        sys.meta_path.insert(0, self)
        for file in range(len(self._files)):
            self._module(file)
        self._running = None
        for module in self.modules.values():
            for name, function in self.functions.items():
                # The function may be in another file, or hidden by `entropy = entropy([9, 5])`.
                present = vars(module).get(name)
                if not self._is_own(present) or present in self._empty:
                    setattr(module, name, function)

    def stubs(self) -> list[str]:
        """The requested functions whose body is still to be written."""
        return [name for name, function in self.functions.items() if function in self._empty]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a file by any tail of its path, and take the folders on that path as packages."""
        parts = name.split(".")
        if path or (len(parts) == 1 and packages.is_taken(name)):
            return None
        files = [file for file, own in enumerate(self._paths) if own[-len(parts) :] == parts]
        if not files and not any(parts[-1] in own[:-1] for own in self._paths):
            return None
        return ModuleSpec(name, self, loader_state=files, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Return None to get Python's default empty module, which is all that a folder needs."""

    def exec_module(self, module: Any) -> None:
        """Replace the empty module with the file's own, which is loaded at most once."""
        if files := module.__spec__.loader_state:
            importing = self._running
            sys.modules.pop(module.__name__)  # or `is_taken` would find the empty module
            sys.modules[module.__name__] = self._module(files[-1])
            self._set_running(importing)

    def _module(self, file: int) -> ModuleType:
        if file not in self.modules:
            name = self._paths[file][-1]
            if packages.is_taken(name):
                name = f"{name} ({file})"
            module = self.modules[file] = sys.modules[name] = ModuleType(name)
            module.__file__, module.__path__ = self._files[file][0], []
            self._run_file(vars(module), file)
        return self.modules[file]

    def _run_file(self, names: dict[str, Any], file: int) -> None:
        """Run each cell, then restore any called function that a variable hid, as in `sum = 0`."""
        cells = self._files[file][1]
        earlier: dict[str, object] = {}
        for cell, text in enumerate(cells):
            self._run_cell(names, earlier, file, cell, text)
        for name, value in names.items():
            hidden = earlier.get(name, vars(builtins).get(name))
            is_hiding = callable(hidden) and not callable(value) and name != "__loader__"
            if is_hiding and any(is_called(name, cell) for cell in cells):
                names[name] = hidden

    def _run_cell(
        self, names: dict[str, Any], earlier: dict[str, object], file: int, cell: int, text: str
    ) -> None:
        for number, (statement, line, code, is_fallback) in enumerate(blocks(text, file, cell)):
            where = file, cell, line
            kept = dict(names) if is_fallback else {}
            if isinstance(code, Exception):
                self.problems.append(["syntax", where, *describe(code), names_of(statement)])
            elif is_harmless(statement):
                self._run(code, names, statement, where)
            elif rank_of(statement) <= self._rank and (*where, number) not in self._left_out:
                self._set_running(
                    ["running", (*where, number), names_of(statement), is_import(statement)]
                )
                earlier.update((name, value) for name, value in names.items() if callable(value))
                self._run(code, names, statement, where)
            names.update(kept)

    def _set_running(self, message: object) -> None:
        self._running = message
        if message:
            self._announce(message)

    def _run(self, code: CodeType, names: dict[str, Any], statement: str, where: Where) -> None:
        before = [names.get(name) for name in self._asked]
        try:
            exec(code, names)
        except BaseException as error:
            if is_out_of_memory(error):  # it may still be held, so loading needs a new process
                raise MemoryError from None
            raised = where_raised(error) or where
            self.problems.append([_kind(error), raised, *describe(error), names_of(statement)])
        for name, earlier in zip(self._asked, before, strict=True):
            if names.get(name) is not earlier and self._is_own(names.get(name)):
                self._define(name, names[name], is_stub(statement), self._files[where[0]][2])

    def _define(
        self, name: str, function: Callable[..., object], stub: bool, in_module: bool
    ) -> None:
        """Record a function. The last definition wins, but a stub never replaces real work.

        Nor does a definition in a module that another file imports or writes replace that file's
        own, unless it imports the name.
        """
        if stub:
            self._empty.append(function)
        rank = 0 if function in self._empty else 1 if in_module else 2
        if rank >= max(self._ranks.get(name, 0), 1) or name not in self.functions:
            self.functions[name], self._ranks[name] = function, rank

    def _is_own(self, value: object) -> bool:
        """Whether this is a function that the student made, rather than imported."""
        if isinstance(value, functools.partial):
            return True
        home = getattr(value, "__module__", None) if callable(value) else None
        return any(home == module.__name__ for module in self.modules.values())


def _module_path(file_name: str) -> list[str]:
    parts = file_name.replace("\\", "/").split("/")
    stem = parts[-1].rpartition(".")[0] or parts[-1]
    return parts[:-1] if stem == "__init__" and len(parts) > 1 else [*parts[:-1], stem]


def _kind(error: BaseException) -> str:
    if isinstance(error, InputRequested):
        return "input"
    return "exit" if isinstance(error, SystemExit) else "exception"
