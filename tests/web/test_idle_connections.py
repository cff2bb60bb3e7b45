"""A new visitor never waits behind connections that are merely open."""

import socket
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.web.sites import running

resource = pytest.importorskip("resource")

SERVER = """if True:
    import resource, sys
    from flask import Flask, request
    from grader.web.server import listen, serve
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, int(sys.argv[1])))
    app = Flask("echo")
    app.add_url_rule("/", "echo", lambda: b"<%s>" % request.data, methods=["GET", "POST"])
    serve(app, listen("127.0.0.1", 0), lambda address: print(address, flush=True))
"""


@pytest.fixture
def _many_files():
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual[0], 2048), usual[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, usual)


@pytest.mark.usefixtures("_many_files")
@pytest.mark.parametrize(("open_files", "visitors"), [(2048, 1100), (256, 300)])
def test_idle_connections_make_room_and_an_upload_does_not(tmp_path, open_files, visitors):
    command, log = [sys.executable, "-c", SERVER, str(open_files)], tmp_path / "log"
    with running(command, log, 1) as (_, address), ExitStack() as opened:
        port = urlsplit(address).port

        def connect():
            return opened.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=60)))

        upload = connect()
        upload.request("POST", "/", headers={"Content-Length": str(visitors)})
        for _ in range(60):  # as a browser opens some in advance, and never uses them
            opened.enter_context(socket.create_connection(("127.0.0.1", port)))
        for _ in range(visitors):
            visitor = connect()
            visitor.request("GET", "/")
            assert visitor.getresponse().read() == b"<>"
            upload.send(b"x")
        assert upload.getresponse().read() == b"<%s>" % (b"x" * visitors)
    assert "Too many open files" not in log.read_text()
