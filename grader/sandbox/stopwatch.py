"""Measures the wall time that a process spends by its own choice: running, sleeping or blocked.

Time in which the machine holds it up is left out: waiting for a core or a disk, or being paused.
The kernel keeps no total of that, so we sample the process's state while we wait for its reply.
"""

import os
import random
import time
from pathlib import Path

from grader.sandbox.outcomes import Interrupted

SAMPLE_SECONDS = 0.02, 0.08
"""The gap between samples is drawn from this range, so that no code can keep in step with them."""
LONGEST_GAP = 0.2
"""Past this, the grader itself was paused or starved, and did not see what the process did."""
PATIENCE_SECONDS = 20
SMALLEST_SHARE = 0.02
"""We give up on a process once it is `PATIENCE_SECONDS` behind one with this share of a core."""

_NOT_BY_CHOICE = (b"R", b"D", b"T", b"t")  # wants a core, waits for a disk, stopped, traced
_random = random.Random()


class Stopwatch:
    """`seconds` is the process's own time. A quick reply comes before any sample is taken."""

    def __init__(self, pid: int) -> None:
        self.seconds = 0.0
        self._pid = pid
        self._cpu = 0.0
        self._patience: float = PATIENCE_SECONDS
        self.resume()

    def resume(self) -> None:
        """Count from now: until now the process was waiting for a request."""
        self._since = time.monotonic()
        self._due = self._since + _random.uniform(*SAMPLE_SECONDS)

    def until_sample(self) -> float:
        return self._due - time.monotonic()

    def update(self) -> None:
        """Take a sample if one is due. Raises `Interrupted` if the process is held up too long."""
        if self.until_sample() > 0:
            return
        gap = min(time.monotonic() - self._since, LONGEST_GAP)
        own = self._own_part(gap)
        self.seconds += own
        self._patience = min(self._patience - gap + own / SMALLEST_SHARE, PATIENCE_SECONDS)
        self.resume()
        if self._patience < 0:
            raise Interrupted("was paused, or the machine was too busy to run it")

    def _own_part(self, gap: float) -> float:
        try:
            fields = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b")")[2].split()
            state, ticks = fields[0], int(fields[11]) + int(fields[12])
        except (OSError, IndexError):  # only Linux tells
            return gap
        earlier, self._cpu = self._cpu, ticks / os.sysconf("SC_CLK_TCK")
        return min(self._cpu - earlier, gap) if state in _NOT_BY_CHOICE else gap
