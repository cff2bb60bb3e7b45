"""What confined and unconfined processes share: how they start and how messages are exchanged."""

import json
import marshal
import os
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.sandbox.inside.signals import is_own_end
from grader.sandbox.outcomes import Failure, Interrupted
from grader.sandbox.stopwatch import Stopwatch

START_SECONDS = 120  # not charged to the student; scikit-learn is slow on a cold disk
ENDING_SECONDS = 0.1, 0.5  # CPU and wall time for a child to report a timeout, or to finish exiting

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # or ties broken by set order would change between runs
    "PYTHONUTF8": "1",
    # A confined process cannot start threads, and a matrix product would wait for them.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
} | {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}


def command(module: str, libraries: tuple[str, ...]) -> list[str]:
    """The command that runs a module of `inside` with this very treegrade and numpy."""
    numpy = find_spec("numpy")
    homes = [str(Path(numpy.origin).parents[1])] if numpy and numpy.origin else []
    script = (
        f"import sys; sys.path += {homes!a}; sys.path.insert(0, {str(Path(__file__).parents[2])!a})"
        "; import exercises, grader; del sys.path[0]"
        f"; from grader.sandbox.inside.{module} import main; main({libraries!a})"
    )
    return [sys.executable, "-s", "-P", "-c", script]


class Stopped(Exception):
    """The process sent no valid message, and the student's code is the cause."""

    def __init__(self, failure: Failure) -> None:
        self.failure: Failure = failure


@dataclass(frozen=True)
class Deadline:
    """A limit on the child's CPU clock and a limit on its `Stopwatch`. Either ends the wait."""

    cpu: float
    wall: float

    def capped(self, other: "Deadline") -> "Deadline":
        return Deadline(min(self.cpu, other.cpu), min(self.wall, other.wall))


class Child(ABC):
    """A process that holds one submission. Each of its messages is a line of JSON.

    Requests to it use `marshal`, which is far quicker but safe to read only from a trusted writer.
    """

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._unread = bytearray()
        self._stopwatch = Stopwatch(pid)

    def deadline(self, cpu_seconds: float, wall_seconds: float) -> Deadline:
        return Deadline(self.cpu_used() + cpu_seconds, self.wall_used() + wall_seconds)

    def wall_used(self) -> float:
        """Seconds so far in which the process ran, slept or blocked."""
        return self._stopwatch.seconds

    def time_left(self, deadline: Deadline) -> float:
        return min(deadline.cpu - self.cpu_used(), deadline.wall - self.wall_used())

    def send(self, message: Any, deadline: Deadline) -> None:
        """Send a request. If the process does not read it, the next `receive` will fail."""
        data = marshal.dumps(message, 2)
        unsent = memoryview(len(data).to_bytes(4) + data)
        self._stopwatch.resume()
        left = deadline.wall - self.wall_used()
        while (unsent := unsent[self._write(unsent, self._next_wait(left)) :]) and left > 0:
            left = self.time_left(deadline)

    def receive(self, deadline: Deadline, max_bytes: int) -> Any:
        """The next message, of any shape. Raises `Stopped` or `Interrupted` if none comes."""
        while (end := self._unread.find(b"\n")) < 0:
            if len(self._unread) > max_bytes:
                raise Stopped("memory")
            left = self.time_left(deadline)
            data = self._read(self._next_wait(left))
            if data == b"":
                raise self._why_it_hung_up()
            self._unread += data or b""
            if left <= 0 and b"\n" not in (data or b""):
                raise Stopped("timeout")
        line = self._unread[:end]
        del self._unread[: end + 1]
        try:
            return json.loads(line.decode())
        except (ValueError, RecursionError):
            raise Stopped("crash") from None

    def _next_wait(self, left: float) -> float:
        """How long to wait before looking at the clocks again."""
        self._stopwatch.update()
        # One thread cannot spend CPU faster than the wall clock runs, so this wait is safe.
        return max(min(left, self._stopwatch.until_sample()), 0.005)

    def _why_it_hung_up(self) -> Stopped | Interrupted:
        """Go by the exit status, which the kernel gives and the code cannot forge."""
        deadline = self.deadline(*ENDING_SECONDS)
        while True:
            left = self.time_left(deadline)
            if (returncode := self._wait(self._next_wait(left))) is not None:
                break
            if left <= 0:  # the code closed its channel, and runs on
                return Stopped("crash")
        if is_own_end(returncode):
            return Stopped("crash")
        return Interrupted(f"was killed by signal {-returncode}, perhaps for lack of memory")

    @abstractmethod
    def cpu_used(self) -> float:
        """Seconds of CPU so far, where they can be measured from outside."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ask the process to say how far it got, and end."""

    @abstractmethod
    def close(self) -> None:
        """End the process, whatever it is doing."""

    @abstractmethod
    def _wait(self, seconds: float) -> int | None:
        """The return code, as `subprocess` gives it; None if the process does not end in time."""

    @abstractmethod
    def _write(self, data: memoryview, seconds: float) -> int:
        """How many of the bytes were dealt with in time."""

    @abstractmethod
    def _read(self, seconds: float) -> bytes | None:
        """The next bytes; b"" once the process has ended; None if nothing arrives in time."""
