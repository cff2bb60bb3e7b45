"""The platforms that a course is registered with, its invitations, and its signing key."""

import secrets
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import lru_cache

from sqlalchemy import Connection, select

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course
from grader.files import digest
from grader.lti.platform import Platform, origin
from grader.lti.registration import Tool, register
from grader.lti.signatures import ToolKey
from grader.translation import translator

_ = translator("lti")

INVITATION_DAYS = 7

_opened_key = lru_cache(maxsize=8)(ToolKey)  # checking an RSA key is slow


@dataclass(frozen=True)
class Registered(Platform):
    pk: int = field(kw_only=True)


def load_platforms(connection: Connection) -> list[Registered]:
    rows = connection.execute(select(db.lti_platforms).order_by(db.lti_platforms.c.pk))
    return [Registered(**row) for row in rows.mappings()]


def platforms(course: Course) -> list[Registered]:
    with course.reading() as connection:
        return load_platforms(connection)


def store_platform(connection: Connection, platform: Platform) -> int:
    """Add a platform, or replace the details of the one with its issuer and client id."""
    platform.check()
    table, which = db.lti_platforms, {"issuer": platform.issuer, "client_id": platform.client_id}
    if not connection.execute(table.update().filter_by(**which).values(asdict(platform))).rowcount:
        connection.execute(table.insert().values(asdict(platform)))
    key: int = connection.scalars(select(table.c.pk).filter_by(**which)).one()
    return key


def remove_platform(course: Course, client_id: str) -> None:
    """Forget a platform, its matches and what was sent to it, and end its users' sessions."""
    users, sessions = db.lti_users.c, db.sessions.c
    with course.writing() as connection:
        keys = [each.pk for each in load_platforms(connection) if each.client_id == client_id]
        if not keys:
            raise Refusal(f"No LMS has the client id `{client_id}`. See `treegrade lti status`.")
        for name in "student_pk", "staff_pk":
            theirs = select(users[name]).where(users.platform_pk.in_(keys))
            connection.execute(db.sessions.delete().where(sessions[name].in_(theirs)))
        connection.execute(db.lti_platforms.delete().where(db.lti_platforms.c.pk.in_(keys)))


def framing_origins(course: Course) -> list[str]:
    """The sites that may show ours in a frame.

    A hosted LMS's issuer is not its own address, which only the addresses of its services give.
    """
    own, theirs = db.lti_platforms.c, db.lti_courses.c
    query = select(own.issuer, own.auth_url, theirs.members_url, theirs.columns_url)
    with course.reading() as connection:
        rows = connection.execute(query.outerjoin_from(db.lti_platforms, db.lti_courses)).all()
    return sorted({origin(address) for row in rows for address in row if address})


def tool_key(course: Course) -> ToolKey:
    """The course's key, made on first use. It takes the secret to read, so a new one renews it."""
    name = f"{course.seed('lti', 'key name'):032x}"
    password = f"{course.seed('lti', 'key password'):032x}".encode()
    query = select(db.lti_keys.c.sealed).filter_by(name=name)
    with course.reading() as connection:
        sealed = connection.scalar(query)
    if sealed is None:
        new = ToolKey.generate(password).sealed
        with course.writing() as connection:
            if (sealed := connection.scalar(query)) is None:
                connection.execute(db.lti_keys.insert().values(name=name, sealed=(sealed := new)))
    return _opened_key(sealed, password)


def invite(course: Course) -> str:
    """A token that lets one platform register itself."""
    tool_key(course)
    token, until = secrets.token_hex(16), now() + timedelta(days=INVITATION_DAYS)
    with course.writing() as connection:
        connection.execute(db.lti_invitations.insert().values(digest=_digest(token), until=until))
    return token


def check_invitation(course: Course, token: str) -> None:
    with course.reading() as connection:
        _invitation(connection, token)


def accept_invitation(
    course: Course, token: str, configuration_url: str, registration_token: str, tool: Tool
) -> Platform:
    """Register with a platform. The invitation is spent only if that succeeds."""
    check_invitation(course, token)
    platform = register(configuration_url, registration_token, tool)
    with course.writing() as connection:
        spent = _invitation(connection, token)
        connection.execute(db.lti_invitations.delete().filter_by(pk=spent))
        store_platform(connection, platform)
    return platform


def _invitation(connection: Connection, token: str) -> int:
    own = db.lti_invitations.c
    query = select(own.pk).where(own.digest == _digest(token), own.until > now())
    key: int | None = connection.scalar(query)
    if key is None:
        raise Refusal(
            _("This invitation is unknown, used or out of date. Ask the instructor for a new one.")
        )
    return key


def _digest(token: str) -> str:
    return digest(token.encode(errors="replace"))
