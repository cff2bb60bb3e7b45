"""A set's imports are numbered in one series, whether they brought work or points."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from db import models as db


def record_import(connection: Connection, set_id: str, columns: Mapping[str, object]) -> int:
    """Record an import with its other `columns`, and return its number."""
    last = connection.scalar(select(func.max(db.imports.c.number)).filter_by(set_id=set_id)) or 0
    row = {"set_id": set_id, "number": last + 1, **columns}
    connection.execute(db.imports.insert(), row)
    return last + 1
