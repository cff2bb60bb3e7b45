"""Imports and their corrections, renamed sets, withdrawn extensions, drafts and sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_tables()
    # Until now a cookie held a student's key and link counter. Each such pair becomes a session,
    # so that the upgrade signs no student out, and signing out can end the old cookie.
    op.execute(
        "INSERT INTO sessions (student_pk, token, started_at) "
        "SELECT pk, 'inherited-' || pk || '-' || link_counter, CURRENT_TIMESTAMP "
        "FROM students WHERE NOT link_revoked"
    )
    for table, flag in (("attempts", "saw_key"), ("extensions", "withdrawn")):
        op.add_column(
            table, sa.Column(flag, sa.Boolean(), server_default=sa.false(), nullable=False)
        )
    op.add_column("attempts", sa.Column("import_number", sa.Integer()))
    op.add_column("attempts", sa.Column("repeats", sa.Text()))
    # A set can now be renamed, so `set_id` becomes the one column that may change.
    for table in ("items", "attempts", "overrides", "extensions", "annulments", "releases"):
        _drop_trigger(f"no_update_of_{table}", table)
        _forbid_update(table)
    for table in ("imports", "amendments", "renames"):
        _forbid_update(table)
    _forbid("delete", "DELETE", "imports", "1 = 1")
    _forbid("delete", "DELETE", "renames", "1 = 1")
    owner_exists = "EXISTS (SELECT 1 FROM attempts WHERE pk = OLD.attempt_pk)"
    _forbid("delete", "DELETE", "amendments", owner_exists)


def _drop_trigger(name: str, table: str) -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"DROP TRIGGER {name}")
    else:
        op.execute(f"DROP TRIGGER {name} ON {table}")
        op.execute(f"DROP FUNCTION {name}")


def _forbid_update(table: str) -> None:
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


def _table(name: str, *columns: sa.schema.SchemaItem) -> None:
    key = sa.Column("pk", sa.Integer(), primary_key=True)
    op.create_table(name, key, *columns, sqlite_autoincrement=True)


def _decision() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
    ]


def _create_tables() -> None:
    _table(
        "imports",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        *_decision(),
        sa.UniqueConstraint("set_id", "number"),
    )
    _table(
        "amendments",
        sa.Column("attempt_pk", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("whole_import", sa.Boolean(), nullable=False),
        *_decision(),
        sa.ForeignKeyConstraint(["attempt_pk"], ["attempts.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "amendments", ["attempt_pk"])
    _table(
        "renames",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("former_id", sa.Text(), nullable=False),
        *_decision(),
    )
    _table(
        "drafts",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("student_pk", "set_id", "page"),
    )
    _table(
        "draft_files",
        sa.Column("draft_pk", sa.Integer(), nullable=False),
        sa.Column("upload", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["draft_pk"], ["drafts.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "draft_files", ["draft_pk"])
    _table(
        "sessions",
        sa.Column("student_pk", sa.Integer()),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("token"),
    )
    op.create_index(None, "sessions", ["student_pk"])
    _table(
        "claims",
        sa.Column("answer_pk", sa.Integer(), nullable=False),
        sa.Column("part_id", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["answer_pk"], ["answers.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "claims", ["answer_pk"])
