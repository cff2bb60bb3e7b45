"""Notices the use of a forbidden function, class or package, under whatever name.

It keeps honest students to the exercise. It is no barrier to one who sets out to hide a call.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pkgutil import resolve_name
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.sandbox.inside.errors import Where, is_students, where_running


class Watch:
    """Calls functions under a profiler, which costs nothing if no forbidden name is at hand."""

    def __init__(self, forbid: Iterable[str], own_modules: Iterable[ModuleType]) -> None:
        self.used: tuple[str, Where | None] | None = None
        self._code: dict[CodeType, str] = {}
        self._packages: dict[str, str] = {}
        self._compiled: dict[int, str] = {}
        self._swapped: list[tuple[dict[str, Any], str, object]] = []
        homes = list(own_modules)
        for name, target in _resolved(forbid):
            homes += self._add(name, target)
        if self._compiled:
            self._lay_tripwires(homes)

    def call(self, function: Callable[..., object], arguments: list[object]) -> object:
        """Call a function, leaving in `used` the first forbidden name that it used, and where."""
        self.used = None
        if not (self._code or self._packages or self._compiled):
            return function(*arguments)
        sys.setprofile(self._notice)
        try:
            return function(*arguments)
        finally:
            sys.setprofile(None)

    def lift(self) -> None:
        """Put back all that was replaced, since the next call may forbid something else."""
        for namespace, name, original in self._swapped:
            namespace[name] = original

    def _add(self, name: str, target: Any) -> list[ModuleType]:
        """Watch for one name. Gives the modules through which it can be reached."""
        if isinstance(target, ModuleType):
            self._packages[target.__name__] = name
            homes = [m for n, m in list(sys.modules.items()) if _within(n, target.__name__)]
            members = [member for home in homes if home for member in vars(home).values()]
        else:
            homes = [sys.modules.get(name.rpartition(".")[0], sys.modules[name.partition(".")[0]])]
            members = [target]
            for function in vars(target).values() if isinstance(target, type) else [target]:
                # A decorator's own code is shared with functions that are not forbidden.
                if callable(function) and inspect.isfunction(inner := inspect.unwrap(function)):
                    self._code[inner.__code__] = name
        self._compiled |= {id(m): name for m in members if inspect.isbuiltin(m) or _is_unseen(m)}
        return [home for home in homes if home]

    def _lay_tripwires(self, homes: list[ModuleType]) -> None:
        for namespace in map(vars, homes):
            for name, value in list(namespace.items()):
                if id(value) in self._compiled and _is_unseen(value):
                    self._swapped.append((namespace, name, value))
                    namespace[name] = _Tripwire(value, self._compiled[id(value)], self._trip)

    def _notice(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "call":
            if name := self._code.get(frame.f_code) or self._entered_package(frame):
                self._trip(name, frame)
        elif event == "c_call" and id(argument) in self._compiled and is_students(frame):
            self._trip(self._compiled[id(argument)], frame)

    def _entered_package(self, frame: FrameType) -> str | None:
        """The forbidden package that the student's code, not some other library, has called."""
        module = frame.f_globals.get("__name__") or ""
        for package, name in self._packages.items():
            # A package's `__getattr__` runs on a mere import.
            if module.startswith(package) and frame.f_code.co_name != "__getattr__":
                caller, library = frame.f_back, package.partition(".")[0]
                while caller and _within(caller.f_globals.get("__name__") or "", library):
                    caller = caller.f_back
                if _within(module, package) and is_students(caller):
                    return name
        return None

    def _trip(self, name: str, frame: FrameType) -> None:
        sys.setprofile(None)
        self.used = self.used or (name, where_running(frame))


class _Tripwire:
    """Stands in for a function whose calls a profiler does not see."""

    def __init__(self, function: Any, name: str, trip: Callable[[str, FrameType], None]) -> None:
        self._function, self._name, self._trip = function, name, trip

    def __call__(self, *arguments: object, **options: object) -> object:
        if is_students(caller := sys._getframe(1)):
            self._trip(self._name, caller)
        return self._function(*arguments, **options)

    def __getattr__(self, name: str) -> object:
        return getattr(self._function, name)


def _resolved(names: Iterable[str]) -> Iterator[tuple[str, object]]:
    for name in names:
        root = name.partition(".")[0]
        if root in sys.modules or root in sys.stdlib_module_names:
            with suppress(ImportError, AttributeError, ValueError):
                yield name, resolve_name(name)


def _within(module: str, package: str) -> bool:
    return module == package or module.startswith(package + ".")


def _is_unseen(value: object) -> bool:
    return type(value).__name__ == "ufunc"
