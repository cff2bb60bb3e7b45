"""Which functions a submission answers, told from its text without parsing or running it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.starter import STUB, docstring, heading
from exercises.text import LANGUAGES
from grader.sandbox.program import read_program

Presence = Literal["written", "untouched", "absent"]


def is_code(name: str) -> bool:
    """Whether a file of this name is a script or a notebook."""
    return PurePosixPath(name.lower()).suffix in (".py", ".ipynb")


def presence(parts: Sequence[Code], files: Mapping[str, bytes]) -> dict[str, Presence]:
    """For each function, whether the student wrote it. When in doubt, they did."""
    try:
        text = "\n".join(file.text for file in read_program(files).files)
    except Refusal:  # the marker will say what is wrong with the file
        return {part.id: "written" for part in parts}
    ours = _docstring_lines(tuple(part for part in parts if part.id in text))
    lines = (line.rstrip() for line in unicodedata.normalize("NFKC", text).split("\n"))
    code = "\n".join(x for x in lines if x and x.lstrip() not in ours and x.lstrip()[0] != "#")
    return {part.id: _presence(part, f"\n{code}\n") for part in parts}


def _presence(part: Code, code: str) -> Presence:
    rest, stubs = re.subn(rf"\n{re.escape(heading(part))}\n[ \t]+{STUB}(?=\n(?![ \t]))", "", code)
    # Any use of the name may bind it, except a call.
    for use in re.finditer(rf"{part.id}\b(?<!\w{part.id})(\s*\()?", rest):
        before = rest[max(use.start() - 80, 0) : use.start()].rstrip(" \t\\\n")
        if not use[1] or before.endswith(("def", "class")):
            return "written"
    return "untouched" if stubs else "absent"


@lru_cache(maxsize=64)
def _docstring_lines(parts: tuple[Code, ...]) -> frozenset[str]:
    texts = (docstring(part, lang) for part in parts for lang in LANGUAGES)
    return frozenset(line.strip() for text in texts for line in text.splitlines())
