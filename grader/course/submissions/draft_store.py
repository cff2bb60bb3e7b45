"""Keeps drafts in the database, so that they outlive the server and follow their student."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.autograding.background import editable
from grader.course.course import Course
from grader.course.grades.queries import code_of
from grader.course.grades.records import Attempt
from grader.course.submissions.drafts import PASTED, Draft, Files, Upload, Version, files_key
from grader.course.submissions.sent_files import code_files
from grader.course.submissions.submit import open_files
from grader.decoding import decode

CODE_PAGE = "(code)"
"""The page that a set's code items share. Any other page is named for its one item."""


def uploaded(files: Files, attempt: int | None = None) -> Version:
    """The version of a code page whose answer is these files. Refuses a damaged file."""
    text = editable(code_files(files))
    if list(files) == [PASTED]:  # give the editor back exactly what was typed in it
        text = decode(files[PASTED]).replace("\r\n", "\n").replace("\r", "\n")
    return Version(code=text, upload=Upload(files_key(files), sorted(files), text, attempt))


def sent_code(course: Course, attempt: Attempt) -> Version:
    with suppress(Refusal):  # a batch stores damaged files too
        return uploaded(code_of(course, attempt), attempt.pk)
    return Version()


@dataclass(frozen=True)
class DraftStore:
    """Reads and writes one student's draft of one page."""

    course: Course
    student: int
    set_id: str
    page: str
    empty: Draft
    """The draft of a student who has typed nothing since their latest answer."""

    def load(self) -> Draft:
        with self.course.reading() as connection:
            return self._read(connection)[1]

    def change(self, edit: Callable[[Draft], Draft], files: Files | None = None) -> Draft:
        """Apply an edit and return the result. `files` is the upload that it adds, as it came."""
        if edit(draft := self.load()) == draft:  # so as not to queue behind other writers
            return draft
        with self.course.writing() as connection:
            pk, draft = self._read(connection)
            draft = edit(draft)
            _write_files(connection, self._write(connection, pk, draft), draft, files or {})
        return draft

    def files(self, upload: Upload) -> dict[str, bytes]:
        """The files of an upload, with any zip unpacked."""
        if upload.attempt is None:
            query = select(db.draft_files.c.name, db.draft_files.c.content)
            query = query.filter_by(upload=upload.key).join(db.drafts).filter_by(**self._place)
        else:
            query = select(db.files.c.script, db.files.c.content)
            query = query.filter_by(attempt_pk=upload.attempt)
        with self.course.reading() as connection:
            found = {name: content for name, content in connection.execute(query) if name}
        return open_files(found) if upload.attempt is None else found

    @property
    def _place(self) -> dict[str, object]:
        return {"student_pk": self.student, "set_id": self.set_id, "page": self.page}

    def _read(self, connection: Connection) -> tuple[int | None, Draft]:
        row = connection.execute(db.drafts.select().filter_by(**self._place)).one_or_none()
        if row is None:
            return None, self.empty
        content = json.loads(row.content)
        unsent = content["unsent"] and _version(content["unsent"])
        aside = tuple(map(_version, content["aside"]))
        draft = replace(self.empty, revision=row.revision, aside=aside)
        if content["answer"] < draft.answer:  # an answer has come since, from the API or a batch
            return row.pk, draft.discarding(draft.sent.key).setting_aside(unsent)
        return row.pk, replace(draft, unsent=unsent)

    def _write(self, connection: Connection, pk: int | None, draft: Draft) -> int:
        content = {"answer": draft.answer, "unsent": draft.unsent, "aside": draft.aside}
        text = json.dumps(content, default=asdict)
        values = {"revision": draft.revision, "content": text, "saved_at": now()}
        if pk is not None:
            connection.execute(db.drafts.update().filter_by(pk=pk), values)
            return pk
        adding = db.drafts.insert().returning(db.drafts.c.pk)
        return int(connection.execute(adding, self._place | values).scalar_one())


def _write_files(connection: Connection, pk: int, draft: Draft, files: Files) -> None:
    """Store a new upload's bytes, and delete those that no version needs any more."""
    versions = filter(None, (draft.unsent, *draft.aside))
    needed = {v.upload.key for v in versions if v.upload and v.upload.attempt is None}
    own = db.draft_files.c
    stored = set(connection.scalars(select(own.upload).filter_by(draft_pk=pk)))
    for key in stored - needed:
        connection.execute(db.draft_files.delete().filter_by(draft_pk=pk, upload=key))
    rows = [
        {"draft_pk": pk, "upload": key, "name": name, "content": data}
        for key in needed - stored
        for name, data in files.items()
    ]
    insert_rows(connection, db.draft_files, rows)


def _version(stored: dict[str, Any]) -> Version:
    return replace(Version(**stored), upload=stored["upload"] and Upload(**stored["upload"]))
