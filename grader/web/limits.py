"""How much one student may ask of the site. docs/web.md states the figures."""

import math
import threading
import time
from collections import defaultdict, deque

from exercises.text import Text
from grader.translation import translator

_ = translator("web")

UPLOAD_MB = 10
UPLOAD_BYTES = UPLOAD_MB * 1_000_000
SENDS_A_MINUTE = 30
READS_A_MINUTE = 600


def too_large() -> Text:
    """What the site, its script and `submit --link` all say of an upload past the limit."""
    return _(
        "That is too large: the limit is {limit} MB. Clear the notebook's outputs, or send fewer "
        "files. No attempt was spent.",
        limit=UPLOAD_MB,
    )


class Rate:
    """At most `limit` requests of a student in any minute. A class may share one address."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._times: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=limit))
        self._lock = threading.Lock()

    def delay(self, student: int) -> int:
        """Count a request and give 0 or, if it is one too many, give the seconds to wait."""
        with self._lock:
            times, moment = self._times[student], time.monotonic()
            if len(times) == self.limit and (wait := times[0] + 60 - moment) > 0:
                return math.ceil(wait)
            times.append(moment)
            return 0
