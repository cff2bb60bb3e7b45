"""Says in plain words what stopped a student's code, and shows their own line."""

import re

from exercises.text import Text, plain
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Failure, LoadProblem, Outcome, Place, Raised
from grader.translation import translator

_ = translator("code")

MAX_QUOTE = 200
_BAD_LOGARITHM = re.compile("math domain error|expected a positive input")


def printable(text: str) -> str:
    """A student's text with each control character replaced by a space, safe to show and store."""
    return "".join(c if c.isprintable() else " " for c in text)


def quote(text: str, limit: int = MAX_QUOTE) -> str:
    """A student's text as one short line that is safe to store and to show."""
    line = printable(text[: limit + 1]).strip()
    return line[:limit] + "…" if len(text) > limit else line


def is_bad_logarithm(outcome: Outcome | None) -> bool:
    """Whether the outcome is the exception that `math.log2(0)` raises."""
    return isinstance(outcome, Raised) and bool(_BAD_LOGARITHM.match(outcome.text))


def show_place(place: Place | None) -> list[Text]:
    """The file and line number, then that line of the student's code; [] if it is not known."""
    if place is None:
        return []
    file, line = quote(place.file), place.line
    if place.cell is None:
        address = _("In {file}, line {line}:", file=file, line=line)
    else:
        address = _(
            "In {file}, code cell {cell}, line {line}:", file=file, cell=place.cell, line=line
        )
    return [address, Text.same(f"    {quote(place.source)}")]


def explain_exception(raised: Raised) -> list[Text]:
    """The student's line, Python's error message, and what that error usually means."""
    is_error = raised.type_name not in ("InputRequested", "SystemExit")
    python = [_error_line(raised.type_name, raised.text)] if is_error else []
    meaning = _meaning(raised)
    return [*show_place(raised.place), *python, *([meaning] if meaning else [])]


def explain_failure(failure: Failure, limits: Limits) -> Text:
    if failure == "timeout":
        return _(
            "The function ran past its time limit ({seconds} s of processor time, "
            "or {wall} s in all). Look for a loop that never ends.",
            seconds=plain(limits.cpu_seconds),
            wall=plain(limits.wall_seconds),
        )
    if failure == "memory":
        return _("The function asked for more than {limit} MB of memory.", limit=limits.memory_mb)
    return _("The function ended Python itself before it returned an answer.")


def explain_problem(problem: LoadProblem) -> list[Text]:
    """Why a statement outside the functions was left out."""
    match problem.kind:
        case "syntax":
            why = _("Python cannot read this code, so it was left out.")
        case "input":
            why = _("This statement waits for someone to type, so it was left out.")
        case "timeout":
            why = _("A statement outside the functions ran for too long, so it was left out.")
        case "memory":
            why = _("This statement asked for too much memory, so it was left out.")
        case "exit" | "crash":
            why = _("This statement ends the program, so it was left out.")
        case _ if problem.type_name == "ModuleNotFoundError":
            why = _no_such_module()
        case _ if problem.type_name in ("FileNotFoundError", "PermissionError"):
            why = _("Data files are not there when code is marked, so this statement was left out.")
        case _:
            why = _("This statement failed, so it was left out.")
    lines = show_place(problem.place)
    if problem.kind in ("syntax", "exception"):
        lines.append(_error_line(problem.type_name, problem.text))
    return [*lines, why]


def _error_line(type_name: str, text: str) -> Text:
    return Text.same(quote(f"{type_name}: {text}".strip(": ")))


def _no_such_module() -> Text:
    return _("That module is not available. If it is yours, send it too.")


def _meaning(raised: Raised) -> Text | None:
    if is_bad_logarithm(raised):
        return _("A logarithm or a root was given a number for which it does not exist, such as 0.")
    if raised.type_name == "TypeError" and raised.place is None:
        return _("The function must take exactly the parameters that the statement lists.")
    if raised.type_name == "TypeError" and re.search(r"for \^:|'bitwise_xor'", raised.text):
        return _("In Python a power is written with **, as in p**2. The sign ^ is no power.")
    return {
        "ZeroDivisionError": _("The code divided by zero, perhaps by the size of an empty group."),
        "NameError": _("A name is used that was never defined. Check its spelling and imports."),
        "UnboundLocalError": _("A variable is read before any value has been given to it."),
        "IndexError": _("The code asked for a position that the list does not have."),
        "KeyError": _("The code asked for a key that the dictionary does not have."),
        "TypeError": _("An operation was given a value of the wrong type."),
        "AttributeError": _("The value has no method or attribute of that name."),
        "ValueError": _(
            "An operation was given a value that it cannot use, such as an empty list."
        ),
        "RecursionError": _("The function calls itself without end. A stopping rule is missing."),
        "NotImplementedError": _("The starter's last line is still there. Remove it."),
        "ModuleNotFoundError": _no_such_module(),
        "InputRequested": _("Nobody is there to type. Use the parameters in place of input()."),
        "SystemExit": _("The function ends the program. Return the answer instead."),
        "PermissionError": _("A function may not use files, the network or other programs."),
        "FileNotFoundError": _("A function may not use files, the network or other programs."),
    }.get(raised.type_name)
