"""Marking as plain data in and plain data out, so that any process on any machine can do it."""

import json
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from exercises.parts import Code, Part
from exercises.stored_parts import load_parts
from exercises.text import Text
from grader import __version__
from grader.marking.code.marker import CodeItem, mark_code
from grader.marking.marks import PartMark, credit
from grader.marking.typed import mark_typed
from grader.sandbox.limits import Limits
from grader.sandbox.runner import warm_sandbox, why_no_sandbox
from grader.translation import translator

_ = translator("course")

State = Literal["settled", "pending", "unreadable", "error"]
_WORST_FIRST: tuple[State, ...] = ("error", "unreadable", "pending")

stored_parts = lru_cache(maxsize=256)(load_parts)
"""Cached, because all students have the same parts for a pinned item or a code item."""


@dataclass(frozen=True)
class AnswerToMark:
    """An answer's id, with its problem's parts and the typed text or test cases, as JSON."""

    answer: int
    parts: str | Code
    """A code item's one part may come loaded, which spares a worker the import of pydantic."""
    typed: str | None
    cases: str | None

    @property
    def loaded(self) -> tuple[Part, ...]:
        return stored_parts(self.parts) if isinstance(self.parts, str) else (self.parts,)


@dataclass(frozen=True)
class Job:
    """The answers of one attempt, and its code."""

    tasks: tuple[AnswerToMark, ...]
    files: Mapping[str, bytes]
    limits: Limits
    unchanged: tuple[CodeItem, ...] = ()
    """Impurities that were marked in an earlier attempt, for a gain to follow through on."""


@dataclass(frozen=True)
class MarkedAnswer:
    """An answer's marks, ready to store."""

    answer: int
    state: State
    credit: float
    parts: str
    reason: str | None = None
    """For the instructor: what went wrong on our side."""


def run_jobs(jobs: Sequence[Job], confined: bool) -> list[MarkedAnswer]:
    """Mark every answer. An exception gives that one job "error" marks, never wrong ones."""
    done = []
    for job in jobs:
        try:
            done += _run(job, confined)
        except Exception as error:
            done += failed(job, error)
    return done


def _run(job: Job, confined: bool) -> list[MarkedAnswer]:
    done, coded, asked = [], [], []
    for task in job.tasks:
        parts = task.loaded
        if isinstance(parts[0], Code) and task.cases and task.typed is None:
            coded.append(task)
            asked.append(CodeItem(parts[0], task.cases))
        else:
            done.append(marked(task.answer, mark_typed(parts, json.loads(task.typed or "{}"))))
    if not asked:
        return done
    marks = mark_code([*asked, *job.unchanged], job.files, job.limits, confined=confined)
    del marks[len(asked) :]
    for task, mark in zip(coded, marks, strict=True):
        done.append(marked(task.answer, [mark], mark.detail.get("fault")))
    return done


def marked(answer: int, marks: Sequence[PartMark], reason: str | None = None) -> MarkedAnswer:
    """Combine the marks of an answer's parts into one state and one credit."""
    verdicts = {mark.verdict for mark in marks}
    state: State = next((state for state in _WORST_FIRST if state in verdicts), "settled")
    return MarkedAnswer(answer, state, credit(marks), dump_marks(marks), reason)


def failed(job: Job, error: BaseException) -> list[MarkedAnswer]:
    """An "error" mark for each answer of a job that could not be marked."""
    note = _("We could not mark this answer. It is stored, and will be marked again.")
    return [
        marked(
            task.answer,
            [PartMark(part.id, "error", note=note) for part in task.loaded],
            f"{type(error).__name__}: {error}",
        )
        for task in job.tasks
    ]


def dump_marks(marks: Sequence[PartMark]) -> str:
    """Marks as the JSON that is stored. It is ASCII, whatever a student's code returned."""
    filled = [{name: value for name, value in vars(mark).items() if value} for mark in marks]
    return json.dumps(filled, default=vars, separators=(",", ":"))


@lru_cache(maxsize=1024)
def load_marks(stored: str) -> tuple[PartMark, ...]:
    def load(fields: dict[str, Any]) -> PartMark:
        for name in fields.keys() & {"read", "note", "reveal"}:
            fields[name] = Text(**fields[name])
        fields["mistakes"] = tuple(fields.get("mistakes", ()))
        return PartMark(**fields)

    return tuple(map(load, json.loads(stored)))


def why_unfit(version: str, confined: bool, libraries: Sequence[str] = ()) -> str | None:
    """Why this cluster worker must not mark for that version of treegrade, or None if it may."""
    if version != __version__:
        return f"it has treegrade {__version__}, not {version}"
    if confined and (reason := why_no_sandbox()):
        return f"it cannot confine code ({reason})"
    if missing := [name for name in libraries if name not in warm_sandbox(confined).libraries()]:
        return f"it lacks {', '.join(missing)}, which students' code can import on this machine"
    return None


def run_pickled(version: str, call: bytes) -> Any:
    """Run a call sent to a cluster. A worker may be upgraded at any time, so check the version."""
    if reason := why_unfit(version, confined=False):
        raise RuntimeError(reason)
    return pickle.loads(call)()
