"""Copies a database of either kind, in whatever format it has, into an SQLite one."""

import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import cast

from sqlalchemy import Connection

from db.private_files import keep_private
from db.storage import Storage, StorageError
from db.transfer import describe, fill, rows_of

_SAVED = ".format-"


def copy(source: Connection, target: Storage) -> None:
    """Fill an empty SQLite database with all that the transaction `source` sees."""
    if source.dialect.name == "sqlite":
        _copy_pages(_driver(source), target)
    else:
        with target.writing() as connection:
            fill(connection, describe(source), partial(rows_of, source))


def copy_unlocked(path: Path, target: Storage) -> None:
    """Copy an SQLite file, with what is committed in its WAL, and write nothing beside it.

    No lock can be taken that way, so the copy counts only if the files did not change meanwhile.
    """
    path = path.resolve()
    wal, journal = (Path(f"{path}-{suffix}") for suffix in ("wal", "journal"))
    before = _stamp(path), _stamp(wal)
    if _stamp(wal) or _stamp(journal):
        # `immutable` would ignore these files. In exclusive mode the WAL's index is kept in memory.
        options = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    else:
        options = "immutable=1"
    # SQLite takes no host in a URI, so the server of a Windows share goes in the path.
    uri = re.sub("^file://(?!/)", "file:////", path.as_uri())
    with closing(sqlite3.connect(f"{uri}?{options}", uri=True)) as source:
        source.execute("PRAGMA locking_mode = EXCLUSIVE")
        _copy_pages(source, target)
        if (_stamp(path), _stamp(wal)) != before:
            raise StorageError(f"The database {path} changed while it was being read. Try again.")


def save_copy(source: Connection, stem: Path, revision: str) -> Path:
    """Save a private copy, whole or not at all, as `STEM.format-0001.20270315T120000Z`."""
    name = f"{stem}{_SAVED}{revision}"
    draft, path = Path(f"{name}.part"), Path(f"{name}.{datetime.now(UTC):%Y%m%dT%H%M%SZ}")
    _remove(draft)  # what a killed run left
    try:
        draft.touch(mode=0o600)
        keep_private(draft)
        with Storage(draft) as target:
            copy(source, target)
        draft.replace(path)
    finally:
        _remove(draft)
    return path


def saved_copies(stem: Path) -> list[Path]:
    """The files that `save_copy` has written, with any that it was killed while writing."""
    return sorted(p for p in stem.parent.iterdir() if p.name.startswith(stem.name + _SAVED))


def _copy_pages(source: sqlite3.Connection, target: Storage) -> None:
    source.execute("SELECT count(*) FROM sqlite_master").fetchall()  # its faults are the source's
    with target.explained(), target.engine.connect() as connection:
        source.backup(_driver(connection))


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _stamp(path: Path) -> tuple[int, int] | None:
    """A file's size and time, or None if it is missing or empty."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return (found.st_size, found.st_mtime_ns) if found.st_size else None


def _remove(database: Path) -> None:
    for suffix in ("-journal", "-wal", "-shm", ""):
        if (path := Path(f"{database}{suffix}")).exists():
            path.unlink()
