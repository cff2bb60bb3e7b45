"""A private PostgreSQL server, reached only through a socket in its own temporary folder."""

import importlib.util
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import make_url

from tests.commands import need
from tests.courses import wait_for

OWNER = "treegrade"
_POOLER = """
[databases]
* = host={folder} user={owner}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
"""


class Server:
    """Hands out empty databases."""

    def __init__(self, folder):
        self.folder, self._serials, self._names = folder, count(1), []

    def new_database(self):
        """The URL of an empty database."""
        self._names.append(name := f"course{next(self._serials)}")
        self.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def drop_databases(self):
        while self._names:
            self.execute(f"DROP DATABASE {self._names.pop()} WITH (FORCE)")

    def configure(self, url, setting):
        """Change a default for the later connections to one database."""
        self.execute(f"ALTER DATABASE {make_url(url).database} SET {setting}")

    def _url(self, name):
        return f"postgresql://{OWNER}@/{name}?host={self.folder}"

    def execute(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


def _programs():
    """Debian keeps the server's programs off PATH."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *debian]))
    need(initdb, "a PostgreSQL server (apt install postgresql)")
    need(importlib.util.find_spec("psycopg"), "the postgres extra")
    return Path(initdb).resolve().parent


def _unprivileged(folder):
    """How to run a server in a folder. PostgreSQL and PgBouncer refuse to run as root."""
    how = {"cwd": folder, "env": {"LC_ALL": "C"}}
    if os.geteuid() == 0:
        how["user"] = "nobody"
        shutil.chown(folder, "nobody")
    return how


@contextmanager
def private_server():
    programs = _programs()
    # Not under pytest's folder, which only we may enter and whose path is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="treegrade-pg-") as folder:
        how = _unprivileged(folder)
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


@contextmanager
def pgbouncer(server):
    """A pooler in transaction mode, on loopback. Gives a function from a URL to its pooled one."""
    program = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    need(program, "PgBouncer (apt install pgbouncer)")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = Path(server.folder, "pgbouncer.ini")
    settings.write_text(_POOLER.format(folder=server.folder, owner=OWNER, port=port))

    def listening():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen([program, "-q", settings], **_unprivileged(server.folder)) as process:
        try:
            wait_for(lambda: process.poll() or listening())
            assert process.poll() is None, "PgBouncer did not start"
            yield lambda url: f"postgresql://{OWNER}@127.0.0.1:{port}/{make_url(url).database}"
        finally:
            process.kill()
