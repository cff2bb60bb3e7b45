"""Limits on upload size and request rate. They are documented in docs/web.md."""

import math
import threading
import time
from collections import defaultdict, deque

from exercises.text import Text
from grader.translation import translator

_ = translator("site")

UPLOAD_MB = 10
UPLOAD_BYTES = UPLOAD_MB * 1_000_000
SCANS_MB = 90
"""For the staff's upload of scanned papers. The server reads no request of more than 100 MB."""
DRAFT_BYTES = 1_000_000
"""The most text that a draft holds. Its files have the limit of an upload."""
SENDS_A_MINUTE = 30
READS_A_MINUTE = 600


def too_large() -> Text:
    """The message for an oversized upload, shared by the site, its script and `submit --link`."""
    return _(
        "That is too large: the limit is {limit} MB. Clear the notebook's outputs, or send fewer "
        "files. No attempt was spent.",
        limit=UPLOAD_MB,
    )


class Rate:
    """Allows `limit` requests in any minute per student, not per IP, which a class may share."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._times: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=limit))
        self._lock = threading.Lock()

    def delay(self, student: int) -> int:
        """Count a request and return 0 or, if it is over the limit, return the seconds to wait."""
        with self._lock:
            times, moment = self._times[student], time.monotonic()
            if len(times) == self.limit and (wait := times[0] + 60 - moment) > 0:
                return math.ceil(wait)
            times.append(moment)
            return 0
