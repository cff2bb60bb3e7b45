"""The fork server. It never sees a submission or a result: it only hands each child a socket."""

import ctypes
import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from grader.sandbox.inside import worker
from grader.sandbox.inside.confinement import Confinement


def main(libraries: tuple[str, ...]) -> NoReturn:
    """Fork a confined child for each socket that arrives on standard input, until it closes."""
    control = socket.socket(fileno=os.dup(0))
    confinement = Confinement(worker.prepare(libraries))
    worker.silence_streams()
    _warm_up()
    # Call C's fork: with one thread, `os.fork` would only copy more pages and reseed `random`.
    fork = ctypes.PyDLL(None).fork
    gc.freeze()  # or a child's first collection would touch, and so copy, every page
    while True:
        memory_mb, channels, _, _ = socket.recv_fds(control, 32, 1)
        if not channels:
            break
        if fork() == 0:
            try:
                os.close(control.detach())
                _be_child(channels[0], confinement, int(memory_mb))
            finally:
                os._exit(1)
        os.close(channels[0])
        _reap(os.WNOHANG)
    signal.alarm(1)  # if children outlast the grader, this ends the server and so them too
    _reap(0)
    os._exit(0)


def _warm_up() -> None:
    """Run a small program of ours, so that Python fills its caches once, not in each child."""
    source = "import math\ndef f(numbers): return sum(n / 2 * math.log2(n) for n in numbers if n)"
    files = [("rehearsal.py", [source], False)]
    program = {"files": files, "functions": ["f"], "left_out": [], "rank": 0, "output_kb": 1}
    call: dict[str, object] = {
        "function": "f",
        "adapter": "def _call(x): return f(x)",
        "cases": [[[1]]],
    }
    call |= {"packed": True, "arrays": False, "forbid": ["f"], "watch_seconds": 1}
    for _ in range(10):
        worker.Worker(program, replies=1).call(call)
        del sys.meta_path[0], sys.modules["rehearsal"]
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _be_child(channel: int, confinement: Confinement, memory_mb: int) -> None:
    try:
        confinement.enter(memory_mb)
    except Exception as error:
        os.write(channel, f"a process could not confine itself: {error}".encode())
        return
    os.write(channel, b"%d" % os.getpid())
    worker.serve(channel, channel)


def _reap(flags: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, flags)[0]:
            pass
