"""One submission, loaded and ready to have its functions called."""

import marshal
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

from grader.sandbox.libraries import libraries_for
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import CallResult, Interrupted, Loaded
from grader.sandbox.process import ENDING_SECONDS, Child, Stopped
from grader.sandbox.protocol import Replies
from grader.sandbox.startup import Startup

if TYPE_CHECKING:
    from grader.sandbox.program import Program

T = TypeVar("T")

TRIES = 3
WATCHED_SHARE = 0.25  # of a call's CPU time; see `inside.banned_calls.Watch`


class Arguments:
    """The cases of a call as they are sent. Keep one to send the same cases to many programs."""

    def __init__(self, cases: Sequence[Sequence[object]]) -> None:
        self.count = len(cases)
        # Versions after 2 would let two cases share one list.
        self.data = marshal.dumps(list(cases), 2)


class Session:
    """Calls a program's functions, and loads it again in a new process after any failure.

    `loaded` tells which of the requested functions exist. A session belongs to one thread.
    """

    def __init__(
        self,
        start_child: Callable[[tuple[str, ...], int], Child],
        program: "Program",
        limits: Limits,
        functions: tuple[str, ...],
        needs: Collection[str],
    ) -> None:
        self.libraries = libraries_for(program.text, needs)
        self._start_child = partial(start_child, self.libraries, limits.memory_mb)
        self._limits = limits
        self._replies = Replies(program, limits, functions)
        self._startup = Startup(self._replies)
        self._child: Child | None = None
        self.loaded: Loaded = self._with_retries(self._load)

    def call(
        self,
        function: str,
        cases: Sequence[Sequence[object]] | Arguments,
        *,
        adapter: str = "",
        packed: bool = False,
        arrays: bool = False,
        forbid: Iterable[str] = (),
    ) -> CallResult:
        """Call one of the defined functions once for each case, a list of plain values.

        An `adapter` is Python that defines `_call`, which is then called in the function's place.
        It sees the requested functions, `np` and `pd`. `packed` values are unpacked in the child.
        With `arrays`, lists arrive as arrays, if numpy is among the session's `libraries`. `forbid`
        holds dotted names of functions, classes or packages that this call may not use. The limits
        cover the call as a whole.
        """
        if function not in self.loaded.defined:
            raise ValueError(f"{function} is not among the defined functions")
        names = tuple(forbid)
        sent = cases if isinstance(cases, Arguments) else Arguments(cases)
        request = {
            "function": function,
            "cases": sent.data,
            "adapter": adapter,
            "packed": packed,
            "arrays": arrays,
            "forbid": names,
            "watch_seconds": self._limits.cpu_seconds * WATCHED_SHARE,
        }
        call = self._with_retries(lambda: self._call(request, sent.count, names))
        if call.failure:
            self.close()
        return call

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _with_retries(self, work: Callable[[], T]) -> T:
        for _ in range(TRIES - 1):
            try:
                return work()
            except Interrupted:
                self.close()
        return work()

    def _load(self) -> Loaded:
        self._child, loaded = self._startup.load(self._start_child)
        return loaded

    def _call(self, request: object, cases: int, forbid: tuple[str, ...]) -> CallResult:
        if self._child is None:
            self._load()
        if (child := self._child) is None:
            return CallResult((), "crash")
        deadline = child.deadline(self._limits.cpu_seconds, self._limits.wall_seconds)
        child.send(request, deadline)
        try:
            message = child.receive(deadline, self._startup.max_bytes)
            return self._replies.call(message, cases, forbid)
        except Stopped as stop:
            if stop.failure != "timeout":
                return CallResult((), stop.failure)
        child.interrupt()
        try:
            message = child.receive(child.deadline(*ENDING_SECONDS), self._startup.max_bytes)
            return replace(self._replies.call(message, cases, forbid), failure="timeout")
        except Stopped:
            return CallResult((), "timeout")
