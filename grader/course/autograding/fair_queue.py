"""Shares a few threads between students, round-robin."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

Work = Callable[[], None]


class FairQueue:
    """Runs one task per owner at a time, and then sends that owner to the back of the queue."""

    def __init__(self, count: int) -> None:
        self._waiting: dict[Hashable, dict[Hashable, Work]] = {}
        self._busy: set[Hashable] = set()
        self._closed = False
        self._changed = threading.Condition()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def add(self, owner: Hashable, name: Hashable, task: Work) -> None:
        """Queue a task, replacing any waiting task with the same owner and name."""
        with self._changed:
            self._waiting.setdefault(owner, {})[name] = task
            self._changed.notify()

    def close(self) -> None:
        """Drop the waiting tasks, and give the running ones a second to finish."""
        deadline = time.monotonic() + 1
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _work(self) -> None:
        while taken := self._take():
            owner, task = taken
            try:
                task()
            except Exception:  # the thread has other students to serve
                if not self._closed:
                    logging.getLogger(__name__).exception("Marking failed.")
            with self._changed:
                self._busy.remove(owner)
                if rest := self._waiting.pop(owner):
                    self._waiting[owner] = rest

    def _take(self) -> tuple[Hashable, Work] | None:
        with self._changed:
            while not self._closed:
                for owner, tasks in self._waiting.items():
                    if owner not in self._busy:
                        self._busy.add(owner)
                        return owner, tasks.pop(next(iter(tasks)))
                self._changed.wait()
        return None
