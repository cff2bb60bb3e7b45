"""Slow work that staff start from a page, such as grading an upload. It runs outside any request.

Tasks run one at a time, so that students' pages stay quick. Each person's latest is kept in memory.
A restart forgets it, and starting it again is safe: work that was stored is not stored twice.
"""

import logging
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from exercises.refusal import Refusal
from grader.course.people.login_links import User
from grader.translation import staff_translator

_ = staff_translator("staff")

T = TypeVar("T")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What a task has to show. `values` are for the template of its page."""

    values: Mapping[str, object] = field(default_factory=dict)
    notices: Sequence[str] = ()
    file: tuple[str, bytes] | None = None
    follow_up: "Work | None" = None
    """What the page offers to do next, such as storing what a dry run only marked."""


@dataclass
class Task:
    owner: User
    set_id: str
    template: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    done: int = 0
    total: int = 0
    outcome: Outcome | None = None
    fault: Refusal | str | None = None

    @property
    def is_running(self) -> bool:
        return self.outcome is None and self.fault is None

    def counting(self, values: Iterable[T], total: int) -> Iterator[T]:
        """Iterate over about `total` values, and record the progress."""
        self.total = total
        for value in values:
            self.done = min(self.done + 1, total)
            yield value


Work = Callable[[Task], Outcome]


class StaffTasks:
    def __init__(self) -> None:
        self._latest: dict[int, Task] = {}
        self._starting, self._running = threading.Lock(), threading.Lock()

    def start(self, task: Task, work: Work) -> None:
        with self._starting:
            if (earlier := self._latest.get(task.owner.key)) and earlier.is_running:
                raise Refusal(
                    _("Your last upload or download is still under way. Wait for it first.")
                )
            self._latest[task.owner.key] = task
        threading.Thread(target=self._run, args=[task, work], daemon=True).start()

    def latest(self, user: User) -> Task | None:
        """The user's latest task, unless their role or sections have changed since it began."""
        task = self._latest.get(user.key)
        return task if task and task.owner == user else None

    def _run(self, task: Task, work: Work) -> None:
        with self._running:
            try:
                task.outcome = work(task)
            except Refusal as refusal:
                task.fault = refusal
            except Exception:  # the page would otherwise wait for ever
                _log.exception("A task that was started on the site failed.")
                task.fault = _("Something went wrong on our side. The server's log says what.")
