"""The grader's side of a fork server and of its confined children. Used on Linux only."""

import os
import select
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress

from grader.sandbox.inside.signals import TIME_IS_UP
from grader.sandbox.inside.system_calls import open_pidfd, send_signal
from grader.sandbox.outcomes import Interrupted, SandboxFault
from grader.sandbox.process import ENVIRONMENT, START_SECONDS, Child, command


class ForkServer:
    """A fresh interpreter with libraries loaded, which forks a confined child when asked.

    It is started by exec, never by forking the grader, whose memory holds the keys.
    """

    def __init__(self, libraries: tuple[str, ...]) -> None:
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                command("server", libraries),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=ENVIRONMENT,
                cwd="/",
                start_new_session=True,
            )
        self._spares: dict[int, socket.socket] = {}
        self._in_use: set[int] = set()
        self._has_served = False
        self._stderr: str | None = None

    def alive(self) -> bool:
        with self._lock:  # `poll` answers None while another thread is polling
            return self._process.poll() is None

    def fork(self, memory_mb: int) -> "ForkedChild":
        """A new child, once it has reported that it is confined.

        A spare child is requested at once, so that it is forked and confined while this one works.
        """
        with self._lock:
            spare = self._spares.pop(memory_mb, None)
        if spare and _is_ready(spare.fileno(), select.POLLHUP):
            spare.close()
            spare = None
        child = self._await_child(spare or self._request_child(memory_mb))
        with self._lock:
            if memory_mb not in self._spares:
                self._spares[memory_mb] = self._request_child(memory_mb)
        return child

    def returncode(self, pid: int) -> int:
        """How a child ended, which only its parent can find out."""
        with self._request(b"status %d" % pid) as reply, suppress(OSError, ValueError):
            reply.settimeout(START_SECONDS)
            return int(reply.recv(32))
        raise Interrupted("lost its fork server")

    def release(self, pid: int) -> None:
        """Let the server reap a child, since nobody will ask how it ended."""
        self._in_use.discard(pid)

    def _request_child(self, memory_mb: int) -> socket.socket:
        in_use = b"".join(b" %d" % pid for pid in self._in_use.copy())
        return self._request(b"fork %d%s" % (memory_mb, in_use))

    def _request(self, request: bytes) -> socket.socket:
        """The socket on which the reply will come."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            socket.send_fds(self._control, [request], [theirs.fileno()])
        return ours

    def _await_child(self, ours: socket.socket) -> "ForkedChild":
        with ExitStack() as on_failure:
            on_failure.enter_context(ours)
            greeting = b""
            with suppress(OSError):
                if _is_ready(ours.fileno(), select.POLLIN, START_SECONDS):
                    greeting = ours.recv(4096)
            if not greeting.isdigit():
                raise SandboxFault(greeting.decode(errors="replace") or self._stop())
            self._has_served = True
            child = ForkedChild(self, ours, int(greeting))
            self._in_use.add(int(greeting))
            on_failure.pop_all()
        return child

    def close(self) -> None:
        """End the server, whose children die with it."""
        if os.getpid() != self._owner:
            return
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        while self._spares:
            self._spares.popitem()[1].close()
        # Let the server reap its children, so that their CPU time is counted as this process's.
        with self._lock, suppress(subprocess.TimeoutExpired):
            self._process.wait(1 if self._has_served else 0)
        self._stop()

    def _stop(self) -> str:
        """Kill the server if it still runs, and give the last line that it wrote."""
        with self._lock:
            if self._stderr is None:
                self._process.kill()
                self._stderr = self._process.communicate()[1].decode(errors="replace").strip()
            return self._stderr.rpartition("\n")[2] or "the sandbox's fork server stopped"


def _is_ready(descriptor: int, event: int, seconds: float = 0) -> bool:
    watch = select.poll()
    watch.register(descriptor, event)
    return bool(watch.poll(seconds * 1000))


class ForkedChild(Child):
    """A confined process, which the grader times and kills from outside."""

    def __init__(self, server: ForkServer, channel: socket.socket, pid: int) -> None:
        super().__init__(pid)
        self._server = server
        self._channel = channel
        channel.setblocking(False)
        self._cpu_clock = ~pid << 3 | 2  # as clock_getcpuclockid(3) computes it
        self._cpu_used = 0.0
        try:
            self._handle = open_pidfd(pid)
        except ProcessLookupError:
            raise SandboxFault("a confined process ended before it was given any code") from None

    def cpu_used(self) -> float:
        with suppress(OSError):  # the clock disappears when the process ends
            self._cpu_used = time.clock_gettime(self._cpu_clock)
        return self._cpu_used

    def interrupt(self) -> None:
        self._signal(TIME_IS_UP)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        os.close(self._handle)
        self._channel.close()
        self._server.release(self.pid)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            send_signal(self._handle, number)

    def _wait(self, seconds: float) -> int | None:
        has_ended = _is_ready(self._handle, select.POLLIN, seconds)
        return self._server.returncode(self.pid) if has_ended else None

    def _write(self, data: memoryview, seconds: float) -> int:
        try:
            return self._channel.send(data, socket.MSG_NOSIGNAL)
        except BlockingIOError:
            _is_ready(self._channel.fileno(), select.POLLOUT, seconds)
            return 0
        except ConnectionError:  # the next read finds out why
            return len(data)

    def _read(self, seconds: float) -> bytes | None:
        if not _is_ready(self._channel.fileno(), select.POLLIN, seconds):
            return None
        try:
            return self._channel.recv(65536)
        except ConnectionError:
            return b""
