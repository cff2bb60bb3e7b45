"""Runs an app under waitress until it is told to stop."""

import logging
import signal
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from exercises.refusal import Refusal
from grader.web.addresses import without_tokens
from grader.web.connections import close_idlest, connection_limit
from grader.web.limits import UPLOAD_BYTES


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
    limit = connection_limit()
    connections: dict[int, Any] = {}
    server = create_server(
        app,
        connections,
        sockets=[listener],
        ident="treegrade",
        url_prefix=prefix,
        threads=limit,  # RequestQueues lets only a few run at once
        connection_limit=limit,
        # A browser shows our 413 only if its whole upload was read, so read well past the limit.
        max_request_body_size=10 * UPLOAD_BYTES,
    )
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}{prefix}")
        while True:
            if len(connections) >= limit:
                close_idlest(connections.values())
            # One round of `server.run`. select() fails on a descriptor above 1023, so use poll().
            wasyncore.loop(timeout=1, use_poll=True, map=connections, count=1)
    except KeyboardInterrupt:
        server.task_dispatcher.shutdown()
    finally:
        signal.signal(signal.SIGTERM, usual)
        server.close()
