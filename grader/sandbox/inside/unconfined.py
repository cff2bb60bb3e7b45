"""Starts the worker in an ordinary subprocess, with a way to stop it that needs no signal.

On Windows, a signal from outside ends a process before any handler can report the finished cases.
So the grader passes a pipe as standard error, and closes it when time is up. The pipe also closes
if the grader dies, which leaves no endless loop running.
"""

import os
import signal
import sys
import threading

from grader.sandbox.inside import worker
from grader.sandbox.inside.signals import TIME_IS_UP


def main(libraries: tuple[str, ...]) -> None:
    threading.Thread(target=_stop_on_close, args=(os.dup(2),), daemon=True).start()
    worker.main(libraries)


def _stop_on_close(pipe: int) -> None:
    os.read(pipe, 1)
    if callable(report := signal.getsignal(TIME_IS_UP)):
        report(TIME_IS_UP, sys._current_frames()[threading.main_thread().ident or 0])
    os._exit(0)
