"""The facts that the sandbox reports. Any text in them is the student's, and is not trusted."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Key: TypeAlias = "bool | int | float | str | tuple[Key, ...] | None"
Value: TypeAlias = "bool | int | float | str | list[Value] | dict[Key, Value] | None"
Failure = Literal["timeout", "memory", "crash"]
ProblemKind = Literal["syntax", "exception", "input", "exit", "timeout", "memory", "crash"]


class SandboxFault(Exception):
    """A failure of the sandbox or the machine. It says nothing about the student's code."""


class Interrupted(SandboxFault):
    """The machine killed a process or would not run it, so its work is worth trying again."""

    def __init__(self, what_happened: str) -> None:
        super().__init__(f"the process that ran the code {what_happened}")


@dataclass(frozen=True)
class Place:
    """A line of the student's own code.

    In a notebook, `cell` counts the code cells from 1 and `line` counts within the cell.
    In a script, `cell` is None. `source` is the line itself, stripped.
    """

    file: str
    cell: int | None
    line: int
    source: str


@dataclass(frozen=True, slots=True)
class Returned:
    """A plain value. Tuples and arrays arrive as lists; a float may be NaN or infinite."""

    value: Value


@dataclass(frozen=True)
class Unsupported:
    """A returned value that is not plain data, or is past the caps on size and nesting."""

    type_name: str
    too_large: bool = False


@dataclass(frozen=True)
class Raised:
    """An exception. `exit()` shows as `SystemExit`, and `input()` as `InputRequested`.

    `place` is None if no line of the student's ran, as when the arguments do not fit.
    """

    type_name: str
    text: str
    place: Place | None = None


@dataclass(frozen=True)
class Forbidden:
    """The function used `name`, one of the entries of the call's `forbid`."""

    name: str
    place: Place | None = None


Outcome = Returned | Unsupported | Raised | Forbidden


@dataclass(frozen=True)
class CallResult:
    """One function's run over some cases, with one outcome per case unless there is a `failure`.

    After a failure, `outcomes` holds the first cases, those known to have finished. If `place`
    is given, the function was stopped there, in the very next case.
    """

    outcomes: tuple[Outcome, ...]
    failure: Failure | None = None
    place: Place | None = None
    output: str = ""


@dataclass(frozen=True)
class LoadProblem:
    """A top-level statement or block that was left out. `crash` includes `os._exit`.

    `functions` are the names that it would have defined.
    """

    kind: ProblemKind
    place: Place | None
    type_name: str = ""
    text: str = ""
    functions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Loaded:
    """Which of the requested functions the student defined, and what failed while loading.

    `stubs` are those of `defined` with nothing in the body but a docstring, `pass`, `...`,
    `return None` or `raise NotImplementedError`.
    """

    defined: frozenset[str]
    stubs: frozenset[str] = frozenset()
    problems: tuple[LoadProblem, ...] = ()
    output: str = ""

    def problem_of(self, function: str) -> LoadProblem | None:
        """The last load problem in a statement that would have defined this function, if any."""
        return next((p for p in reversed(self.problems) if function in p.functions), None)
