"""Connects to SQLite or PostgreSQL, hands out transactions, and explains their failures."""

import re
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from db.shared_folders import shared_folder

_WRITE_LOCK = f"SELECT pg_advisory_xact_lock({0x74726565})"  # such locks are named by numbers

_SHARE_WITH_CARE = (
    "Use the course from one computer at a time, and if this recurs, move it to a folder on this "
    "computer's own disk."
)
_SAFE = "Nothing that was stored is lost."
LOCKED = f"is locked by another program. Close it or wait, and try again. {_SAFE}"
FULL = f"cannot be written: the disk is full or failing. Free some space and try again. {_SAFE}"
READ_ONLY = "cannot be opened for writing. Check its permissions, its folder's and its disk's."
NO_LOCKS = (
    "cannot be locked, as happens in some network and synced folders. "
    f"Move the course to a folder on this computer's own disk. {_SAFE}"
)
UNREACHABLE = f"cannot be read or written. Check your connection and quota, and try again. {_SAFE}"
_DAMAGED = "is damaged, or is not a database. Restore a backup."
# SQLite's extended and primary result codes, and PostgreSQL's SQLSTATEs.
_CAUSES: dict[int | str, str] = {
    sqlite3.SQLITE_IOERR_LOCK: NO_LOCKS,
    sqlite3.SQLITE_IOERR_RDLOCK: NO_LOCKS,
    sqlite3.SQLITE_IOERR_UNLOCK: NO_LOCKS,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK: NO_LOCKS,
    sqlite3.SQLITE_IOERR_SHMLOCK: NO_LOCKS,
    sqlite3.SQLITE_IOERR_SHMMAP: NO_LOCKS,
    sqlite3.SQLITE_PROTOCOL: NO_LOCKS,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: FULL,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    "55P03": LOCKED,
    "53100": FULL,
    "25006": "cannot be written: its server is a standby, or is set to be read-only.",
}


class StorageError(Exception):
    """The database cannot be used now. The message names it, the cause and the fix."""

    def __init__(self, message: str, cause: str | None = None) -> None:
        super().__init__(message)
        self.cause = cause


class MissingDriver(StorageError):
    """PostgreSQL's driver is not installed."""


class Storage:
    """A database as it is found, with one writer at a time. Threads may share it."""

    def __init__(self, url: str | Path | URL, *, wait_seconds: float = 15) -> None:
        address = url if isinstance(url, URL) else _address(url)
        self.sqlite = address.get_backend_name() == "sqlite"
        # The name shown in messages leaves out the URL's query, which may hold a password.
        public = address.set(drivername="postgresql", query={})
        self.name = str(address.database if self.sqlite else public)
        self._wait = wait_seconds
        # SQLite polls for its lock, so a thread could starve unless threads queue here first.
        self._write_lock = threading.Lock()
        self.engine = _sqlite(address, wait_seconds) if self.sqlite else _postgresql(address)

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read transaction that sees one snapshot. Only in a shared folder do writers wait."""
        with self.explained(), self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.sqlite else self._set("REPEATABLE READ"))
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A write transaction. Only one runs at a time, so what it reads cannot go stale."""
        if not self._write_lock.acquire(timeout=self._wait):
            raise StorageError(f"The database {self.name} {LOCKED}", LOCKED)
        try:
            with self.explained(), self.engine.begin() as connection:
                # At a stricter level the snapshot would date from before the wait for the lock,
                # and so would miss what the previous writer stored.
                connection.exec_driver_sql(
                    "BEGIN IMMEDIATE"
                    if self.sqlite
                    else f"{self._set('READ COMMITTED')}; {_WRITE_LOCK}"
                )
                yield connection
        finally:
            self._write_lock.release()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into a `StorageError`."""
        try:
            yield
        except IntegrityError:
            raise
        except (DBAPIError, sqlite3.Error) as error:
            fault = error.orig if isinstance(error, DBAPIError) else error
            extended = getattr(fault, "sqlite_errorcode", 0)
            code = getattr(fault, "sqlstate", extended if extended in _CAUSES else extended % 256)
            cause = _CAUSES.get(code, f"cannot be used: {str(fault).strip()}")
            if code == sqlite3.SQLITE_IOERR and self.shared_folder:
                cause = UNREACHABLE
            raise StorageError(self._message(cause), cause) from error

    @cached_property
    def shared_folder(self) -> str | None:
        """The kind of network or synced folder that an SQLite file is in, if it is in one."""
        return shared_folder(Path(self.name)) if self.sqlite else None

    def _message(self, cause: str) -> str:
        if not self.shared_folder or cause in (FULL, READ_ONLY):
            return f"The database {self.name} {cause}"
        advice = "" if cause == NO_LOCKS else f" {_SHARE_WITH_CARE}"
        return f"The database {self.name}, in {self.shared_folder}, {cause}{advice}"

    def _set(self, isolation: str) -> str:
        """Settings for one transaction: behind PgBouncer, the next may get another session."""
        timeout = max(1, round(self._wait * 1000))
        return f"SET TRANSACTION ISOLATION LEVEL {isolation}; SET LOCAL lock_timeout = {timeout}"


def in_memory() -> Storage:
    """An empty SQLite database that needs no disk, and lasts until it is closed."""
    query = {"mode": "memory", "cache": "shared", "uri": "true"}
    return Storage(URL.create("sqlite", database=f"file:{secrets.token_hex(8)}", query=query))


def _address(url: str | Path) -> URL:
    if isinstance(url, Path):
        return URL.create("sqlite", database=str(url))
    fault = StorageError("The database must be a URL such as postgresql://USER@HOST/NAME.")
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise fault from None
    if address.get_backend_name() in ("postgresql", "postgres"):
        if re.match(
            r"[^:]*://[^:/]*:[^@]*@.*@", url
        ):  # part of the password would show as the host
            raise StorageError("In the database's URL, write a password's @ as %40.")
        return address.set(drivername="postgresql+psycopg")
    if address.drivername == "sqlite" and address.database not in (None, "", ":memory:"):
        return address
    raise fault


def _sqlite(address: URL, wait_seconds: float) -> Engine:
    # With no isolation level the driver leaves BEGIN to us.
    arguments = {"timeout": wait_seconds, "isolation_level": None, "check_same_thread": False}
    engine = create_engine(address, connect_args=arguments, poolclass=QueuePool, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA temp_store = MEMORY")  # or a large sort fails on a full disk

    return engine


def _postgresql(address: URL) -> Engine:
    # A prepared statement belongs to a session, which PgBouncer shares out among its clients.
    arguments = {"connect_timeout": 10, "prepare_threshold": None}
    try:
        return create_engine(address, connect_args=arguments, pool_pre_ping=True, max_overflow=-1)
    except ImportError as error:
        raise MissingDriver("PostgreSQL needs the `postgres` extra.") from error
