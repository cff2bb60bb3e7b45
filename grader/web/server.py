"""Runs an app under waitress until it is told to stop."""

import logging
import signal
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from flask import Flask
from waitress.server import create_server

from exercises.refusal import Refusal
from grader.web.addresses import without_tokens
from grader.web.limits import UPLOAD_BYTES

CONNECTIONS = 500


class _TokenMaskingFormatter(logging.Formatter):
    """Masks sign-in tokens, since Flask and waitress log the path of a failed request."""

    def format(self, record: logging.LogRecord) -> str:
        return without_tokens(super().format(record))


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket. Port 0 picks any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise Refusal(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error


def serve(
    app: Flask, listener: socket.socket, announce: Callable[[str], None], public_url: str = ""
) -> None:
    """Announce the local address, and answer requests until Ctrl-C or SIGTERM."""
    handler = logging.StreamHandler()
    handler.setFormatter(_TokenMaskingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # queues are normal at a deadline
    prefix = urlsplit(public_url).path
    server = create_server(
        app,
        sockets=[listener],
        ident="treegrade",
        url_prefix=prefix,
        threads=CONNECTIONS,  # RequestQueues lets only a few run at once
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        # A browser shows our 413 only if its whole upload was read, so read well past the limit.
        max_request_body_size=10 * UPLOAD_BYTES,
    )
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}{prefix}")
        server.run()
    except KeyboardInterrupt:  # waitress catches it too, but only once it is running
        pass
    finally:
        signal.signal(signal.SIGTERM, usual)
        server.close()
