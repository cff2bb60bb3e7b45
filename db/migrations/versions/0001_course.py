"""The tables of a course, and the triggers that keep its record from being rewritten."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Each table whose rows never change, and the owner with whom a row may be deleted.
PERMANENT = {
    "items": None,
    "problems": ("paper_pk", "papers"),
    "corrections": ("problem_pk", "problems"),
    "attempts": ("student_pk", "students"),
    "files": ("attempt_pk", "attempts"),
    "answers": ("attempt_pk", "attempts"),
    "marks": ("answer_pk", "answers"),
    "overrides": ("student_pk", "students"),
    "extensions": ("student_pk", "students"),
    "annulments": None,
    "releases": None,
}


def upgrade() -> None:
    _create_tables()
    op.execute("INSERT INTO instructor (link_counter) VALUES (0)")
    for table, owner in PERMANENT.items():
        _forbid("UPDATE", table, "1 = 1")
        _forbid("DELETE", table, _exists(*owner) if owner else "1 = 1")
    _forbid("DELETE", "papers", f"OLD.issued_to IS NULL OR {_exists('issued_to', 'students')}")


def _exists(column: str, table: str) -> str:
    """A cascade deletes the owner first, which tells it from a direct DELETE."""
    return f"EXISTS (SELECT 1 FROM {table} WHERE pk = OLD.{column})"


def _forbid(action: str, table: str, condition: str) -> None:
    name, message = f"no_{action.lower()}_of_{table}", f"'{table} are append-only'"
    trigger = f"CREATE TRIGGER {name} BEFORE {action} ON {table} FOR EACH ROW"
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


def _create_tables() -> None:
    _table(
        "annulments",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("annulled", sa.Boolean(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
    )
    _table(
        "instructor", sa.Column("link_counter", sa.Integer(), server_default="0", nullable=False)
    )
    _table(
        "items",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("cases", sa.Text()),
        sa.Column("issued_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("set_id", "id"),
    )
    _table(
        "releases",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
    )
    _table(
        "students",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text()),
        sa.Column("canvas_id", sa.Text()),
        sa.Column("link_counter", sa.Integer(), server_default="0", nullable=False),
        sa.Column("link_revoked", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.UniqueConstraint("id"),
    )
    _table(
        "attempts",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("digests", sa.Text(), nullable=False),
        sa.Column("faults", sa.Text()),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("student_pk", "set_id", "number"),
    )
    _table(
        "extensions",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "extensions", ["student_pk", "set_id"])
    _table(
        "overrides",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("points", sa.Double()),
        sa.Column("comment", sa.Text()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "overrides", ["student_pk", "set_id"])
    _table(
        "papers",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("serial", sa.Integer(), nullable=False),
        sa.Column("variant", sa.Text(), nullable=False),
        sa.Column("issued_to", sa.Integer()),
        sa.Column("holder", sa.Integer()),
        sa.ForeignKeyConstraint(["holder"], ["students.pk"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["issued_to"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("holder", "set_id"),
        sa.UniqueConstraint("issued_to", "set_id"),
        sa.UniqueConstraint("set_id", "serial"),
        sa.UniqueConstraint("variant", "set_id"),
    )
    _table(
        "files",
        sa.Column("attempt_pk", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("script", sa.Text()),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["attempt_pk"], ["attempts.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "files", ["attempt_pk"])
    _table(
        "problems",
        sa.Column("paper_pk", sa.Integer(), nullable=False),
        sa.Column("item_pk", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("part_ids", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("parts", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item_pk"], ["items.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["paper_pk"], ["papers.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("paper_pk", "item_pk"),
    )
    op.create_index(None, "problems", ["item_pk"])
    _table(
        "answers",
        sa.Column("attempt_pk", sa.Integer(), nullable=False),
        sa.Column("problem_pk", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("readable", sa.Boolean(), nullable=False),
        sa.Column("typed", sa.Text()),
        sa.ForeignKeyConstraint(["attempt_pk"], ["attempts.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["problem_pk"], ["problems.pk"], initially="DEFERRED", deferrable=True
        ),
        sa.UniqueConstraint("problem_pk", "number"),
    )
    op.create_index(None, "answers", ["attempt_pk"])
    _table(
        "corrections",
        sa.Column("problem_pk", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("parts", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["problem_pk"], ["problems.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "corrections", ["problem_pk"])
    _table(
        "marks",
        sa.Column("answer_pk", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("credit", sa.Double(), nullable=False),
        sa.Column("version", sa.Text()),
        sa.Column("author", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("comment", sa.Text()),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("parts", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["answer_pk"], ["answers.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("answer_pk", "number"),
    )
    _table(
        "practice",
        sa.Column("student_pk", sa.Integer()),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("typed", sa.Text(), nullable=False),
        sa.Column("parts", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "practice", ["student_pk"])
