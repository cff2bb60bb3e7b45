"""The entry point: `Sandbox`, one shared instance per process, and a test that it can confine."""

import atexit
import os
import sys
import threading
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Self

from grader.sandbox.forked import ForkServer
from grader.sandbox.libraries import NUMPY, is_installed
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.process import Child
from grader.sandbox.session import Session
from grader.sandbox.unconfined import UnconfinedChild

if TYPE_CHECKING:  # reading files needs slow imports, which should overlap the server's start
    from grader.sandbox.program import Program

PRETEND_NO_SANDBOX = "TREEGRADE_PRETEND_NO_SANDBOX"


class Sandbox:
    """Gives each submission a fresh process. Several threads may share one.

    A confined sandbox starts its fork server at once, and does not wait for it. With
    `confined=False`, code runs in a plain subprocess under the wall limit alone.
    """

    def __init__(self, confined: bool = True) -> None:
        self.confined = confined
        self._servers: dict[tuple[str, ...], ForkServer] = {}
        self._lock = threading.Lock()
        if confined and not _ruled_out():
            self._server(NUMPY)

    def load(
        self,
        program: "Program",
        limits: Limits,
        functions: Iterable[str],
        needs: Collection[str] = (),
    ) -> Session:
        """Run a program's top level and look for `functions`. Use the session in a `with`.

        `needs` are libraries that the calls will use, whether or not the program imports them.
        """
        if missing := [name for name in needs if not is_installed(name)]:
            raise SandboxFault(f"{missing[0]} is not installed")
        return Session(self._start_child, program, limits, tuple(functions), needs)

    def check(self) -> None:
        """Start one process and end it. Raises `SandboxFault` if that cannot be done."""
        self._start_child(NUMPY, Limits.memory_mb).close()

    def close(self) -> None:
        """End the fork servers, and with them any session that is still open."""
        with self._lock:
            while self._servers:
                self._servers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_child(self, libraries: tuple[str, ...], memory_mb: int) -> Child:
        if self.confined and (reason := _ruled_out()):
            raise SandboxFault(reason)

        def start() -> Child:
            if self.confined:
                return self._server(libraries).fork(memory_mb)
            return UnconfinedChild(libraries)

        try:
            try:
                return start()
            except (SandboxFault, ProcessLookupError):  # it or its server was perhaps just killed
                return start()
        except OSError as error:
            raise SandboxFault(f"no process could be started: {error}") from error

    def _server(self, libraries: tuple[str, ...]) -> ForkServer:
        with self._lock:
            server = self._servers.get(libraries)
            if server is None or not server.alive():
                if server is not None:
                    server.close()
                server = self._servers[libraries] = ForkServer(libraries)
            return server


# Keyed by process too, so that a forked worker never takes its parent's server for its own.
_warm: dict[tuple[int, bool], Sandbox] = {}
_warm_lock = threading.Lock()


def warm_sandbox(confined: bool = True) -> Sandbox:
    """This process's own sandbox, made when first asked for and closed at exit."""
    key = os.getpid(), confined
    with _warm_lock:
        if key not in _warm:
            _warm[key] = Sandbox(confined)
            atexit.register(_warm[key].close)
        return _warm[key]


def why_no_sandbox() -> str | None:
    """Why this machine cannot confine code, or None if it can. Found out by confining a process."""
    try:
        warm_sandbox().check()
    except SandboxFault as fault:
        return str(fault)
    return None


def _ruled_out() -> str | None:
    if os.environ.get(PRETEND_NO_SANDBOX):
        return f"{PRETEND_NO_SANDBOX} is set"
    if sys.platform != "linux":
        return "Landlock and seccomp exist only on Linux"
    return None
