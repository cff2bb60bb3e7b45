"""Separate queues for pages, submissions and staff, so that pages stay fast in a deadline rush."""

import threading
from collections.abc import Iterable
from datetime import datetime
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug import Response

from grader.clock import now

READING, SENDING, STAFF, LAUNCHING = 4, 1, 2, 4
"""Concurrent requests per queue. Few, because of the GIL and the database's single writer."""
AUTOSAVE_WAIT_SECONDS = 0.5


class RequestQueues:
    """WSGI middleware. A queued request blocks its thread, so the server needs many threads."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._reading, self._sending = threading.Semaphore(READING), threading.Semaphore(SENDING)
        self._launching = threading.Semaphore(LAUNCHING)
        self._staff = threading.Semaphore(STAFF)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["treegrade.arrived"], path = now(), environ["PATH_INFO"]
        if environ["REQUEST_METHOD"] == "PUT":
            return self._autosave(environ, start_response)
        if path in ("/lti/login", "/lti/launch", "/lti/register"):  # may wait for an LMS
            with self._launching:
                return self._app(environ, start_response)
        sends = environ["REQUEST_METHOD"] == "POST" or path.startswith(("/api/", "/waiting"))
        for_students = self._sending if sends else self._reading
        with self._staff if path.startswith("/instructor") else for_students:
            return self._app(environ, start_response)

    def _autosave(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Give way when submissions are queueing. The browser keeps its copy, and tries again."""
        if not self._sending.acquire(timeout=AUTOSAVE_WAIT_SECONDS):
            return Response(status=503, headers={"Retry-After": "10"})(environ, start_response)
        try:
            return self._app(environ, start_response)
        finally:
            self._sending.release()


def arrival() -> datetime:
    """When this request arrived, so that time spent in a queue never makes a submission late."""
    moment: datetime = request.environ["treegrade.arrived"]
    return moment
