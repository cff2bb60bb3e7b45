"""Where the answer boxes stand on each printed page."""

import sqlalchemy as sa

from db.migrations.steps import create_table

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    paper = sa.ForeignKey("papers.pk", ondelete="CASCADE")
    create_table(
        "printed_pages",
        sa.Column("paper_pk", sa.Integer(), paper, nullable=False),
        sa.Column("code", sa.Text(), nullable=False, unique=True),
        sa.Column("printing", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Index("ix_printed_pages_paper_pk", "paper_pk"),
    )
