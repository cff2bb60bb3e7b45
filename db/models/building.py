"""The schema's naming rules, and the columns that its tables are built from."""

from typing import Any

from sqlalchemy import (
    Column,
    ForeignKey,
    Integer,
    MetaData,
    Table,
)
from sqlalchemy.schema import SchemaItem

from db.columns import SafeText, UTCDateTime

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def table(name: str, *columns: SchemaItem) -> Table:
    # Without AUTOINCREMENT, SQLite would give an erased student's key to the next one.
    key = Column("pk", Integer, primary_key=True)
    return Table(name, metadata, key, *columns, sqlite_autoincrement=True)


def required(name: str, kind: Any, **more: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **more)


def owner(name: str, parent: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{parent}.pk", ondelete="CASCADE"), nullable=False)


def decision_columns() -> list[Column[Any]]:
    """The columns for who made a decision, why (hidden from students) and when."""
    return [
        required("author", SafeText),
        Column("reason", SafeText),
        required("made_at", UTCDateTime),
    ]
