"""Marks a learner's own files, with no course: every task whose function they define."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from exercises.refusal import Refusal
from exercises.tasks.catalogue import TASKS
from grader.marking.code.marker import practise_code
from grader.marking.code.presence import presence
from grader.marking.results import ItemResult, Result
from grader.sandbox.limits import MAX_FILE_MB, MAX_FILES, Limits
from grader.sandbox.program import read_program, read_source
from grader.sandbox.runner import why_no_sandbox
from grader.translation import translator

_ = translator("code")

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w.,* \t]*)")
_MODULE_ENDS = (".py", "/__init__.py")


def check_files(paths: Sequence[Path]) -> Result:
    """A point for each task. The code is confined where this machine can do that."""
    given = _read_all(paths)
    files = _with_own_modules(given, [path.parent for path in paths])
    read_program(files)  # here a file that is no program is refused, where a course would mark it
    parts = [task.part() for task in TASKS.values()]
    found = presence(parts, given)
    if set(found.values()) == {"absent"}:  # as after `from mine import *`
        found = presence(parts, files)
    asked = [part for part in parts if found[part.id] != "absent"]
    marks = practise_code(asked, files, Limits(), confined=not why_no_sandbox()) if asked else []
    items = [
        ItemResult(mark.id, mark.credit, 1, (part,), (mark,))
        for part, mark in zip(asked, marks, strict=True)
        if mark.failure != "missing-function" or _has_def(mark.id, files)
    ]
    if not items:
        raise Refusal(
            _(
                "{files}: no function here has the name of a task. Use one of: {names}.",
                files=", ".join(given),
                names=", ".join(part.label.en for part in parts),
            )
        )
    return Result(None, None, tuple(items), released=True)


def _read_all(paths: Sequence[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in paths:
        data = _read(path)
        if files.setdefault(path.name, data) != data:
            raise Refusal(_("Two files are called {name}. Check one at a time.", name=path.name))
    return files


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_MB * 2**20 + 1)  # enough for it to be refused as too large


def _with_own_modules(given: dict[str, bytes], folders: Sequence[Path]) -> dict[str, bytes]:
    """Adds the modules that the files import from beside them, and those that these import."""
    files, waiting = dict(given), list(given)
    while waiting and len(files) <= MAX_FILES:
        name = waiting.pop()
        for module in _imported(read_source(name, files[name]).text):
            near = (Path(name).parent / module, Path(module))
            for own in (f"{stem.as_posix()}{end}" for stem in near for end in _MODULE_ENDS):
                path = next((f / own for f in folders if (f / own).is_file()), None)
                if path and own not in files:
                    files[own] = _read(path)
                    waiting.append(own)
    return files


def _imported(code: str) -> Iterator[str]:
    """The paths that the imports could mean: `from a.b import c` gives a, a/b and a/b/c."""
    for package, names in _IMPORT.findall(code):
        for name in re.findall(r"(?:^|,)\s*([\w.]*)", names):
            steps = re.findall(r"\w{1,60}", f"{package}.{name}")[:8]  # or it is too long for a path
            yield from accumulate(steps, "{}/{}".format)


def _has_def(function: str, files: dict[str, bytes]) -> bool:
    """A name that is only mentioned is no answer, but a definition that failed is one."""
    return any(re.search(rf"\bdef +{function}\b", f.text) for f in read_program(files).files)
