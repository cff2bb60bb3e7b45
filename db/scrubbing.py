"""Clears deleted rows out of a database's files, where they otherwise linger."""

from db.database import Database, StorageError
from db.models import metadata


def scrub(database: Database) -> None:
    """Rewrite the tables. PostgreSQL's write-ahead log stays, since a client cannot clear it."""
    if database.unwritable:
        raise StorageError(database.unwritable)
    if database.sqlite:
        with database.explained(), database.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StorageError(f"Another program is still reading {database.name}.")
        return
    for table in metadata.tables:
        # CLUSTER rewrites a table as VACUUM FULL does, but within a transaction, which limits its
        # wait for a lock. ANALYZE, because the query planner's statistics hold sample values too.
        with database.writing() as connection:
            connection.exec_driver_sql(f"CLUSTER {table} USING pk_{table}; ANALYZE {table}")
