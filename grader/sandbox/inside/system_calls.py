"""The Linux system calls that we make ourselves. Every processor gives them the same numbers.

conda's Pythons, and uv's older ones, are built for old kernels and so lack `os.pidfd_open`.
"""

import ctypes
import os
from functools import cache

PIDFD_SEND_SIGNAL, PIDFD_OPEN, LANDLOCK_RESTRICT_SELF = 424, 434, 446


def open_pidfd(pid: int) -> int:
    """A handle that is readable once the process ends. Unlike a pid, it is never reused."""
    return checked(libc().syscall(PIDFD_OPEN, pid, 0, 0, 0))


def send_signal(pidfd: int, number: int) -> None:
    """Raises `ProcessLookupError` if the process has been reaped."""
    checked(libc().syscall(PIDFD_SEND_SIGNAL, pidfd, number, 0, 0))


def restrict_self(ruleset: int) -> None:
    """Put this process under a Landlock ruleset, for good."""
    checked(libc().syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0, 0, 0))


def prctl(option: int, first: int, second: int = 0) -> None:
    checked(libc().prctl(option, first, second, 0, 0))


def checked(result: int) -> int:
    """The result of a C function, or the `OSError` that it stands for."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def libc() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    library.syscall.argtypes = library.prctl.argtypes = [ctypes.c_ulong] * 5
    return library
