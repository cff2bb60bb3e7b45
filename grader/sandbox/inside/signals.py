"""Which signals a student's code brings on itself, and which come from outside."""

import os
import signal
import sys
from typing import Any

TIME_IS_UP: int = getattr(signal, "SIGVTALRM", signal.SIGTERM)  # Windows lacks the first
"""The grader sends this at a time limit. It is one that no operator or service manager sends."""

_FAULTS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS", "SIGPIPE")
_TIMERS = ("SIGALRM", "SIGVTALRM", "SIGPROF")
_OWN = {getattr(signal, name) for name in (*_FAULTS, *_TIMERS) if hasattr(signal, name)}


def is_own_end(returncode: int) -> bool:
    """Whether a process exited or crashed, rather than being killed. A signal is negative."""
    return returncode >= 0 or -returncode in _OWN


def exit_on_self_kill() -> None:
    """Make a signal to this very process an exit, or it would pass for a kill from outside.

    Only unconfined code needs this, since seccomp refuses to send any signal.
    """

    def exit_unless_handled(number: int) -> None:
        if number and signal.getsignal(number) in (signal.SIG_DFL, None):
            os._exit(1)

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "signal.pthread_kill" or (event == "os.kill" and arguments[0] == os.getpid()):
            exit_unless_handled(arguments[1])

    def raise_signal(number: int, send: Any = signal.raise_signal) -> None:
        exit_unless_handled(number)
        send(number)

    sys.addaudithook(watch)
    vars(signal).update(raise_signal=raise_signal)  # it raises no audit event
