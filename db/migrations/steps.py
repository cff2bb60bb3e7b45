"""Steps that several migrations take. Released ones use them, so never change what they do."""

import sqlalchemy as sa
from alembic import op


def create_table(name: str, *columns: sa.schema.SchemaItem) -> None:
    key = sa.Column("pk", sa.Integer(), primary_key=True)
    op.create_table(name, key, *columns, sqlite_autoincrement=True)


def decision() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
    ]


def append_only(table: str, owner: tuple[str, str] | None = None) -> None:
    """Forbid changing a new table's rows, and deleting them while their owner exists.

    `owner` is a table, and the column that refers to it.
    """
    _forbid_update(table)
    exists = f"EXISTS (SELECT 1 FROM {owner[0]} WHERE pk = OLD.{owner[1]})" if owner else "1 = 1"
    _forbid("delete", "DELETE", table, exists)


def protect_columns(table: str) -> None:
    """Make an append-only table's trigger cover the columns that it has now."""
    name = f"no_update_of_{table}"
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"DROP TRIGGER {name}")
    else:
        op.execute(f"DROP TRIGGER {name} ON {table}")
        op.execute(f"DROP FUNCTION {name}")
    _forbid_update(table)


def _forbid_update(table: str) -> None:
    """Only `set_id` may change, since a set can be renamed."""
    columns = (column["name"] for column in sa.inspect(op.get_bind()).get_columns(table))
    fixed = ", ".join(f'"{name}"' for name in columns if name != "set_id")
    _forbid("update", f"UPDATE OF {fixed}", table, "1 = 1")


def _forbid(verb: str, event: str, table: str, condition: str) -> None:
    name, message = f"no_{verb}_of_{table}", f"'{table} are append-only'"
    trigger = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW"
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, {message}); END")
        return
    op.execute(
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"IF {condition} THEN RAISE integrity_constraint_violation USING MESSAGE = {message}; "
        "END IF; RETURN OLD; END $$"
    )
    op.execute(f"{trigger} EXECUTE FUNCTION {name}()")
