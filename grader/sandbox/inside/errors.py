"""Tells the student's lines from ours and the libraries', and describes what they raise."""

from collections.abc import Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

PREFIX = "<student "
Where = tuple[int, int, int]  # file, cell, line


class InputRequested(BaseException):
    """Raised by `input`. Not an `Exception`, so a retry loop's `except Exception` misses it."""


def filename(file: int, cell: int, line: int) -> str:
    """The file name to compile a statement under. It records where the statement starts."""
    return f"{PREFIX}{file} {cell} {line}>"


def is_students(frame: FrameType | None) -> bool:
    return frame is not None and frame.f_code.co_filename.startswith(PREFIX)


def where_raised(error: BaseException) -> Where | None:
    """The innermost line of the student's code in an exception's traceback."""
    return _first(reversed(list(walk_tb(error.__traceback__))))


def where_running(frame: FrameType | None) -> Where | None:
    """The innermost line of the student's code on a frame's stack."""
    return _first(walk_stack(frame)) if frame else None


def describe(error: BaseException) -> tuple[str, str]:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:  # a student's own `__str__` may raise
        text = ""
    return type(error).__name__, text[:1000]


def _first(frames: Iterable[tuple[FrameType, int]]) -> Where | None:
    for frame, line in frames:
        if is_students(frame):
            file, cell, start = map(int, frame.f_code.co_filename[len(PREFIX) : -1].split())
            return file, cell, start + (line or frame.f_code.co_firstlineno) - 1
    return None
