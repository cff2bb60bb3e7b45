"""Works out which items a submission answers from its text, without parsing or running it."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.catalogue import call_of
from exercises.tasks.starter import starter
from exercises.text import LANGUAGES, Text, joined
from grader.marking.marks import PartMark
from grader.sandbox.program import read_program
from grader.translation import translator

_ = translator("code")

Presence = Literal["written", "untouched", "absent"]
Definitions = dict[str, set[str]]
"""For each name, the text of each statement that defines it."""

_DEFINITION = re.compile(r"(?m)^([ \t]*)def +(\w+)|^(\w+) *=(?!=)")
_DOCSTRING = re.compile(r'(?s)(?<=:\n)[ \t]+"""(?:(?!""").)*"""\n')


def is_code(name: str) -> bool:
    return PurePosixPath(name.lower()).suffix in (".py", ".ipynb")


def presence(
    parts: Sequence[Code], files: Mapping[str, bytes], own_starter: str = ""
) -> list[Presence]:
    """For each part, whether the student wrote it. A doubtful case counts as written.

    A part is "untouched" if it, and all that it uses, still match our starter or the instructor's.
    """
    try:
        code = _bare(code_text(files))
    except Refusal:  # `mark_code` will say what is wrong with the file
        return ["written"] * len(parts)
    handed_out = _handed_out(tuple(parts), own_starter)
    definitions: Definitions = {}
    rest = code
    if any(name in code for name in handed_out):
        for name, text in _definitions(code):
            if text in handed_out.get(name, ()):
                rest = rest.replace(f"\n{text}\n", "\n", 1)
            definitions.setdefault(name, set()).add(text)
    return [_presence(part, rest, definitions, handed_out) for part in parts]


def code_text(files: Mapping[str, bytes]) -> str:
    return read_program(files).text


def similar_name(name: str, code: str, taken: Collection[str] = ()) -> str:
    """The function or class in `code` that was probably meant to be `name`, or "" if none."""
    found = re.findall(r"\b(?:def|class) +(\w{1,60})", code)
    others = {other.lower(): other for other in found if other not in taken}
    return "".join(others[close] for close in get_close_matches(name.lower(), others, n=1))


def renaming_advice(name: str, similar: str) -> list[Text]:
    """What to tell a student whose code lacks `name`, and has `similar`."""
    if similar == name:
        return [_("Define it at the left margin, outside any class or other function.")]
    advice = _(
        "Your code defines {found}. Did you mean {name}? Rename it.", found=similar, name=name
    )
    return [advice] if similar else []


def absent_mark(part: Code, similar: str) -> PartMark:
    """The mark to show for a part that the code does not define."""
    fact = _("The code has no function {name}. No attempt was spent on it.", name=part.id)
    note = joined("\n", [fact, *renaming_advice(part.id, similar)])
    return PartMark(part.id, "blank", note=note, failure="missing-function")


def _presence(part: Code, rest: str, definitions: Definitions, handed_out: Definitions) -> Presence:
    """`rest` is the code without the definitions that are unchanged from the starter."""
    call = call_of(part.spec)
    names = [each.name for each in call.definitions]
    if any(each.owner and not re.search(rf"\b{each.owner}\b", rest) for each in call.definitions):
        return "absent"
    if any(_may_bind(name, rest, name in definitions) for name in names):
        return "written"
    if not definitions.keys() & names:  # a class may inherit its methods
        return "written" if call.main not in names else "absent"
    used, waiting = set(names), list(names)
    while waiting:
        texts = definitions.get(name := waiting.pop(), set())
        if not texts <= handed_out.get(name, set()):
            return "written"
        for word in set(re.findall(r"\w+", " ".join(texts))) - used:
            used.add(word)
            waiting.append(word)
    return "untouched"


def _may_bind(name: str, code: str, is_defined: bool) -> bool:
    """Whether `code` may define `name`. A call does not, nor a variable named like a function."""
    for use in re.finditer(rf"{name}\b(?<!\w{name})(\s*\()?", code):
        before = code[max(use.start() - 80, 0) : use.start()]
        if before.rstrip(" \t\\\n").endswith(("def", "class")):
            return True
        line = before.rpartition("\n")[2]
        is_incidental = (
            is_defined and line and not re.search(r"\b(?:import|as)\b|\[['\"]$|\.$", line)
        )
        if not use[1] and not is_incidental:
            return True
    return False


def _bare(code: str) -> str:
    """Code without comments and blank lines, or docstrings, which differ between our versions."""
    lines = (line.rstrip() for line in unicodedata.normalize("NFKC", code).split("\n"))
    kept = "".join(f"{line}\n" for line in lines if line and line.lstrip()[0] != "#")
    return _DOCSTRING.sub("", f"\n{kept}")


def _definitions(code: str) -> Iterator[tuple[str, str]]:
    """Each function or method, and each top-level assignment, with all its lines."""
    for found in _DEFINITION.finditer(code):
        indent = len(found[1] or "")
        end = re.compile(rf"\n(?![ \t]{{{indent + 1}}}|[ \t]*[)\]}}])").search(code, found.end())
        yield found[2] or found[3], code[found.start() : end.start() if end else None]


@lru_cache(maxsize=64)
def _handed_out(parts: tuple[Code, ...], own_starter: str) -> Definitions:
    texts = [own_starter, *(starter(parts, lang) for lang in LANGUAGES)]
    definitions: Definitions = {}
    for name, text in _definitions(_bare("\n".join(texts))):
        definitions.setdefault(name, set()).add(text)
    return definitions
