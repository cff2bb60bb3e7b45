"""Splits a script or a cell into top-level statements, and compiles each separately.

It reads only brackets, strings and indentation, so it copes with a file that is only partly valid
Python. That is also quicker than building a syntax tree in a freshly forked process.
"""

import __future__

import re
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from grader.sandbox.inside.errors import filename

# Annotations are never evaluated, so one that names a missing import costs nothing.
FLAGS = __future__.annotations.compiler_flag

TOKEN = re.compile(
    r"""  \#[^\n]*
        | \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
        | "(?:\\.|[^\\"\n])*" | '(?:\\.|[^\\'\n])*'
        | \\\n | [()\[\]{};] | \n(?=[^\s\#])
    """,
    re.VERBOSE | re.DOTALL,
)
NO_CODE = re.compile(r"(?:\s|#.*)*+")
COMPOUND = re.compile(r"@|(?:async|class|def|for|if|match|try|while|with)\b")
CLAUSE = re.compile(r"(?:elif|else|except|finally)\b")
HEADER = re.compile(r"(?:@.*\n)*.*\n?")
SURELY_A_STATEMENT = re.compile(
    r"^(?:(?:class|def|for|from|if|import|try|while|with)\b|@\w|\w+ ?=[^=]|# ?%%)", re.M
)
MAGIC = re.compile(
    r"^([ \t]*)([\w.\[\], ]+= *)?(?:%time +(.*)|%run +(?:-i +)?(?:\./)?(\w+)\.py *"
    r"|(%pylab.*)|(?:!(?!=)|%%?[a-z]).*)$",
    re.M,
)
# Stands in for `%pylab`, but keeps Python's `sum`, `min` and the like, which are enough here.
PYLAB = (
    "import numpy, numpy as np, pylab, matplotlib, matplotlib.pyplot as plt; "
    "globals().update({name: getattr(numpy, name) for name in numpy.__all__ "
    "if name not in __builtins__ and name[0] != '_'})"
)
OTHER_LANGUAGE = re.compile(r"\s*%%(?:bash|html|javascript|js|latex|markdown|script|sh|shell)\b")
RELATIVE_IMPORT = re.compile(r"\Afrom +\.+ *(?:(?=import\b)|(\w))")
SEVERAL_IMPORTS = re.compile(r"import [\w. ]+(?:,[\w. ]+)+(?=#|$)", re.M)
CONDITIONAL = re.compile(r"if\W+__name__|try\b")
INDENTED_IMPORT = re.compile(r"\n[ \t]+((?:from +[\w.]+ +)?import +[\w., ]+)(?:#.*)?$", re.M)


class Block(NamedTuple):
    """One top-level statement: its text, its first line, and its code or its compile error."""

    text: str
    line: int
    code: CodeType | Exception
    is_fallback: bool = False
    """Whether the statement may bind only names that are still undefined."""


def blocks(text: str, file: int, cell: int) -> Iterator[Block]:
    """The top-level statements of a text, in order."""
    if OTHER_LANGUAGE.match(text):
        return
    if text.lstrip("\n").startswith((" ", "\t")):
        text = textwrap.dedent(text)  # as a notebook does
    line, counted, end = 1, 0, 0
    while (start := _end_of(NO_CODE, text, end)) < len(text):
        line += text.count("\n", counted, start)
        counted, end = start, _statement_end(text, start)
        name = filename(file, cell, line)
        found = [_compile(piece, line, name) for piece in _split_imports(text[start:end])]
        # An unclosed bracket or quote swallows what follows, which may well be sound.
        if isinstance(found[0].code, Exception) and (
            resumption := SURELY_A_STATEMENT.search(text, _end_of(HEADER, text, start), end)
        ):
            end = resumption.start()
            found = [_compile(text[start:end], line, name)]
        if CONDITIONAL.match(text, start):
            yield from _imports_within(text[start:end], file, cell, line)
        yield from found


def _imports_within(statement: str, file: int, cell: int, start: int) -> Iterator[Block]:
    """The imports in a `try` or `__main__` block, since the block may never reach them here."""
    for found in INDENTED_IMPORT.finditer(statement):
        line = start + statement.count("\n", 0, found.end())
        for piece in _split_imports(found[1]):
            yield _compile(piece, line, filename(file, cell, line))._replace(is_fallback=True)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _statement_end(text: str, start: int) -> int:
    """The next unindented line, or semicolon, that is outside brackets and strings."""
    if MAGIC.match(text, start):
        return _end_of(HEADER, text, start)
    simple, decorating, depth = not COMPOUND.match(text, start), text[start] == "@", 0
    for token in TOKEN.finditer(text, start):
        mark, after = token[0], token.end()
        depth += (mark in "([{") - (mark in ")]}")
        if mark == ";" and simple and depth <= 0:
            return after
        if mark == "\n" and (depth <= 0 or text.startswith("def ", after)):
            if not decorating and not CLAUSE.match(text, after):
                return after
            decorating = text[after] == "@"
    return len(text)


def _split_imports(statement: str) -> list[str]:
    """Splits `import matplotlib, math` in two, and reads `from .sums` as `from sums`."""
    if statement.startswith("from"):
        statement = RELATIVE_IMPORT.sub(
            lambda dots: f"from {dots[1]}" if dots[1] else "", statement
        )
    if several := SEVERAL_IMPORTS.match(statement):
        return [f"import {name}" for name in several[0].removeprefix("import ").split(",")]
    return [statement]


def _as_python(magic: re.Match[str]) -> str:
    """Python that defines the same names as an IPython magic line. Most become `pass`."""
    indent, assignment, timed, script, pylab = magic.groups()
    if timed:
        return f"{indent}{assignment or ''}{timed}"
    return indent + (f"from {script} import *" if script else PYLAB if pylab else "pass")


def _compile(text: str, line: int, name: str) -> Block:
    try:
        try:
            return Block(text, line, compile(text, name, "exec", FLAGS, dont_inherit=True))
        except SyntaxError:
            text = MAGIC.sub(_as_python, text)
            return Block(text, line, compile(text, name, "exec", FLAGS, dont_inherit=True))
    except SyntaxError as error:
        # The error's line number counts from the block's start, and may point at trailing blanks.
        error.msg = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + line - 1), error.msg)
        written = re.sub(r"(?m)^#.*", "", text).rstrip().count("\n")
        return Block(text, line + min((error.lineno or 1) - 1, written), error)
    except (ValueError, RecursionError, MemoryError) as error:  # a NUL, or nesting without end
        return Block(text, line, error)
