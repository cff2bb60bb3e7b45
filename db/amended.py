"""Attempts and overrides as the instructor's amendments leave them, for any query over those."""

from typing import Any

from sqlalchemy import ScalarSelect, and_, false, func, or_, select

from db.models import amendments, attempts, overrides, scanned_papers, voided_points


def _latest(column: str, *actions: str) -> ScalarSelect[Any]:
    own = amendments.c.attempt_pk == attempts.c.pk, amendments.c.action.in_(actions)
    query = select(amendments.c[column]).where(*own).order_by(amendments.c.pk.desc()).limit(1)
    return query.correlate(attempts).scalar_subquery()


IS_VOID = func.coalesce(_latest("action", "void", "restore"), "") == "void"

RETIMED_TO = _latest("sent_at", "retime")
"""The corrected time of sending, or NULL if it was never corrected."""

IS_VOID_WITH_IMPORT = and_(IS_VOID, _latest("whole_import", "void"))
"""Whether it was voided with its whole import, and not by a decision about it alone."""

OVERRIDE_IS_VOID = func.coalesce(
    select(voided_points.c.void)
    .where(voided_points.c.set_id == overrides.c.set_id)
    .where(voided_points.c.import_number == overrides.c.import_number)
    .order_by(voided_points.c.pk.desc())
    .limit(1)
    .correlate(overrides)
    .scalar_subquery(),
    false(),
)
"""Whether an override came in a table of points that has been voided."""

_scan = scanned_papers.c

SCAN_IS_VOID_WITH_IMPORT = or_(
    select(attempts.c.pk)
    .where(attempts.c.pk == _scan.attempt_pk, IS_VOID_WITH_IMPORT)
    .correlate(scanned_papers)
    .exists(),
    _scan.attempt_pk.is_(None)
    & select(attempts.c.pk)
    .where(attempts.c.set_id == _scan.set_id, attempts.c.import_number == _scan.import_number)
    .where(IS_VOID_WITH_IMPORT)
    .correlate(scanned_papers)
    .exists(),
)
"""Whether a scanned paper's import was voided. One with no attempt yet goes with the others."""

SCAN_IS_VOID = or_(
    SCAN_IS_VOID_WITH_IMPORT,
    select(attempts.c.pk)
    .where(attempts.c.pk == _scan.attempt_pk, IS_VOID)
    .correlate(scanned_papers)
    .exists(),
)
