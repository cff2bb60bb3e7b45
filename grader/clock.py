"""The present time, and times as an instructor writes them."""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from exercises.refusal import Refusal
from grader.translation import staff_translator

_ = staff_translator("staff")

END_OF_DAY = time(23, 59, 59)
_NO_SECONDS = re.compile(r".{8,10}\D\d\d(:?\d\d)?([Zz+-].*)?")


def read_time(value: object, zone: ZoneInfo, *, clock: time = END_OF_DAY) -> datetime:
    """Parse an ISO 8601 time into UTC. With no offset it is in `zone`; a date gets `clock`."""
    try:
        if isinstance(value, str):
            text = value.strip().upper()
            value = (datetime if len(text) > 10 else date).fromisoformat(text)
        if not isinstance(value, date) or not 1970 < value.year < 9000:
            raise ValueError(value)
    except ValueError:
        raise Refusal(
            _("“{value}” is not a time. Write it as 2027-03-10T23:59:59.", value=value)
        ) from None
    moment = value if isinstance(value, datetime) else datetime.combine(value, clock)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def read_deadline(value: object, zone: ZoneInfo, usual: datetime | None = None) -> datetime:
    """Like `read_time`, but a deadline with no seconds lasts to the end of its minute.

    `usual` is the due time that this deadline replaces. Times are shown without their seconds, so
    naming its minute means `usual` itself.
    """
    moment = read_time(value, zone)
    if not (isinstance(value, str) and _NO_SECONDS.fullmatch(value.strip())):
        return moment
    if usual and usual.replace(second=0, microsecond=0) == moment:
        return usual
    return moment.replace(second=59)


def now() -> datetime:
    return datetime.now(UTC)
