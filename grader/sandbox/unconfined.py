"""A submission in an ordinary subprocess: nothing confined, and nothing that Windows lacks."""

import io
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from grader.sandbox.inside.signals import TIME_IS_UP
from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.process import ENVIRONMENT, START_SECONDS, Child, command

_CTRL_C_ON_WINDOWS = 0xC000013A
"""The exit status after the instructor's Ctrl-C, which is no crash of the student's."""


class UnconfinedChild(Child):
    """A fresh interpreter in an empty folder. Threads stand in for waiting on its pipes."""

    def __init__(self, libraries: tuple[str, ...]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="treegrade-", ignore_cleanup_errors=True)
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        stop, keep_going = os.pipe()  # see `inside.unconfined`
        self._keep_going = io.FileIO(keep_going, "w")
        try:
            self._process = subprocess.Popen(
                command("unconfined", libraries),
                stdin=requests,
                stdout=replies,
                stderr=stop,
                env=ENVIRONMENT,
                cwd=self._folder.name,
            )
        finally:
            for descriptor in (requests, replies, stop):
                os.close(descriptor)
        super().__init__(self._process.pid)
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._inbox: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._closed = False
        for job in (self._feed, self._listen):
            threading.Thread(target=job, daemon=True).start()
        if not self._read(START_SECONDS):
            self.close()
            raise SandboxFault("the Python process for the student's code did not start")

    def cpu_used(self) -> float:
        return 0.0  # no portable way to ask, so the wall limit does the work

    def interrupt(self) -> None:
        if sys.platform == "win32":
            self._keep_going.close()
        else:  # unlike a thread, a signal also gets into a regular expression's search
            self._process.send_signal(TIME_IS_UP)

    def close(self) -> None:
        self._closed = True
        self._process.kill()
        self._process.wait()
        self._keep_going.close()
        self._outbox.put(b"")
        with suppress(queue.Empty):
            self._inbox.get_nowait()  # frees the listener, should it be waiting for room
        self._folder.cleanup()

    def _wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        status = self._process.returncode
        return -signal.SIGINT if status == _CTRL_C_ON_WINDOWS else status

    def _write(self, data: memoryview, seconds: float) -> int:
        self._outbox.put(bytes(data))
        return len(data)

    def _read(self, seconds: float) -> bytes | None:
        try:
            return self._inbox.get(timeout=seconds)
        except queue.Empty:
            return None

    def _feed(self) -> None:
        with suppress(OSError), os.fdopen(self._requests, "wb") as pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def _listen(self) -> None:
        with os.fdopen(self._replies, "rb", buffering=0) as pipe:
            while not self._closed:
                data = pipe.read(65536)
                self._inbox.put(data)
                if not data:
                    return
