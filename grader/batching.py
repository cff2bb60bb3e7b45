"""Processes a large class in chunks, so that memory use does not grow with its size."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

CHUNK = 500
"""How many students' records are held in memory, or named in one query, at a time."""


def chunks(values: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def look_ahead(started: Iterable[T], count: int) -> Iterator[T]:
    """The same values, each held back until `count` more have been taken from `started`.

    Where taking a value starts a job on a worker, this keeps the workers busy and the queue short.
    """
    waiting: deque[T] = deque()
    for each in started:
        waiting.append(each)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
