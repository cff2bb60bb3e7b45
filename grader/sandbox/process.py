"""What confined and unconfined processes share: how they start and how messages are exchanged."""

import json
import marshal
import os
import sys
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.sandbox.outcomes import Failure

START_SECONDS = 120  # not charged to the student; scikit-learn is slow on a cold disk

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


class ServerDied(Exception):
    """The process ended because its fork server died, which is not the student's fault."""


@dataclass(frozen=True)
class Deadline:
    """A limit on the child's CPU clock and a limit on the wall clock. Either ends the wait."""

    cpu: float
    wall: float

    def capped(self, other: "Deadline") -> "Deadline":
        return Deadline(min(self.cpu, other.cpu), min(self.wall, other.wall))


class Child(ABC):
    """A process that holds one submission. Each of its messages is a line of JSON.

    Requests to it use `marshal`, which is far quicker but safe to read only from a trusted writer.
    """

    def __init__(self) -> None:
        self._unread = bytearray()

    def deadline(self, cpu_seconds: float, wall_seconds: float) -> Deadline:
        return Deadline(self.cpu_used() + cpu_seconds, time.monotonic() + wall_seconds)

    def send(self, message: Any, seconds: float) -> None:
        """Send a request. If the process does not read it, the next `receive` will fail."""
        data = marshal.dumps(message, 2)  # later versions would let two cases share one list
        self._write(len(data).to_bytes(4) + data, seconds)

    def receive(self, deadline: Deadline, max_bytes: int) -> Any:
        """The next message, of any shape. Raises `Stopped` or `ServerDied` if none comes."""
        while (end := self._unread.find(b"\n")) < 0:
            if len(self._unread) > max_bytes:
                raise Stopped("memory")
            # One thread cannot spend CPU faster than the wall clock runs, so this wait is safe.
            left = min(deadline.cpu - self.cpu_used(), deadline.wall - time.monotonic())
            data = self._read(max(left, 0.005))
            if data == b"":
                raise Stopped("crash")
            self._unread += data or b""
            if left <= 0 and b"\n" not in (data or b""):
                raise Stopped("timeout")
        line = self._unread[:end]
        del self._unread[: end + 1]
        try:
            return json.loads(line.decode())
        except (ValueError, RecursionError):
            raise Stopped("crash") from None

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
    def _write(self, data: bytes, seconds: float) -> None: ...

    @abstractmethod
    def _read(self, seconds: float) -> bytes | None:
        """The next bytes; b"" once the process has ended; None if nothing arrives in time."""
