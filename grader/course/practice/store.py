"""A learner's practice attempts. They have a table of their own, which no grade ever reads."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection

from db.database import Database, StorageError
from db.models import practice
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.practice.topics import Exercise
from grader.marking.job import dump_marks, load_marks
from grader.marking.marks import UNSETTLED, PartMark, credit
from grader.translation import translator

_ = translator("study")


class Store(Protocol):
    """A course, or a personal database."""

    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self) -> AbstractContextManager[Connection]: ...


@dataclass(frozen=True)
class Learner:
    """Whose practice it is. `student` is a primary key, or None in a personal database."""

    store: Store
    student: int | None = None


@dataclass(frozen=True)
class Try:
    """One answer to a practice problem, with its marks."""

    topic: str
    seed: int
    section: str
    typed: Mapping[str, str]
    marks: tuple[PartMark, ...]

    @property
    def right(self) -> bool:
        return credit(self.marks) == 1

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(name for mark in self.marks for name in mark.mistakes))


@contextmanager
def lone_learner(folder: Path) -> Iterator[Learner]:
    """A learner outside any course, stored in `folder/practice.db`, which is created if needed."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with Database(folder / "practice.db") as database:
            yield Learner(database)
    except StorageError as error:
        advice = _("Your practice record cannot be used. Set TREEGRADE_HOME to start another.")
        raise Refusal(_("{advice} ({cause})", advice=advice, cause=error)) from error


def record(
    learner: Learner, exercise: Exercise, typed: Mapping[str, str], marks: Sequence[PartMark]
) -> None:
    """Store a try, unless it could not be marked or repeats the previous one."""
    if any(mark.verdict in UNSETTLED for mark in marks):
        return
    stored = dump_marks(marks)
    with learner.store.writing() as connection:
        latest = _load(connection, learner, exercise)[-1:]
        if not any(last.typed == typed and dump_marks(last.marks) == stored for last in latest):
            row = {
                "student_pk": learner.student,
                "topic": exercise.topic.id,
                "seed": exercise.seed,
                "section": exercise.topic.section,
                "typed": json.dumps(dict(typed)),
                "parts": stored,
                "made_at": now(),
            }
            connection.execute(practice.insert(), row)


def tries(learner: Learner, exercise: Exercise | None = None) -> list[Try]:
    """The learner's tries at one problem or at all, oldest first."""
    with learner.store.reading() as connection:
        return _load(connection, learner, exercise)


def _load(connection: Connection, learner: Learner, exercise: Exercise | None) -> list[Try]:
    own = practice.c
    query = practice.select().where(own.student_pk == learner.student).order_by(own.pk)
    if exercise:
        query = query.where(own.topic == exercise.topic.id, own.seed == exercise.seed)
    return [
        Try(row.topic, row.seed, row.section, json.loads(row.typed), load_marks(row.parts))
        for row in connection.execute(query)
    ]
