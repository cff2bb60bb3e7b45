"""The fork server. It never sees a submission or a result: it only hands each child a socket."""

import ctypes
import gc
import marshal
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from grader.sandbox.inside import worker
from grader.sandbox.inside.confinement import Confinement
from grader.sandbox.inside.signals import TIME_IS_UP


def main(libraries: tuple[str, ...]) -> NoReturn:
    """Answer the requests on standard input, each of which brings a socket, until it closes.

    `fork MEMORY_MB PID...` gives the socket to a new confined child, and reaps any ended child that
    is not listed as in use. `status PID` writes a child's return code to the socket. Return codes
    are never kept here, where one submission could leave a message for the next.
    """
    control = socket.socket(fileno=os.dup(0))
    confinement = Confinement(worker.prepare(libraries))
    worker.silence_streams()
    _warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if inherited as ignored, statuses would be lost
    # Call C's fork: with one thread, `os.fork` would only copy more pages and reseed `random`.
    fork = ctypes.PyDLL(None).fork
    gc.freeze()  # or a child's first collection would touch, and so copy, every page
    gc.set_threshold(10_000)  # more objects than a call's arguments usually hold
    children: set[int] = set()
    while True:
        request, channels, _, _ = socket.recv_fds(control, 4096, 1)
        if not channels:
            break
        verb, number, *in_use = request.split()
        if verb == b"status":
            _tell_returncode(int(number), channels[0])
        elif (pid := fork()) == 0:
            try:
                os.close(control.detach())
                _be_child(channels[0], confinement, int(number))
            finally:
                os._exit(1)
        elif pid > 0:
            unused = children.difference(map(int, in_use))
            children -= {child for child in unused if os.waitpid(child, os.WNOHANG)[0]}
            children.add(pid)
        os.close(channels[0])
    signal.alarm(1)  # if children outlast the grader, this ends the server and so them too
    for child in children:
        os.waitpid(child, 0)
    os._exit(0)


def _warm_up() -> None:
    """Run a small program of ours, so that Python fills its caches once, not in each child."""
    source = "import math\ndef f(numbers): return sum(n / 2 * math.log2(n) for n in numbers if n)"
    files = [("rehearsal.py", [source], False)]
    program = {"files": files, "functions": ["f"], "left_out": [], "rank": 0, "output_kb": 1}
    call: dict[str, object] = {
        "function": "f",
        "adapter": "def _call(x): return f(x)",
        "cases": marshal.dumps([[[1]]]),
    }
    call |= {"packed": True, "arrays": False, "forbid": ["f"], "watch_seconds": 1}
    for _ in range(10):
        worker.Worker(program, replies=1).call(call)
        del sys.meta_path[0], sys.modules["rehearsal"]
    signal.signal(TIME_IS_UP, signal.SIG_DFL)


def _be_child(channel: int, confinement: Confinement, memory_mb: int) -> None:
    try:
        confinement.enter(memory_mb)
    except Exception as error:
        os.write(channel, f"a process could not confine itself: {error}".encode())
        return
    os.write(channel, b"%d" % os.getpid())
    worker.serve(channel, channel)


def _tell_returncode(pid: int, channel: int) -> None:
    with suppress(OSError):
        if end := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            sign = 1 if end.si_code == os.CLD_EXITED else -1
            os.write(channel, b"%d" % (sign * end.si_status))
