"""Marks files on the user's own machine, for `check` and `practice`. Nothing is stored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.catalogue import TASKS, Entry
from exercises.text import joined
from grader.marking.code.feedback import mark_blank
from grader.marking.code.marker import CodeItem, mark_code
from grader.marking.code.presence import (
    absent_mark,
    code_text,
    presence,
    renaming_advice,
    similar_name,
)
from grader.marking.marks import PartMark
from grader.marking.results import ItemResult, Result
from grader.sandbox.limits import MAX_FILE_MB, MAX_FILES, Limits
from grader.sandbox.program import imported_paths, read_program, read_sources
from grader.sandbox.runner import why_own_code_is_unconfined
from grader.translation import translator

_ = translator("code")

_MODULE_ENDS = (".py", "/__init__.py")
_WITH_LABELS = {"entropy": "labels", "gini": "labels", "information_gain": "labels, groups"}
"""For each task that takes class counts, the arguments of its version that takes labels."""


@dataclass(frozen=True)
class LocalFiles:
    """`named` are the files that the user gave; `all` adds the local modules that they import."""

    named: Mapping[str, bytes]
    all: Mapping[str, bytes]


def read_files(paths: Sequence[Path]) -> LocalFiles:
    """Read a user's files, refusing any that is not a program (a course would still store it)."""
    named = _read_all(paths)
    files = _with_own_modules(named, [path.parent for path in paths])
    read_program(files)
    return LocalFiles(named, files)


def mark_locally(
    asked: Sequence[CodeItem], files: Mapping[str, bytes], limits: Limits, starter: str = ""
) -> list[PartMark]:
    """A mark for each part, as `submit` gives it. Code is confined where this machine can."""
    parts, code = [one.part for one in asked], code_text(files)
    states = presence(parts, files, starter)
    written = [one for one, state in zip(asked, states, strict=True) if state == "written"]
    confined = bool(written) and not why_own_code_is_unconfined()
    marks = iter(mark_code(written, files, limits, confined=confined) if written else ())
    names = [part.id for part in parts]

    def mark(part: Code, state: str) -> PartMark:
        if state == "absent":
            return absent_mark(part, similar_name(part.id, code, names))
        return next(marks) if state == "written" else mark_blank(part)

    return list(map(mark, parts, states))


def check_files(paths: Sequence[Path]) -> Result:
    """Mark each built-in task that the files define, for one point each."""
    files = read_files(paths)
    if not (items := check_tasks(TASKS.values(), files)):
        raise nothing_to_check(files, [entry.part() for entry in TASKS.values()])
    return Result(None, None, tuple(items), released=True)


def check_tasks(entries: Iterable[Entry], files: LocalFiles) -> list[ItemResult]:
    """The result of each of these tasks that the files define."""
    code = code_text(files.all)
    parts = [entry.part() for entry in entries if entry.name in code]
    states = presence(parts, files.named)
    if set(states) == {"absent"}:  # as after `from mine import *`
        states = presence(parts, files.all)
    parts = [part for part, state in zip(parts, states, strict=True) if state != "absent"]
    marks = mark_locally(list(map(CodeItem, parts)), files.all, Limits())
    return [
        _result(*_on_labels(part, mark, files.all))
        for part, mark in zip(parts, marks, strict=True)
        # Skip a function that is only mentioned, but report one whose definition failed to load.
        if mark.failure != "missing-function" or re.search(rf"\bdef +{part.id}\b", code)
    ]


def nothing_to_check(files: LocalFiles, parts: Sequence[Code]) -> Refusal:
    code, names = code_text(files.all), [part.id for part in parts]
    fact = _(
        "{files}: no function here has the name of a task. Use one of: {names}.",
        files=", ".join(files.named),
        names=", ".join(dict.fromkeys(part.label.en for part in parts)),
    )
    similar = {name: similar_name(name, code, names) for name in names}
    miscased = [(name, found) for name, found in similar.items() if found.lower() == name.lower()]
    return Refusal(joined("\n", [fact, *(x for pair in miscased for x in renaming_advice(*pair))]))


def _result(part: Code, mark: PartMark) -> ItemResult:
    return ItemResult(mark.id, mark.credit, 1, (part,), (mark,))


def _on_labels(part: Code, mark: PartMark, files: Mapping[str, bytes]) -> tuple[Code, PartMark]:
    """If a failed function seems to take labels instead of counts, mark it again on labels."""
    if mark.credit or not (arguments := _WITH_LABELS.get(part.task)):
        return part, mark
    entry = TASKS[part.task]
    other = entry.part(task=entry.task(call=f"{part.id}({arguments})"))
    [again] = mark_locally([CodeItem(other)], files, Limits())
    is_named = again.mistakes and "labels-as-counts" not in again.mistakes
    if not (
        again.credit or "counts-as-labels" in mark.mistakes or (is_named and not mark.mistakes)
    ):
        return part, mark
    note = _(
        "This function takes labels, where {usual} takes counts, so it was checked as {call}. "
        "See which of the two your assignment passes.",
        usual=part.label,
        call=other.label,
    )
    return other, replace(again, note=joined("\n", filter(None, [note, again.note])))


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
    """Add the modules in `folders` that the files import, directly or indirectly."""
    files, waiting = dict(given), list(given)
    while waiting and len(files) <= MAX_FILES:
        name = waiting.pop()
        for module in imported_paths(read_sources(name, files[name])[0].text):
            near = (Path(name).parent / module, Path(module))
            for own in (f"{stem.as_posix()}{end}" for stem in near for end in _MODULE_ENDS):
                path = next((f / own for f in folders if (f / own).is_file()), None)
                if path and own not in files:
                    files[own] = _read(path)
                    waiting.append(own)
    return files
