"""Imports and their corrections, renamed sets, withdrawn extensions, drafts and sessions."""

import sqlalchemy as sa
from alembic import op

from db.migrations.steps import append_only, create_table, decision, protect_columns

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_tables()
    # Until now a cookie held a student's key and link counter. Each such pair becomes a session,
    # of unknown age, so that the upgrade signs no student out, and signing out ends the old cookie.
    op.execute(
        "INSERT INTO sessions (student_pk, token, started_at) "
        "SELECT pk, 'inherited-' || pk || '-' || link_counter, '2000-01-01 00:00:00' "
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
        protect_columns(table)
    append_only("imports")
    append_only("renames")
    append_only("amendments", ("attempts", "attempt_pk"))


def _create_tables() -> None:
    create_table(
        "imports",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        *decision(),
        sa.UniqueConstraint("set_id", "number"),
    )
    create_table(
        "amendments",
        sa.Column("attempt_pk", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("whole_import", sa.Boolean(), nullable=False),
        *decision(),
        sa.ForeignKeyConstraint(["attempt_pk"], ["attempts.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "amendments", ["attempt_pk"])
    create_table(
        "renames",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("former_id", sa.Text(), nullable=False),
        *decision(),
    )
    create_table(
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
    create_table(
        "draft_files",
        sa.Column("draft_pk", sa.Integer(), nullable=False),
        sa.Column("upload", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["draft_pk"], ["drafts.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "draft_files", ["draft_pk"])
    create_table(
        "sessions",
        sa.Column("student_pk", sa.Integer()),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("token"),
    )
    op.create_index(None, "sessions", ["student_pk"])
    create_table(
        "claims",
        sa.Column("answer_pk", sa.Integer(), nullable=False),
        sa.Column("part_id", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["answer_pk"], ["answers.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "claims", ["answer_pk"])
