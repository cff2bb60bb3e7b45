"""Sections, and the rest of what a course with several classes and teachers needs."""

import sqlalchemy as sa
from alembic import op

from db.migrations.steps import append_only, create_table, decision, protect_columns

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _sections()
    _wording()
    _points()
    _teams()
    _staff()
    _timed_sets()


def _sections() -> None:
    op.add_column("students", sa.Column("section", sa.Text()))
    op.add_column("attempts", sa.Column("section", sa.Text()))
    protect_columns("attempts")
    op.add_column(
        "releases", sa.Column("withdrawn", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    protect_columns("releases")
    create_table("printings", sa.Column("set_id", sa.Text(), nullable=False), *decision())
    append_only("printings")


def _wording() -> None:
    op.add_column("papers", sa.Column("instructions", sa.Text()))
    op.add_column("problems", sa.Column("statement", sa.Text()))
    protect_columns("problems")


def _points() -> None:
    op.add_column("overrides", sa.Column("import_number", sa.Integer()))
    protect_columns("overrides")
    create_table(
        "voided_points",
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("import_number", sa.Integer(), nullable=False),
        sa.Column("void", sa.Boolean(), nullable=False),
        *decision(),
    )
    append_only("voided_points")


def _staff() -> None:
    create_table(
        "staff",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("sections", sa.Text(), nullable=False),
        sa.Column("link_counter", sa.Integer(), server_default="0", nullable=False),
        sa.Column("revoked", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.UniqueConstraint("email"),
    )
    op.add_column("sessions", sa.Column("staff_pk", sa.Integer()))
    create_table(
        "proposals",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime()),
        sa.Column("minutes", sa.Double()),
        *decision(),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
    )
    op.create_index(None, "proposals", ["student_pk"])
    append_only("proposals", ("students", "student_pk"))
    create_table(
        "proposal_replies",
        sa.Column("proposal_pk", sa.Integer(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        *decision(),
        sa.ForeignKeyConstraint(["proposal_pk"], ["proposals.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("proposal_pk"),
    )
    append_only("proposal_replies", ("proposals", "proposal_pk"))


def _teams() -> None:
    op.add_column(
        "students", sa.Column("is_team", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    create_table(
        "teams",
        sa.Column("holder_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["holder_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("holder_pk"),
    )
    create_table(
        "team_members",
        sa.Column("student_pk", sa.Integer(), nullable=False),
        sa.Column("holder_pk", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Text(), nullable=False),
        *decision(),
        sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["holder_pk"], ["students.pk"], ondelete="CASCADE"),
        sa.UniqueConstraint("student_pk", "set_id"),
    )
    op.create_index(None, "team_members", ["holder_pk"])


def _timed_sets() -> None:
    def whose() -> list[sa.schema.SchemaItem]:
        return [
            sa.Column("student_pk", sa.Integer(), nullable=False),
            sa.Column("set_id", sa.Text(), nullable=False),
            sa.ForeignKeyConstraint(["student_pk"], ["students.pk"], ondelete="CASCADE"),
        ]

    create_table(
        "extra_time", *whose(), sa.Column("minutes", sa.Double(), nullable=False), *decision()
    )
    op.create_index("ix_extra_time_student_pk_set_id", "extra_time", ["student_pk", "set_id"])
    append_only("extra_time", ("students", "student_pk"))
    create_table(
        "sittings",
        *whose(),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("collected_at", sa.DateTime()),
        sa.Column("section", sa.Text()),
        sa.UniqueConstraint("student_pk", "set_id"),
    )
