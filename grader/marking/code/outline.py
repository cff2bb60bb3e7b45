"""Splits a student's file into top-level statements, and finds the names that each sets and reads.

Only strings, brackets and indentation are read. So a file need not be valid Python, and no
student's code meets Python's parser outside the sandbox. In doubt, a name counts as set or read.
"""

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.sandbox.program import SourceFile

_TOKEN = re.compile(
    r"""  (?P<comment> \#[^\n]* )
        | (?P<string> (?P<long>\"\"\"|''') (?:\\.|(?!(?P=long))[^\\])*+ (?P<long_end>(?P=long))?
                    | (?P<short>["']) (?:\\.|(?!(?P=short))[^\\\n])*+ (?P<short_end>(?P=short))? )
        | [^\#"'()\[\]{}\\\n]+ | \\\n | .
    """,
    re.VERBOSE | re.DOTALL,
)
_CLAUSE = re.compile(r"(?:elif|else|except|finally)\b")
_HEADER = re.compile(r"\s*+(?:async +)?(def|class) +(\w+)")
_DOCSTRING = re.compile(r'\s*+[rRuU]?""')
_CONSTANT = re.compile(r'\w+ *= *(?:[-+]?[\d.][\w.+-]*|""|True|False|None|lambda\b[^=;]*)')
_ALIAS = r"[\w.]++(?: +as +\w+)?"
_IMPORT = re.compile(rf"(from +[\w.]+ +)?import +({_ALIAS}(?: *, *{_ALIAS}){{0,50}})")
_LOOPED = re.compile(r"for\b(.*?)\bin\b")
_ASSIGNED = re.compile(r"(.*)(?<![=!<>])=(?!=)")
_BINDS_OTHERWISE = re.compile(r"\b(?:as|case|del|import)\b|:=|<<=|>>=|;")
_LOCAL = re.compile(r"\s*+(?:for ([\w, ]+?) in\b|([\w, ]++)[-+*/]?=(?!=))")


@dataclass
class Statement:
    """A top-level statement, without its comments and blank lines."""

    text: str
    defines: str = ""
    """The name of the function or class that it defines, if it does."""
    sets: set[str] = field(default_factory=set)
    """The names outside its functions that it, or they, may give a value or change."""
    reads: set[str] = field(default_factory=set)
    calls_on: set[str] = field(default_factory=set)
    """The names whose methods it may call, as `seen` in `seen.add(x)`."""
    acts: bool = False
    """Whether it does more than import, or name a function, a class or a constant."""
    unclear: bool = False
    """Whether it may set any name: it has an open bracket or string, `import *` or IPython's %."""


class _Line(NamedTuple):
    """A line as Python sees it, which goes on while a bracket or a string is open."""

    text: str
    outer: str
    """The text with every bracket and string emptied."""
    closed: bool

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


def outline(file: SourceFile) -> list[Statement]:
    """A file's statements, in order. Each name of an import is a statement of its own."""
    groups: list[list[_Line]] = []
    for cell in file.cells:
        for k, line in enumerate(_lines(textwrap.dedent(cell))):
            if k and (line.indent or _CLAUSE.match(line.text) or groups[-1][-1].text[0] == "@"):
                groups[-1].append(line)
            else:
                groups.append([line])
    return [each for group in groups for each in _imports(group) or [_statement(group)]]


def words(text: str) -> set[str]:
    """All in a text that could be a name."""
    found = re.findall(r"\b[^\W\d]\w*", unicodedata.normalize("NFKC", text))
    return set(found).difference(keyword.kwlist)


def _lines(code: str) -> Iterator[_Line]:
    text, outer, depth, closed = [""], [""], 0, True
    for token in _TOKEN.finditer(f"{code}\n\n"):
        piece, end = token[0], token.end()
        if token["comment"] and not text[-1][-1:].strip():
            continue
        # No bracket goes on past a `def` at the left margin, or past the last line.
        ends = piece == "\n" and (depth <= 0 or code.startswith("def ", end))
        if ends or end > len(code) + 1:
            if whole := "".join([*text, piece]).rstrip():
                yield _Line(whole, "".join(outer).rstrip(), closed and not depth and ends)
            text, outer, depth, closed = [""], [""], 0, True
            continue
        text.append(piece)
        if token["string"] and not (token["long_end"] or token["short_end"]):
            closed = False
        depth -= piece in (")", "]", "}")
        if depth <= 0 and not token["comment"]:
            outer.append('""' if token["string"] else " " if piece == "\\\n" else piece)
        depth += piece in ("(", "[", "{")


def _imports(lines: Sequence[_Line]) -> list[Statement]:
    """One statement for each name, with the names before it, since an import stops at a fault."""
    if len(lines) > 1 or not (found := _IMPORT.fullmatch(lines[0].text)):
        return []
    names = found[2].split(",")
    if any(keyword.iskeyword(word) and word != "as" for word in re.findall(r"\w+", found[2])):
        return []
    statements = []
    for count, name in enumerate(names, start=1):
        text = f"{found[1] or ''}import {','.join(names[:count])}"
        bound = name.split()[-1].partition(".")[0]
        statements.append(Statement(text, sets=words(bound), reads=words(name)))
    return statements


def _statement(lines: Sequence[_Line]) -> Statement:
    statement = Statement("\n".join(line.text for line in lines))
    statement.unclear = any(
        not line.closed or line.text.lstrip()[0] == "%" or re.search(r"\bimport *\*", line.outer)
        for line in lines
    )
    if header := _HEADER.match(next((x.text for x in lines if x.text[0] != "@"), "")):
        statement.defines = header[2]
        statement.sets = words(header[2])
    start = 0
    while start < len(lines):
        line, end = lines[start], start + 1
        opens = _HEADER.match(line.text)
        if opens and not header:
            statement.sets |= words(opens[2])
        if opens and opens[1] == "def":
            while end < len(lines) and lines[end].indent > line.indent:
                end += 1
            _add_function(statement, lines[start:end])
        elif not _DOCSTRING.fullmatch(line.outer):
            statement.reads |= words(line.text)
            statement.calls_on |= _before_a_dot(line.text)
            statement.sets |= _targets(line)
            is_plain = _CONSTANT.fullmatch(line.outer) or (opens and line.outer.endswith(":"))
            statement.acts |= not is_plain
        start = end
    return statement


def _add_function(statement: Statement, lines: Sequence[_Line]) -> None:
    """Add what a function or a method sets and reads, apart from its own variables."""
    head, _, rest = lines[0].text.partition(")")
    defaults = head.partition("=")[2]
    body = [line for line in lines[1:] if not _DOCSTRING.fullmatch(line.outer)]
    text = "\n".join([rest, *(line.text for line in body)])
    own = set(re.findall(r"[(,][\s*]*+(\w+)", head))
    if not any(_HEADER.match(line.text) for line in body):  # an inner function has its own
        assigned = filter(None, (_LOCAL.match(line.outer) for line in body))
        own |= words(" ".join(found[1] or found[2] for found in assigned))
    shared = words(" ".join(re.findall(r"\bglobal +([\w, ]+)", text)))
    own -= shared
    statement.acts |= bool(re.search(r"[(\[{]", defaults))  # such as a cache: `seen={}`
    statement.reads |= (words(text) - own) | words(defaults)
    statement.calls_on |= _before_a_dot(text) - own
    statement.sets |= shared
    for line in lines:
        for target in re.findall(r"[\w.()\[\]]+", _assigned(line)):
            if (inside := re.fullmatch(r"(\w++)[.\[].*(?<!\))", target)) and inside[1] not in own:
                statement.sets |= words(target)


def _targets(line: _Line) -> set[str]:
    """The names that a line outside any function may set."""
    assigned = _assigned(line)
    if _BINDS_OTHERWISE.search(line.outer) or re.search(r"(?<![\w)\]])[(\[]", assigned):
        return words(line.text)
    return words(" ".join([assigned, *re.findall(r"\b(\w++) *+:=", line.text)]))


def _assigned(line: _Line) -> str:
    """What stands before a line's last `=`, or between its `for` and `in`."""
    outer = line.outer.strip()
    looped, assigned = _LOOPED.match(outer), _ASSIGNED.match(outer)
    return " ".join(found[1] for found in (looped, assigned) if found)


def _before_a_dot(text: str) -> set[str]:
    return set(re.findall(r"\b(\w++)\.", text))
