"""Opens a database and brings it up to date or, where it cannot be written, opens it to read."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table

from db.copies import copy, copy_unlocked, save_copy
from db.revisions import migrate, revision_of, revisions
from db.storage import (
    FULL,
    LOCKED,
    NO_LOCKS,
    READ_ONLY,
    UNREACHABLE,
    Storage,
    StorageError,
    in_memory,
)

__all__ = ["Database", "StorageError", "insert_new", "insert_rows"]


class Database(Storage):
    """A database in the current format.

    An older one is first saved as an SQLite file, named after `backup_stem`, and then migrated.
    If that fails, or SQLite cannot open its files on a read-only or full disk, reads are served
    by an up-to-date copy in memory, and writes are refused.

    SQLite keeps a write-ahead log (WAL), except in a network or synced folder. There it uses its
    rollback journal, so that between writes the database is one whole file.
    """

    def __init__(
        self, url: str | Path, *, wait_seconds: float = 15, backup_stem: Path | None = None
    ) -> None:
        super().__init__(url, wait_seconds=wait_seconds)
        self.backup_stem = backup_stem or Path(str(self.engine.url.database))
        self.backup: Path | None = None
        """Where the database was saved, if opening it migrated it."""
        self.unwritable: str | None = None
        """Why writes are refused, if a copy in memory stands in for the database."""
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        if self.unwritable:
            raise StorageError(self.unwritable)
        with super().writing() as connection:
            yield connection

    def _prepare(self) -> None:
        if self.sqlite and _idle_and_read_only(self.name):
            # SQLite would leave read-only files beside it, which would stop later writers too.
            self._read_from_memory(f"The database {self.name} {READ_ONLY}", unlocked=True)
            return
        try:
            if self.shared_folder:
                self._switch_journal(self._leave_wal)
            with self.reading() as connection:
                found = self._revision(connection)
        except StorageError as error:
            # Even a reader needs to write SQLite's index of the WAL, a file beside the database.
            is_unwritable = error.cause in (FULL, READ_ONLY, NO_LOCKS, UNREACHABLE)
            if not (self.sqlite and is_unwritable and Path(self.name).is_file()):
                raise
            self._read_from_memory(str(error), unlocked=True)
            return
        try:
            if self.sqlite and not self.shared_folder:
                self._switch_journal(self._use_wal)
            if found != revisions()[-1]:
                self._upgrade()
        except StorageError as error:
            if found is None:
                raise
            self._read_from_memory(str(error), unlocked=False)

    def _revision(self, connection: Connection) -> str | None:
        found = revision_of(connection)
        if found is not None and found not in revisions():
            raise StorageError(
                f"The database {self.name} was made by a newer version of treegrade, and has "
                "been left untouched. Upgrade treegrade to open it."
            )
        return found

    def _upgrade(self) -> None:
        try:
            with self.writing() as connection:
                found = self._revision(connection)  # another process may have just migrated
                if found == revisions()[-1]:
                    return
                if found is not None:
                    self._back_up(connection, found)
                migrate(connection, "head")
        except BaseException:
            # Delete the copy if the database is unchanged, or each command would leave one more.
            if self.backup:
                with suppress(StorageError), self.reading() as connection:
                    if revision_of(connection) == found:
                        self.backup.unlink()
                        self.backup = None
            raise

    def _back_up(self, writer: Connection, revision: str) -> None:
        try:
            if self.sqlite:  # which copies nothing through a connection that is writing
                with self.reading() as reader:
                    self.backup = save_copy(reader, self.backup_stem, revision)
            else:
                self.backup = save_copy(writer, self.backup_stem, revision)
        except (OSError, StorageError) as error:
            why = f"{error.strerror}." if isinstance(error, OSError) else error
            raise StorageError(
                f"The database {self.name} cannot be written until it is upgraded, and it was not "
                f"upgraded because no backup could be saved in {self.backup_stem.parent.resolve()}"
                f": {why}"
            ) from error

    def _read_from_memory(self, reason: str, *, unlocked: bool) -> None:
        memory = in_memory()
        try:
            if unlocked:
                self.close()
                with self.explained():
                    copy_unlocked(Path(self.name), memory)
            else:
                with self.reading() as connection:
                    copy(connection, memory)
        finally:
            self.close()
            self.engine, self.sqlite = memory.engine, True
        with self.writing() as connection:
            if self._revision(connection) != revisions()[-1]:
                migrate(connection, "head")
        self.unwritable = reason

    def _use_wal(self) -> None:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()

    def _leave_wal(self) -> None:
        """Fold any WAL into the database. In exclusive mode that needs no shared memory."""
        with closing(sqlite3.connect(self.name, timeout=0)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            if connection.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",):
                with suppress(OSError):  # the WAL's index, if a crash or a copy left one
                    Path(f"{self.name}-shm").unlink()

    def _switch_journal(self, switch: Callable[[], None]) -> None:
        """Switch with retries: SQLite fails at once if another process is switching too."""
        deadline = time.monotonic() + self._wait
        while True:
            try:
                with self.explained():
                    switch()
                return
            except StorageError as error:
                if error.cause != LOCKED or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def _idle_and_read_only(path: str) -> bool:
    """Whether we may not write an SQLite file, and no other program has it open."""
    return (
        Path(path).is_file() and not os.access(path, os.W_OK) and not Path(f"{path}-shm").exists()
    )


def insert_rows(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def insert_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, skipping any that would break a unique constraint."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        connection.execute(sqlite.insert(table).on_conflict_do_nothing(), rows)
    else:
        from sqlalchemy.dialects import postgresql

        connection.execute(postgresql.insert(table).on_conflict_do_nothing(), rows)
