"""A database's contents as plain rows, which either kind of database can be rebuilt from.

Columns are read from the database itself and not from `models`, so rows of an older revision are
loaded into that revision's tables, and then go through the same migrations as a live course.
"""

import hashlib
import json
import math
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Connection, MetaData, Table, func, inspect, select, text
from sqlalchemy.exc import IntegrityError

from db.models import metadata
from db.revisions import migrate, revision_of, revisions
from db.storage import Storage, StorageError

BATCH_BYTES = 2_000_000
MAX_KEY = 2**31 - 1

Rows = Callable[[str], Iterable[bytes]]
"""Gives the rows of the table with a name, as JSON lines."""


@dataclass(frozen=True)
class Shape:
    """A table's column names, row count and key counter."""

    columns: list[str]
    rows: int
    last_key: int
    """The highest key ever used. Reusing an erased student's key would revive their login link."""


@dataclass(frozen=True)
class DumpSummary:
    revision: str
    tables: dict[str, Shape]


class BadDump(Exception):
    """The backup is damaged or inconsistent."""


def dump(connection: Connection, write: Callable[[str, Iterable[bytes]], object]) -> DumpSummary:
    """Pass each table's name and rows to `write`."""
    contents = describe(connection)
    for name in contents.tables:
        write(name, rows_of(connection, name))
    return contents


def describe(connection: Connection) -> DumpSummary:
    found, shapes = MetaData(), {}
    found.reflect(connection, only=lambda name, _: name in metadata.tables)
    for table in found.sorted_tables:
        count = connection.scalar(select(func.count()).select_from(table)) or 0
        shapes[table.name] = Shape(table.c.keys(), count, _last_key(connection, table))
    return DumpSummary(str(revision_of(connection)), shapes)


def rows_of(connection: Connection, name: str) -> Iterator[bytes]:
    """A table's rows, as JSON lines."""
    table = Table(name, MetaData(), autoload_with=connection, resolve_fks=False)
    query = table.select().order_by(table.c.pk).execution_options(yield_per=100)
    with connection.execute(query) as rows:
        for row in rows:
            yield f"{json.dumps(list(row), default=_text)}\n".encode()


@contextmanager
def loading(
    url: str | Path, contents: DumpSummary, read: Rows, is_loaded: Callable[[Connection], bool]
) -> Iterator[Connection]:
    """Fill an empty database in one transaction, which is committed when the block ends.

    A database with tables is refused, unless `is_loaded` finds that an earlier run filled it.
    """
    if contents.revision not in revisions():
        raise StorageError("It was made by a newer version of treegrade. Upgrade to restore it.")
    try:
        with Storage(url) as database, database.writing() as connection:
            if not inspect(connection).get_table_names():
                fill(connection, contents, read)
                migrate(connection, "head")
            elif revision_of(connection) != revisions()[-1] or not is_loaded(connection):
                raise StorageError(f"The database {database.name} has tables. Name an empty one.")
            yield connection
    except IntegrityError as error:
        raise BadDump("its rows contradict each other") from error


def fingerprint(connection: Connection) -> str:
    """A hash of every row of a database in the current format."""
    total = hashlib.sha256()
    for name in metadata.tables:
        for line in rows_of(connection, name):
            total.update(name.encode() + line)
    return total.hexdigest()


def fill(connection: Connection, contents: DumpSummary, read: Rows) -> None:
    """Give an empty database the tables of the dump's own revision, and their rows."""
    migrate(connection, contents.revision)
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name != "alembic_version")
    if odd := found.tables.keys() ^ contents.tables.keys():
        raise BadDump(f"the table {min(odd)} is missing or unknown")
    for table in found.sorted_tables:
        shape = contents.tables[table.name]
        if sorted(shape.columns) != sorted(table.c.keys()):
            raise BadDump(f"the table {table.name} has other columns")
        connection.execute(table.delete())  # a migration may have put a first row in
        if _insert(connection, table, shape.columns, read(table.name)) != shape.rows:
            raise BadDump(f"the table {table.name} has lost or gained rows")
        _set_last_key(connection, table, shape.last_key)
    if connection.dialect.name != "sqlite":  # PostgreSQL alters no table with pending checks
        connection.execute(text("SET CONSTRAINTS ALL IMMEDIATE"))


def _insert(
    connection: Connection, table: Table, names: Sequence[str], lines: Iterable[bytes]
) -> int:
    readers = {name: _reader(table.c[name]) for name in names}
    batch, size, count = [], 0, 0
    for count, line in enumerate(lines, start=1):
        try:
            cells = zip(readers.items(), json.loads(line), strict=True)
            batch.append({name: None if x is None else read(x) for (name, read), x in cells})
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise BadDump(f"row {count} of the table {table.name} cannot be read") from error
        if (size := size + len(line)) > BATCH_BYTES:
            connection.execute(table.insert(), batch)
            batch, size = [], 0
    if batch:
        connection.execute(table.insert(), batch)
    return count


def _text(value: bytes | datetime) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def _reader(column: Column[Any]) -> Callable[[Any], object]:
    """A function that converts and checks a column's JSON values, since SQLite checks no types."""
    kind = column.type.python_type
    if kind is bytes:
        return lambda value: b64decode(value, validate=True)
    if kind is datetime:
        return datetime.fromisoformat

    def checked(value: Any) -> object:
        if type(value) is not kind:
            raise TypeError(value)
        if kind is str:
            value.encode()  # fails on half a surrogate pair
        elif not math.isfinite(value) or abs(value) >= 2**63:
            raise ValueError(value)
        return value

    return checked


def _last_key(connection: Connection, table: Table) -> int:
    if connection.dialect.name != "sqlite":
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'pk'))"
    else:
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    return connection.scalar(text(query), {"name": table.name}) or 0


def _set_last_key(connection: Connection, table: Table, last: int) -> None:
    last = max(last, connection.scalar(select(func.max(table.c.pk))) or 0)
    if last >= MAX_KEY:
        raise BadDump(f"the table {table.name} has run out of keys")
    if connection.dialect.name == "sqlite":
        statements = [
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ]
    else:
        statements = ["SELECT setval(pg_get_serial_sequence(:name, 'pk'), :last)"] if last else []
    for statement in statements:
        connection.execute(text(statement), {"name": table.name, "last": last})
