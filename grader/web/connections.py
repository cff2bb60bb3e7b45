"""Keeps a place free for the next visitor.

waitress accepts nobody once it is at its connection limit, and counts idle connections towards it.
A browser keeps those open for minutes, and opens a new one unasked if the server closes one.
"""

import socket
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from waitress.channel import HTTPChannel

CONNECTIONS = 500  # Windows has only select(), which takes 512 sockets
FILES_EACH = 3  # the socket, and temporary files for a large request and a large response
OTHER_FILES = 100  # the database, the workers' pipes and so on
FIRST_REQUEST_SECONDS = 1
STALLED_SECONDS = 10


def connection_limit() -> int:
    """How many connections fit the open-file limit, which is first raised if it can be."""
    if sys.platform == "win32":
        return CONNECTIONS
    import resource

    wanted = CONNECTIONS * FILES_EACH + OTHER_FILES
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (wanted if n == resource.RLIM_INFINITY else min(n, wanted) for n in limits)
    if soft < hard:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
    return max((hard - OTHER_FILES) // FILES_EACH, 10)


def close_idlest(connections: Iterable[object]) -> None:
    """Close the connection that has been idle for longest. One being answered is never closed."""
    waiting = [each for each in connections if isinstance(each, HTTPChannel) and not each.requests]
    for channel in sorted(waiting, key=_idle_since):
        if _idle_since(channel) > time.time():
            return
        if not _has_unread_request(channel):
            channel.handle_close()
            return


def _idle_since(channel: HTTPChannel) -> float:
    """When a connection counts as idle, which is later if a client would notice its closing."""
    if channel.request is not None or channel.total_outbufs_len:  # midway through a transfer
        return channel.last_activity + STALLED_SECONDS
    if channel.last_activity == channel.creation_time:
        return channel.last_activity + FIRST_REQUEST_SECONDS
    return channel.last_activity


def _has_unread_request(channel: HTTPChannel) -> bool:
    with suppress(OSError):  # the socket does not block, so this raises if nothing has come
        return bool(channel.socket and channel.socket.recv(1, socket.MSG_PEEK))
    return False
