"""Clears deleted rows out of a database's files, where they otherwise linger."""

from sqlalchemy.exc import DBAPIError

from db.database import Database, StorageError
from db.models import metadata


def scrub(database: Database) -> None:
    """Rewrite the tables. PostgreSQL's write-ahead log stays, since a client cannot clear it."""
    try:
        with database.engine.connect() as connection:
            if database.sqlite:
                connection.exec_driver_sql("VACUUM")
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                    raise StorageError(f"Another program is still reading {database.name}.")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                # ANALYZE, because the query planner's statistics hold sample values too.
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(metadata.tables)}")
    except DBAPIError as error:
        raise StorageError(f"{database.name} cannot be rewritten: {error.orig}.") from error
