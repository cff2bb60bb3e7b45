"""Scanned papers: their pages, and what was read in each box."""

import sqlalchemy as sa
from alembic import op

from db.migrations.steps import create_table

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    create_table(
        "scanned_papers",
        _key("paper_pk", "papers", nullable=False),
        _key("student_pk", "students", nullable=True),
        _key("attempt_pk", "attempts", nullable=True),
        sa.Column("set_id", sa.Text(), nullable=False),
        sa.Column("printed_pages", sa.Integer(), nullable=False),
        sa.Column("import_number", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("submitted", sa.Integer(), nullable=False),
    )
    create_table(
        "scanned_pages",
        _key("scanned_paper_pk", "scanned_papers", nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
    )
    create_table(
        "scanned_boxes",
        _key("scanned_paper_pk", "scanned_papers", nullable=False),
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("part_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("proposed", sa.Text(), nullable=False),
        sa.Column("blank", sa.Boolean(), nullable=False),
        sa.Column("text", sa.Text()),
        sa.Column("checked_by", sa.Text()),
        sa.Column("marker", sa.Text()),
        sa.Column("until", sa.DateTime()),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
        sa.Column("second_picture", sa.LargeBinary()),
    )
    for table, column in [
        ("scanned_papers", "paper_pk"),
        ("scanned_papers", "student_pk"),
        ("scanned_papers", "attempt_pk"),
        ("scanned_pages", "scanned_paper_pk"),
        ("scanned_boxes", "scanned_paper_pk"),
    ]:
        op.create_index(f"ix_{table}_{column}", table, [column])


def _key(name: str, table: str, *, nullable: bool) -> sa.Column[int]:
    refers = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, sa.Integer(), refers, nullable=nullable)
