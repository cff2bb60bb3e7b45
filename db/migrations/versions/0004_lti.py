"""LTI 1.3: platforms, their courses and accounts, and the grades that were sent to them."""

from typing import Any

import sqlalchemy as sa

from db.migrations.steps import create_table

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    create_table("lti_keys", _required("name", unique=True), _required("sealed", sa.LargeBinary))
    create_table(
        "lti_invitations", _required("digest", unique=True), _required("until", sa.DateTime)
    )
    create_table("lti_nonces", _required("nonce", unique=True), _required("until", sa.DateTime))
    create_table(
        "lti_platforms",
        *map(_required, ("issuer", "client_id", "deployment", "auth_url", "token_url", "keys_url")),
        sa.UniqueConstraint("issuer", "client_id"),
    )
    create_table(
        "lti_courses",
        _key("platform_pk", "lti_platforms"),
        _required("context"),
        _required("confirmed", sa.Boolean),
        *(
            sa.Column(name, sa.Text)
            for name in ("title", "opened_by", "members_url", "columns_url", "link_id")
        ),
        sa.Column("read_at", sa.DateTime),
        sa.Column("read_error", sa.Text),
        *_back_off(),
        sa.UniqueConstraint("platform_pk", "context"),
    )
    create_table(
        "lti_users",
        _key("platform_pk", "lti_platforms"),
        _required("subject"),
        _key("student_pk", "students", nullable=True),
        _key("staff_pk", "staff", nullable=True),
        _required("person"),
        sa.Column("doubt", sa.Text),
        _required("active", sa.Boolean),
        sa.UniqueConstraint("platform_pk", "subject"),
        sa.UniqueConstraint("student_pk", "platform_pk"),
        sa.UniqueConstraint("staff_pk", "platform_pk"),
    )
    create_table(
        "lti_columns",
        _key("course_pk", "lti_courses"),
        _required("url"),
        _required("set_id"),
        sa.Column("listed_as", sa.Text),
        sa.UniqueConstraint("course_pk", "url"),
    )
    create_table(
        "lti_scores",
        _key("column_pk", "lti_columns"),
        _key("user_pk", "lti_users"),
        sa.Column("sent", sa.Text),
        *_back_off(),
        sa.UniqueConstraint("column_pk", "user_pk"),
        sa.Index("ix_lti_scores_user_pk", "user_pk"),
    )


def _required(name: str, kind: Any = sa.Text, **more: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **more)


def _key(name: str, table: str, nullable: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, owner, nullable=nullable)


def _back_off() -> list[sa.Column[Any]]:
    return [
        _required("failures", sa.Integer, server_default="0"),
        sa.Column("retry_at", sa.DateTime),
        sa.Column("error", sa.Text),
    ]
