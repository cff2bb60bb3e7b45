"""An open course: its folder, settings, secret, kinds and database."""

import copy
import getpass
import hmac
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, false

from db import copies, models
from db.database import Database
from db.storage import MissingDriver, Storage, StorageError
from exercises.kind import Kind
from exercises.kinds.code import code_kind
from exercises.kinds.review import review_kind
from exercises.library import Library, load_library
from exercises.quiz.bank import load_bank
from exercises.refusal import Refusal
from exercises.text import Text
from grader.clock import now
from grader.course.config import read_config, read_toml
from grader.decoding import decode
from grader.extras import install_command
from grader.render.wording import shown_images
from grader.sandbox.limits import Limits


class Course:
    """A context manager that closes the database on exit. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = read_config(folder)
        self.zone = ZoneInfo(self.settings.timezone)
        self.limits = Limits(**self.settings.limits.model_dump())
        url = os.environ.get("TREEGRADE_DATABASE") or self.settings.database
        if url and url.startswith("sqlite:///"):
            url = f"sqlite:///{folder / url.removeprefix('sqlite:///')}"
        own = folder / "course.db"
        with refusing():
            self.database = Database(
                url or own, wait_seconds=self.settings.lock_seconds, backup_stem=own
            )
        if self.database.backup:  # said here, since it happens once, in whatever opens the course
            print(
                f"The database {self.database.name} was saved as {self.database.backup} before "
                "its upgrade to this version's format. Delete that copy once all is well.",
                file=sys.stderr,
                flush=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read transaction that sees one snapshot of the database."""
        with refusing(), self.database.reading() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A write transaction. Every other writer waits for it, so do nothing slow inside."""
        with refusing(), self.database.writing() as connection:
            yield connection

    def sync_conflict(self) -> str | None:
        """A warning, if a syncing program has left a second database such as `course (1).db`."""
        own, kind = Path(self.database.name), self.database.shared_folder
        if not (kind and (rivals := sorted(own.parent.glob(f"{own.stem}[ (_-]*{own.suffix}")))):
            return None
        return (
            f"{rivals[0]} may be a conflicting copy from {kind}, with work that {own.name} lacks. "
            f"Keep the right one as {own.name}, and move the other away."
        )

    def check_writable(self) -> None:
        """Refuse, with the reason, if the database takes no writes. This changes nothing."""
        with self.writing() as connection:
            connection.execute(models.instructor.delete().where(false()))

    def saved_copies(self) -> list[Path]:
        """The copies of the database that were saved before its upgrades."""
        return copies.saved_copies(self.database.backup_stem)

    @contextmanager
    def scratch_copy(self) -> Iterator[Self]:
        """This course on a private, temporary copy of its database. The folder is the real one."""
        with tempfile.TemporaryDirectory(prefix="treegrade-") as folder:
            path, scratch = Path(folder, "scratch.db"), copy.copy(self)
            with self.reading() as connection, Storage(path) as target:
                copies.copy(connection, target)
            with refusing():
                scratch.database = Database(path, wait_seconds=self.settings.lock_seconds)
            with scratch:
                yield scratch

    @cached_property
    def library(self) -> Library:
        """The built-in kinds, with the course's own `kinds/`, `tasks/` and `questions.toml`."""
        kinds = self._review_kind(), code_kind(self.folder / "tasks")
        return replace(load_library(*kinds, folder=self.folder / "kinds"), folder=self.folder)

    def reread_questions(self) -> None:
        """Take up an edit of `questions.toml`. If it is refused, the earlier bank stays."""
        kinds = {**self.library.kinds, "review": self._review_kind()}
        self.library = replace(self.library, kinds=kinds)

    def _review_kind(self) -> Kind[Any, Any]:
        path = self.folder / "questions.toml"
        if not path.is_file():
            return review_kind(load_bank())
        bank = load_bank({str(path): decode(path.read_bytes())})
        shown_images(self.folder, read_toml(path), str(path))
        return review_kind(bank)

    @cached_property
    def secret(self) -> bytes:
        """The key from which variants, hidden cases and login links are derived."""
        path = self.folder / "secret"
        secret = path.read_bytes().strip() if path.is_file() else b""
        if not secret:
            raise Refusal(f"{path} is missing or empty. Put back the course's own, from a backup.")
        return secret

    def seed(self, *names: str | int) -> int:
        """A 128-bit seed for these names, which nobody can work out without the secret."""
        return int.from_bytes(hmac.digest(self.secret, json.dumps(names).encode(), "sha256")[:16])

    def clock(self, moment: datetime) -> Text:
        """Format a time in the course's time zone."""
        local = moment.astimezone(self.zone)
        return Text(f"{local:%Y-%m-%d %H:%M}", f"{local:%d/%m/%Y %H:%M}")


def decision(reason: str | None = None, author: str | None = None) -> dict[str, object]:
    """The columns for who made a decision, why and when. The author defaults to `user_name`."""
    return {"author": author or user_name(), "reason": reason, "made_at": now()}


def user_name() -> str:
    """Who is at the terminal: TREEGRADE_AUTHOR, for staff who share an account, or the OS user."""
    try:
        return os.environ.get("TREEGRADE_AUTHOR", "").strip() or getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's or a service's user may have no name
        return "instructor"


@contextmanager
def refusing() -> Iterator[None]:
    """Turn a storage error into a `Refusal`, which is shown without a traceback."""
    try:
        yield
    except MissingDriver as error:
        raise Refusal(f"{error} Install it with: {install_command('postgres')}") from error
    except StorageError as error:
        raise Refusal(str(error)) from error
