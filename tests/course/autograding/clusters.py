"""A real Dask scheduler and workers, each in a process of its own, on loopback only."""

import os
import socket
import subprocess
import sys

from tests.courses import wait_for

# Dask opens a status port even with no dashboard.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

OLD_VERSION = "import grader; grader.__version__ = '0.0.1'"
NOT_INSTALLED = "import sys; sys.modules['grader'] = None"
NO_PANDAS = "import sys; sys.modules['pandas'] = None"
NO_SANDBOX = "import os; os.environ['TREEGRADE_PRETEND_NO_SANDBOX'] = '1'"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Dask:
    """Starts processes, and kills them all at the end of its `with`."""

    def __init__(self, folder, protocol="tcp", **environment):
        self._folder, self._processes = folder, {}
        self._environment = os.environ | environment
        self._protocol, self._port = protocol, free_port()
        self.address = f"{protocol}://127.0.0.1:{self._port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill(*self._processes)

    def start_scheduler(self, setup=""):
        where = ["--port", str(self._port), "--protocol", self._protocol]
        self._start("scheduler", setup, ["scheduler", *where])
        self._await("scheduler", "Scheduler at")

    def start_workers(self, *names, setup="", options=("--no-nanny", "--nthreads", "1")):
        """Workers that run the Python in `setup` first."""
        for name in names:
            own = ["--name", name, "--local-directory", str(self._folder), "--death-timeout", "30"]
            self._start(name, setup, ["worker", self.address, *own, *options])
        for name in names:
            self._await(name, "Registered to")

    def pid(self, name):
        return self._processes[name].pid

    def kill(self, *names):
        for name in names:
            self._processes[name].kill()
            self._processes.pop(name).wait()

    def _start(self, name, setup, args):
        program = f"{setup}\nfrom dask.__main__ import main\nmain()"
        with (self._folder / f"{name}.log").open("w") as log:
            self._processes[name] = subprocess.Popen(
                [sys.executable, "-c", program, *args, *LOOPBACK],
                stdout=log,
                stderr=log,
                cwd=self._folder,
                env=self._environment,
            )

    def _await(self, name, words):
        log = self._folder / f"{name}.log"
        wait_for(lambda: words in log.read_text() or self._processes[name].poll() is not None)
        assert words in log.read_text()
