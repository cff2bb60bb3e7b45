"""Classifies top-level statements, to decide which can be skipped when loading is too slow."""

import re
import sys
from enum import IntEnum

PLAIN_DEF = re.compile(r"def\s+\w+\s*\([^()=]*\)|def\s+\w+\s*\([\w\s,=.:'\"-]*\)")
PLAIN_IMPORT = re.compile(r"import +([\w.]+)(?: +as +\w+)?[ ;]*(?:#|$)", re.M)
CONSTANT = re.compile(r"\w+ *(?::[\w ]+)?= *(?:lambda\b|[\w.'\"+-]+[ ;]*(?:#|$))", re.M)
ASSIGNMENT = re.compile(r"@|(?:class|def)\b|[\w, ]+(?::.*)?=[^=]")
DEFINED_NAME = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|\A([\w, ]+?) *=[^=]", re.M)
METHOD = re.compile(r"^(?:[ \t]+@.*\n)*[ \t]+(?=def\s)", re.M)
STUB = re.compile(
    r"""def\s+\w+\s*\([^()]*\)[^:]*:
        (?> \s | \#[^\n]* | \"\"\".*?\"\"\" | '''.*?''' | "[^"\n]*" | '[^'\n]*' | pass | \.\.\.
          | return(?:\ +None)?(?=\ *(?:\#|\n|\Z)) | raise\ +NotImplementedError[^\n]* )*+
    """,
    re.VERBOSE | re.DOTALL,
)


class Rank(IntEnum):
    """When loading runs out of time, the highest rank is given up first."""

    DEFINITION = 0  # an import, a plain `def`, a lambda or a constant
    ASSIGNMENT = 1  # anything else that gives a name a value
    ACTION = 2


def rank_of(statement: str) -> Rank:
    if is_import(statement) or PLAIN_DEF.match(statement) or CONSTANT.match(statement):
        return Rank.DEFINITION
    return Rank.ASSIGNMENT if ASSIGNMENT.match(statement) else Rank.ACTION


def is_import(statement: str) -> bool:
    """Whether this is an import, which may take long through no fault of the student's."""
    return statement.startswith(("import ", "from "))


def is_harmless(statement: str) -> bool:
    """Whether this runs no code: a `def` with simple defaults, or an import already loaded."""
    if imported := PLAIN_IMPORT.match(statement):
        return imported[1] in sys.modules
    return bool(PLAIN_DEF.match(statement))


def is_stub(statement: str) -> bool:
    """Whether this defines a function, or a class of methods, that is still to be written."""
    if statement.startswith("class"):
        methods = METHOD.split(statement)[1:]
        return bool(methods) and all(map(STUB.fullmatch, methods))
    return bool(STUB.fullmatch(statement))


def is_called(name: str, code: str) -> bool:
    """Whether some indented line, or a function written on one line, calls this name."""
    return bool(re.search(rf"(?m)^(?:[ \t]|def [^:]*:).*(?<![.\w]){re.escape(name)}\(", code))


def names_of(statement: str) -> list[str]:
    """The functions and classes that a statement would define, or the names it would assign."""
    return re.findall(r"\w+", " ".join(map("".join, DEFINED_NAME.findall(statement))))
