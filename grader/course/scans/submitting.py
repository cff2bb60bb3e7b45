"""Turns each scanned paper into one attempt, by the same path as any typed answers.

When a paper changes, because a box is checked or a lost page turns up, a new attempt replaces its
last one, which is voided. So a correction counts under any `keep` and any limit of attempts.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from db import models as db
from db.amended import IS_VOID, SCAN_IS_VOID
from grader.course.autograding.executors import JobRunner
from grader.course.course import Course, decision
from grader.course.grades.faults import Fault
from grader.course.people.teams import load_holder, load_members
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variant_codes import free_spare_papers
from grader.course.problem_sets.variants import Variant, load_papers
from grader.course.submissions.imports import RunningImport
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import submit
from grader.files import digest
from grader.translation import translator

_ = translator("scans")

RECORD = "(scan).json"
"""The file of an attempt that says what the machine read in each box, and who checked it."""

_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class _Sheet:
    """A scanned paper as it stands."""

    row: Row[Any]
    paper: Variant
    pages: Sequence[Any]
    boxes: Sequence[Any]

    def typed(self) -> dict[str, dict[str, str]]:
        """The answers to each item that is wholly scanned and checked."""
        known = defaultdict[str, dict[str, str]](dict)
        for box in self.boxes:
            if box.text is not None:
                known[box.item_id][box.part_id] = box.text
        return {
            item: {part: text for part, text in known[item].items() if text}
            for item, problem in self.paper.problems.items()
            if any(known[item].values()) and all(part.id in known[item] for part in problem.parts)
        }

    def faults(self) -> Iterator[Fault]:
        """What keeps the grade provisional."""
        if any(box.text is None for box in self.boxes):
            said = _("Some answers on the scanned paper are still to be checked by a person.")
            yield Fault(said.en, said.pt, "unchecked")
        if len({page.number for page in self.pages}) < self.row.printed_pages:
            seen = {(box.item_id, box.part_id) for box in self.boxes}
            for item, problem in self.paper.problems.items():
                if any((item, part.id) not in seen for part in problem.parts):
                    said = _("A page with answers to {item} has not been scanned.", item=item)
                    yield Fault(said.en, said.pt, "unscanned", item)

    def record(self) -> bytes:
        boxes = {
            f"{box.item_id}.{box.part_id}": {
                "read": box.proposed,
                "kept": box.text,
                "checked_by": box.checked_by,
            }
            for box in self.boxes
            if box.kind == "typed"
        }
        whole = {"scan": self.row.pk, "revision": self.row.revision, "boxes": boxes}
        return json.dumps(whole, indent=1, ensure_ascii=False).encode()


def submit_changed(course: Course, problem_set: ProblemSet) -> None:
    """Bring every scanned paper's attempt up to date. This also finishes an interrupted run."""
    s = db.scanned_papers.c
    changed = select(s.pk).where(s.set_id == problem_set.id, s.submitted < s.revision)
    with _one_at_a_time:
        with course.reading() as connection:
            keys = connection.scalars(changed.where(~SCAN_IS_VOID).order_by(s.pk)).all()
        for key in keys:
            _submit(course, problem_set, key)


def withdraw(connection: Connection, attempt: int | None) -> None:
    """Void an attempt that no longer stands for its paper."""
    if attempt and connection.scalar(
        select(db.attempts.c.pk).filter_by(pk=attempt).where(~IS_VOID)
    ):
        made = decision("Replaced by a later reading of the scanned paper.", "treegrade")
        row = {"attempt_pk": attempt, "action": "void", "whole_import": False}
        connection.execute(db.amendments.insert(), row | made)


def _submit(course: Course, problem_set: ProblemSet, key: int) -> None:
    with course.reading() as connection:
        sheet = _load(connection, problem_set, key)
        owner = sheet and sheet.row.student_pk
        students = load_members(connection, [owner]) if owner else []
    if not (sheet and students):
        return
    typed, record = sheet.typed(), sheet.record()
    submission = Submission(
        students[0],
        sheet.pages[0].source,
        typed=typed,
        variant_code=sheet.paper.variant if typed else None,
        faults=tuple(sheet.faults()),
        attachments={RECORD: record},
    )
    batch = RunningImport(problem_set.id, Path(), None, number=sheet.row.import_number)
    list(submit(course, problem_set, [[submission]], JobRunner(), refuse_faults=False, batch=batch))
    with course.writing() as connection:
        holder = load_holder(connection, problem_set.id, students[0].pk)
        own = select(db.attempts.c.pk).filter_by(student_pk=holder, set_id=problem_set.id)
        attempt = connection.scalar(own.where(db.attempts.c.digests.contains(digest(record))))
        _replace_attempt(connection, sheet.row, attempt)
        free_spare_papers(connection, problem_set.id)


def _replace_attempt(connection: Connection, read: Row[Any], attempt: int | None) -> None:
    """Make this the paper's attempt, unless another process has stored a later revision."""
    current = connection.execute(db.scanned_papers.select().filter_by(pk=read.pk)).first()
    if current and current.submitted < read.revision:
        withdraw(connection, current.attempt_pk)
        change = db.scanned_papers.update().filter_by(pk=read.pk)
        connection.execute(change.values(attempt_pk=attempt, submitted=read.revision))
    elif current and current.attempt_pk != attempt:
        withdraw(connection, attempt)


def _load(connection: Connection, problem_set: ProblemSet, key: int) -> _Sheet | None:
    p, b = db.scanned_pages.c, db.scanned_boxes.c
    if not (row := connection.execute(db.scanned_papers.select().filter_by(pk=key)).first()):
        return None  # its student has just been erased
    [paper] = load_papers(connection, problem_set, db.papers.c.pk == row.paper_pk)
    pages = select(p.number, p.source).filter_by(scanned_paper_pk=key).order_by(p.number)
    boxes = select(b.item_id, b.part_id, b.kind, b.proposed, b.text, b.checked_by).order_by(b.pk)
    boxes = boxes.filter_by(scanned_paper_pk=key)
    return _Sheet(row, paper, connection.execute(pages).all(), connection.execute(boxes).all())
