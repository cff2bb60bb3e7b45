"""Parses as much of a script or a cell as is Python, and says which blocks are not."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(
    r"""  \#[^\n]*
        | \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
        | "(?:\\.|[^\\"\n])*" | '(?:\\.|[^\\'\n])*'
        | \\\n | [()\[\]{}] | \n
    """,
    re.VERBOSE | re.DOTALL,
)
NEW_BLOCK = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#]|# ?%%")
SURELY_A_NEW_BLOCK = re.compile(
    r"^(?:(?:def|class|import|from|for|if|while|with|try)\b|@\w|\w+ ?=[^=]|# ?%%)", re.M
)
HEADER = re.compile(r"(?:@.*\n)*.*\n?")
MAGIC = re.compile(r"^([ \t]*)(?:%time +(.*)|(?:\w+ *= *)?(?:!(?!=)|%%?[a-z]).*)$", re.M)
OTHER_LANGUAGE = re.compile(r"\s*%%(?:bash|html|javascript|js|latex|markdown|script|sh|shell)\b")
DEFINED_NAME = re.compile(r"^[ \t]*def\s+(\w+)|^(\w+)\s*=", re.M)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Broken(NamedTuple):
    """A block that is not Python, and the names that it was meant to define."""

    error: Exception
    line: int
    names: list[str]


def statements(text: str) -> Iterator[ast.stmt | Broken]:
    """The top-level statements in order, with a `Broken` in place of each bad block."""
    try:
        body = ast.parse(text).body
    except UNPARSABLE:
        if not OTHER_LANGUAGE.match(text):
            yield from _salvage(textwrap.dedent(text))  # a notebook runs an indented cell
    else:
        yield from body


def _salvage(text: str) -> Iterator[ast.stmt | Broken]:
    start = lines_before = 0
    while start < len(text):
        end = _block_end(text, start)
        found = _parse(text[start:end], lines_before)
        # An unclosed bracket or quote swallows what follows, which may well be sound.
        resumption = SURELY_A_NEW_BLOCK.search(text, _header_end(text, start), end)
        if isinstance(found, Broken) and resumption:
            end = resumption.start()
            found = _parse(text[start:end], lines_before)
        yield from [found] if isinstance(found, Broken) else found
        lines_before += text.count("\n", start, end)
        start = end


def _header_end(text: str, start: int) -> int:
    """The end of a block's decorators and first line."""
    header = HEADER.match(text, start)
    return header.end() if header else start


def _block_end(text: str, start: int) -> int:
    """Where the next unindented line begins, outside brackets and strings."""
    header_end = _header_end(text, start)
    if MAGIC.match(text, start):
        return header_end
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and token.end() >= header_end:
            after = token.end()
            if text.startswith("def ", after) or (depth <= 0 and NEW_BLOCK.match(text, after)):
                return after
    return len(text)


def _parse(block: str, lines_before: int) -> list[ast.stmt] | Broken:
    try:
        try:
            tree = ast.parse(block)
        except SyntaxError:
            tree = ast.parse(MAGIC.sub(lambda magic: magic[1] + (magic[2] or "pass"), block))
    except UNPARSABLE as error:
        line = min(getattr(error, "lineno", None) or 1, block.rstrip().count("\n") + 1)
        names = ["".join(pair) for pair in DEFINED_NAME.findall(block)]
        if isinstance(error, SyntaxError):  # its message counts lines from the block's start
            error.msg = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + lines_before), error.msg)
        return Broken(error, lines_before + line, names)
    return ast.increment_lineno(tree, lines_before).body
