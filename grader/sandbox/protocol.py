"""Parses a child's messages. Student code can forge them, so every field is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from exercises.tasks.values import MAX_NESTING
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import (
    CallResult,
    Forbidden,
    Key,
    Loaded,
    LoadProblem,
    Outcome,
    Place,
    Raised,
    Returned,
    Unsupported,
    Value,
)
from grader.sandbox.process import Stopped

if TYPE_CHECKING:
    from grader.sandbox.program import Program

MAX_TEXT = 300
MAX_PROBLEMS = 200


@dataclass(frozen=True)
class RunningStatement:
    """A top-level statement that is about to run. `key` is (file, cell, line, index in cell)."""

    key: tuple[int, ...]
    place: Place | None
    functions: tuple[str, ...]
    is_import: bool


@dataclass(frozen=True)
class Replies:
    """Parses the messages about one program. A malformed message counts as a crash."""

    program: "Program"
    limits: Limits
    functions: tuple[str, ...]

    def loading(self, message: Any) -> RunningStatement | Loaded:
        """The next statement to run, or the report that loading is over."""
        with _untrusted():
            match message:
                case ["running", [file, cell, line, number], names, is_import]:
                    key = int(file), int(cell), int(line), int(number)
                    return RunningStatement(
                        key, self._place(key[:3]), _names(names), bool(is_import)
                    )
                case ["loaded", defined, stubs, problems, output]:
                    found = frozenset(self.functions).intersection(defined)
                    listed = tuple(map(self._problem, problems[:MAX_PROBLEMS]))
                    return Loaded(found, found.intersection(stubs), listed, self._output(output))
                case ["memory"]:
                    raise Stopped("memory")
        raise Stopped("crash")

    def call(self, message: Any, cases: int, forbid: tuple[str, ...]) -> CallResult:
        with _untrusted():
            match message:
                case ["called", list(items), None | "timeout" | "memory" as failure, where, output]:
                    if len(items) == cases or (failure and len(items) < cases):
                        outcomes = tuple(self._outcome(item, forbid) for item in items)
                        return CallResult(
                            outcomes, failure, self._place(where), self._output(output)
                        )
                case ["memory"]:
                    raise Stopped("memory")
        raise Stopped("crash")

    def _outcome(self, item: Any, forbid: tuple[str, ...]) -> Outcome:
        if type(item) is float:
            return Returned(item)
        match item:
            case {"raised": [name, text, where]}:
                return Raised(_text(name), _text(text), self._place(where))
            case {"unsupported": [name, too_large]}:
                return Unsupported(_text(name), bool(too_large))
            case {"forbidden": [name, where]} if name in forbid:
                return Forbidden(name, self._place(where))
        return Returned(_value(item, MAX_NESTING))

    def _problem(self, item: Any) -> LoadProblem:
        kind, where, name, text, names = item
        if kind not in ("syntax", "exception", "input", "exit"):
            raise ValueError(kind)
        return LoadProblem(kind, self._place(where), _text(name), _text(text), _names(names))

    def _place(self, where: Any) -> Place | None:
        """The child gives numbers only; the name and the line come from our copy of the file."""
        if where is None:
            return None
        file, cell, line = map(int, where)
        source = self.program.files[file]
        lines = source.cells[cell].split("\n")
        line = min(max(line, 1), len(lines))
        number = cell + 1 if source.notebook else None
        return Place(source.name, number, line, lines[line - 1].strip()[:MAX_TEXT])

    def _output(self, output: Any) -> str:
        return _text(output, self.limits.output_kb * 1024)


@contextmanager
def _untrusted() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, LookupError, OverflowError):
        raise Stopped("crash") from None


def _names(names: Any) -> tuple[str, ...]:
    return tuple(map(_text, names))


def _text(text: Any, length: int | None = MAX_TEXT) -> str:
    """Text that any terminal, file and database can hold: no NUL and no lone surrogate."""
    return str.encode(text[:length], errors="replace").decode().replace("\0", "?")


def _value(item: Any, depth: int) -> Value:
    if depth < 0:
        raise ValueError("nested too deeply")
    if isinstance(item, list):
        return [_value(element, depth - 1) for element in item]
    if isinstance(item, dict):
        return {_key(_value(k, depth - 1)): _value(v, depth - 1) for k, v in item["pairs"]}
    if isinstance(item, str):
        return _text(item, None)
    if item is not None:
        float(item)  # raises for an integer on which the marking would overflow
    number: float | None = item
    return number


def _key(value: Value) -> Key:
    if isinstance(value, dict):
        raise TypeError("a dict is no key")
    return tuple(map(_key, value)) if isinstance(value, list) else value
