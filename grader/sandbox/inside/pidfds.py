"""Handles on Linux processes. Unlike a pid, a pidfd never comes to mean another process.

conda's Pythons, and uv's older ones, are built for kernels without pidfds and so lack
`os.pidfd_open`. We make the system calls ourselves; every processor numbers them alike.
"""

import ctypes
import os
from functools import cache

PIDFD_SEND_SIGNAL, PIDFD_OPEN = 424, 434


def open_pidfd(pid: int) -> int:
    """A descriptor that is readable once the process has ended."""
    return _system_call(PIDFD_OPEN, pid, 0)


def send_signal(pidfd: int, number: int) -> None:
    """Raises `ProcessLookupError` if the process has been reaped."""
    _system_call(PIDFD_SEND_SIGNAL, pidfd, number)


def _system_call(number: int, first: int, second: int) -> int:
    result: int = _libc().syscall(number, first, second, 0, 0)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def _libc() -> ctypes.CDLL:
    libc = ctypes.CDLL(None, use_errno=True)
    libc.syscall.argtypes = [ctypes.c_long] * 5
    return libc
