"""A private PostgreSQL server, reached only through a socket in its own temporary folder."""

import importlib.util
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tests.commands import need
from tests.courses import wait_for

OWNER = "treegrade"


class Server:
    """Hands out empty databases."""

    def __init__(self, folder):
        self._folder, self._serials, self._names = folder, count(1), []

    def new_database(self):
        """The URL of an empty database."""
        self._names.append(name := f"course{next(self._serials)}")
        self._execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def drop_databases(self):
        while self._names:
            self._execute(f"DROP DATABASE {self._names.pop()} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://{OWNER}@/{name}?host={self._folder}"

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


def _programs():
    """Debian keeps the server's programs off PATH."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *debian]))
    need(initdb, "a PostgreSQL server (apt install postgresql)")
    need(importlib.util.find_spec("psycopg"), "the postgres extra")
    return Path(initdb).resolve().parent


@contextmanager
def private_server():
    programs = _programs()
    # Not under pytest's folder, which only we may enter and whose path is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="treegrade-pg-") as folder:
        how = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            how["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [programs / "initdb", "data", "-U", OWNER, "-E", "UTF8", "-A", "trust", "-N"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **how)
        start = [programs / "postgres", "-D", "data", "-k", folder, "-h", "", "-F"]
        ready = [programs / "pg_isready", "-q", "-h", folder, "-U", OWNER, "-d", "postgres"]
        with subprocess.Popen([*start, "--log_min_messages=panic"], **how) as process:
            try:
                wait_for(lambda: process.poll() or not subprocess.call(ready, **how))
                assert process.poll() is None, "PostgreSQL did not start"
                yield Server(folder)
            finally:
                process.send_signal(signal.SIGINT)
