"""Opens a database, brings it up to date, and hands out transactions."""

import re
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

MIGRATIONS = Path(__file__).parent / "migrations"
WRITE_LOCK = 0x74726565  # PostgreSQL's advisory locks are named by numbers

_SAFE = "Nothing that was stored is lost."
_LOCKED = f"is locked by another program. Close it or wait, and try again. {_SAFE}"
_FULL = f"cannot be written: the disk is full or failing. Free some space and try again. {_SAFE}"
_DAMAGED = "is damaged, or is not a database. Restore a backup."
_READ_ONLY = "cannot be opened for writing. Check its permissions and its folder's."
# SQLite's primary result codes, and PostgreSQL's SQLSTATEs.
_CAUSES = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    "55P03": _LOCKED,
    "53100": _FULL,
}


class StorageError(Exception):
    """The database cannot be used now. The message names it, the cause and the fix."""


class MissingDriver(StorageError):
    """PostgreSQL's driver is not installed."""


class Database:
    """SQLite or PostgreSQL, with one writer at a time. Threads may share it."""

    def __init__(self, url: str | Path, *, wait_seconds: float = 15) -> None:
        address = _address(url)
        self.sqlite = address.get_backend_name() == "sqlite"
        # The name shown in messages leaves out the URL's query, which may hold a password.
        public = address.set(drivername="postgresql", query={})
        self.name = address.database if self.sqlite else str(public)
        self._wait = wait_seconds
        # SQLite polls for its lock, so a thread could starve unless threads queue here first.
        self._write_lock = threading.Lock()
        self.engine = (_sqlite if self.sqlite else _postgresql)(address, wait_seconds)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read transaction that sees one snapshot and blocks no writer."""
        with self._explained(), self.engine.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A write transaction. Only one runs at a time, so what it reads cannot go stale."""
        if not self._write_lock.acquire(timeout=self._wait):
            raise StorageError(f"The database {self.name} {_LOCKED}")
        try:
            with self._explained(), self.engine.begin() as connection:
                connection.exec_driver_sql(
                    "BEGIN IMMEDIATE"
                    if self.sqlite
                    else f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
                )
                yield connection
        finally:
            self._write_lock.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            code = getattr(error.orig, "sqlstate", getattr(error.orig, "sqlite_errorcode", 0) % 256)
            cause = _CAUSES.get(code, f"cannot be used: {str(error.orig).strip()}")
            raise StorageError(f"The database {self.name} {cause}") from error

    def _prepare(self) -> None:
        with self.reading() as connection:
            current = self._is_current(connection)
        if self.sqlite:
            self._use_wal()
        if not current:
            with self.writing() as connection:
                if not self._is_current(connection):  # another process may have just migrated
                    migrate(connection, "head")

    def _is_current(self, connection: Connection) -> bool:
        if not inspect(connection).has_table("alembic_version"):
            return False
        known = revisions()
        found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found is not None and found not in known:
            raise StorageError(
                f"The database {self.name} was made by a newer version of treegrade, and has "
                "been left untouched. Upgrade treegrade to open it."
            )
        return bool(found == known[-1])

    def _use_wal(self) -> None:
        """Switch to WAL, with retries: SQLite fails at once if another process is switching too."""
        deadline = time.monotonic() + self._wait
        while True:
            try:
                with self._explained(), self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
                return
            except StorageError as error:
                if _LOCKED not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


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
    arguments = {"timeout": wait_seconds, "isolation_level": None}
    engine = create_engine(address, connect_args=arguments, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")

    return engine


def _postgresql(address: URL, wait_seconds: float) -> Engine:
    try:
        engine = create_engine(
            address, connect_args={"connect_timeout": 10}, pool_pre_ping=True, max_overflow=-1
        )
    except ImportError as error:
        raise MissingDriver("PostgreSQL needs the `postgres` extra.") from error

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"SET lock_timeout = {round(wait_seconds * 1000)}")
        connection.commit()

    return engine


def revisions() -> list[str]:
    """The migrations' ids, oldest first, read from file names because Alembic is slow to import."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def migrate(connection: Connection, revision: str) -> None:
    """Bring the tables up to a revision, within the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
