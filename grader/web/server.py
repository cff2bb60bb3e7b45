"""Runs an app under waitress until it is told to stop."""

import logging
import multiprocessing
import os
import signal
import socket
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask
from waitress.server import create_server

from exercises.refusal import Refusal
from grader.course.autograding.executors import JobRunner, LocalWorkers
from grader.web.addresses import without_tokens
from grader.web.limits import UPLOAD_BYTES

T = TypeVar("T")

CONNECTIONS = 500
NICENESS = 10
"""How far marking stands behind pages in the queue for the processor."""


class _Discreet(logging.Formatter):
    """Flask and waitress name the path of a request that fails, and a path may be a link."""

    def format(self, record: logging.LogRecord) -> str:
        return without_tokens(super().format(record))


class _SiteWorkers(LocalWorkers):
    """They stop in mid-job, since an endless loop is not worth waiting for and nothing is lost."""

    _stopped = False

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._stopped:
            raise Refusal("The site is stopping.")
        return super().submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._stopped = True
        for worker in multiprocessing.active_children():  # a site starts no others
            worker.kill()
        super().shutdown(wait, cancel_futures=cancel_futures)


def site_runner(jobs: int | None, *, confined: bool) -> JobRunner:
    """Workers for a site. By default there are at least two, so no student can hold them all."""
    count = jobs or max(2, min(os.cpu_count() or 1, 8))
    return JobRunner(
        _SiteWorkers(count, warm=confined, niceness=NICENESS), count, confined=confined
    )


def listen(host: str, port: int) -> socket.socket:
    """Take a port, or any free one for 0."""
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
    handler.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a deadline's rush is no fault
    prefix = urlsplit(public_url).path
    server = create_server(
        app,
        sockets=[listener],
        ident="treegrade",
        url_prefix=prefix,
        threads=CONNECTIONS,  # the app's lanes let only a few run at once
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
