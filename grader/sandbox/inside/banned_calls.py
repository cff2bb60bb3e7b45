"""Detects the use of a forbidden function, class or package, even under another name.

This keeps honest students to the exercise. It does not stop one who sets out to hide a call.
"""

import inspect
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pkgutil import resolve_name
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox.inside.errors import Where, is_students, where_running

UFUNC_HOMES = ("numpy", "scipy.special")


class Watch:
    """Calls functions under a profiler, if any forbidden name is available to them.

    Profiling makes plain Python many times slower. So that an unused import cannot cause a timeout,
    profiling stops after `seconds` of CPU time without a forbidden call.
    """

    def __init__(self, forbid: Iterable[str], own_modules: Iterable[ModuleType], seconds: float):
        self._until = time.process_time() + seconds
        self.used: tuple[str, Where | None] | None = None
        self._code: dict[int, str] = {}
        self._packages: list[str] = []
        self._compiled: dict[int, str] = {}
        self._swapped: list[tuple[dict[str, Any], str, object]] = []
        for name, target in _resolved(forbid):
            self._add(name, target)
        if self._compiled:
            self._lay_tripwires(own_modules)

    def call(self, function: Callable[..., object], arguments: list[object]) -> object:
        """Call a function, leaving in `used` the first forbidden name that it used, and where."""
        if self.used:
            self.used, self._until = None, math.inf
        if (
            not (self._code or self._packages or self._compiled)
            or time.process_time() > self._until
        ):
            return function(*arguments)
        sys.setprofile(self._notice)
        try:
            return function(*arguments)
        finally:
            sys.setprofile(None)

    def lift(self) -> None:
        """Restore the ufuncs that tripwires replaced: the next call may forbid other names."""
        for namespace, name, original in self._swapped:
            namespace[name] = original

    def _add(self, name: str, target: object) -> None:
        if isinstance(target, ModuleType):
            self._packages.append(name)
            for home in UFUNC_HOMES:
                if _within(home, name) and home in sys.modules:
                    members = vars(sys.modules[home]).values()
                    self._compiled |= {id(member): name for member in members if _is_ufunc(member)}
        elif inspect.isbuiltin(target) or _is_ufunc(target):
            self._compiled[id(target)] = name
        else:
            for function in vars(target).values() if isinstance(target, type) else [target]:
                # A decorator's own code is shared with functions that are not forbidden.
                if callable(function) and inspect.isfunction(inner := inspect.unwrap(function)):
                    self._code[id(inner.__code__)] = name

    def _lay_tripwires(self, own_modules: Iterable[ModuleType]) -> None:
        homes = [sys.modules[home] for home in UFUNC_HOMES if home in sys.modules]
        for namespace in map(vars, [*own_modules, *homes]):
            for name, value in list(namespace.items()):
                if id(value) in self._compiled and _is_ufunc(value):
                    self._swapped.append((namespace, name, value))
                    namespace[name] = _Tripwire(value, self._compiled[id(value)], self._trip)

    def _notice(self, frame: FrameType, event: str, function: object) -> None:
        name = None
        if event == "call":
            name = self._code.get(id(frame.f_code))
            # Count only the student's direct calls, and not `__getattr__`, which an import runs.
            if not name and is_students(frame.f_back) and frame.f_code.co_name != "__getattr__":
                name = self._package_of(frame.f_globals.get("__name__"), _wrapped_module(frame))
        elif event == "c_call" and is_students(frame):
            name = self._compiled.get(id(function)) or self._package_of(function.__module__)
        if name:
            self._trip(name, frame)

    def _package_of(self, *modules: str | None) -> str | None:
        return next((p for p in self._packages for m in modules if m and _within(m, p)), None)

    def _trip(self, name: str, frame: FrameType) -> None:
        sys.setprofile(None)
        self.used = self.used or (name, where_running(frame))


class _Tripwire:
    """Stands in for a numpy ufunc, whose calls a profiler does not see."""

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


def _is_ufunc(value: object) -> bool:
    return type(value).__name__ == "ufunc"


def _wrapped_module(frame: FrameType) -> str | None:
    """In a decorator's wrapper, the module of the function that it wraps."""
    closed = [frame.f_locals.get(name) for name in frame.f_code.co_freevars]
    wrapped = next(filter(inspect.isfunction, closed), None)
    return wrapped.__module__ if wrapped else None
