"""Shares a few threads between students, in turns."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

Work = Callable[[], None]


class FairQueue:
    """Runs one chore of each owner at a time, and then sends that owner to the back of the line."""

    def __init__(self, count: int) -> None:
        self._waiting: dict[Hashable, dict[Hashable, Work]] = {}
        self._busy: set[Hashable] = set()
        self._closed = False
        self._changed = threading.Condition()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def add(self, owner: Hashable, name: Hashable, chore: Work) -> None:
        """Queue a chore. It takes the place of the owner's waiting one of the same name."""
        with self._changed:
            self._waiting.setdefault(owner, {})[name] = chore
            self._changed.notify()

    def close(self) -> None:
        """Drop the chores that wait, and give those that are running a second to finish."""
        deadline = time.monotonic() + 1
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _work(self) -> None:
        while turn := self._take():
            owner, chore = turn
            try:
                chore()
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
                for owner, chores in self._waiting.items():
                    if owner not in self._busy:
                        self._busy.add(owner)
                        return owner, chores.pop(next(iter(chores)))
                self._changed.wait()
        return None
