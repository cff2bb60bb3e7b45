"""Keeps pages quick in a deadline's rush: a page never queues behind a submission."""

import threading
from collections.abc import Iterable
from datetime import datetime
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request

from grader.clock import now

READING, SENDING = 4, 1
"""Requests at a time in each lane. Python runs one thread at once, and there is one writer."""


class RequestQueues:
    """Wraps an app. Its server needs a thread for each request that may be waiting here."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._reading, self._sending = threading.Semaphore(READING), threading.Semaphore(SENDING)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["treegrade.arrived"], path = now(), environ["PATH_INFO"]
        sends = environ["REQUEST_METHOD"] == "POST" and not path.startswith("/instructor/")
        with self._sending if sends or path.startswith(("/api/", "/waiting")) else self._reading:
            return self._app(environ, start_response)


def arrival() -> datetime:
    """When this request came, so that waiting its turn makes nobody late."""
    moment: datetime = request.environ["treegrade.arrived"]
    return moment
