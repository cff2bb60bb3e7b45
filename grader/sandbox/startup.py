"""Loads a program, leaving out each top-level statement that hangs or kills its process.

A process cannot reliably interrupt its own endless statement. So the child announces each statement
before running it, and if no more is heard, loading restarts without that statement.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from grader.sandbox.inside.statement_kinds import Rank
from grader.sandbox.limits import MAX_REPLY_MB
from grader.sandbox.outcomes import Loaded, LoadProblem
from grader.sandbox.process import Child, Deadline, Stopped
from grader.sandbox.protocol import Replies, RunningStatement

# Each round: the highest rank of statement to run, and its time as a multiple of `Limits`. When
# the time is spent, the next round runs fewer statements, so loops cannot hold a worker for long.
ROUNDS = ((Rank.ACTION, 1.5), (Rank.ASSIGNMENT, 0.5), (Rank.DEFINITION, 1.0))
STATEMENT_SHARE = 0.5
SHARE_AFTER_A_TIMEOUT = 0.125
RESTARTS_A_ROUND = 20


@dataclass
class Budget:
    """The seconds that a round has left."""

    cpu: float
    wall: float


class Startup:
    """Loads one program as often as needed, and remembers what had to be left out."""

    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        self._limits = replies.limits
        self._rounds = list(ROUNDS)
        self._left_out: dict[tuple[int, ...], LoadProblem] = {}
        self._finished: set[tuple[int, ...]] = set()
        self._running: RunningStatement | None = None
        # JSON may spell one printed byte as six, as in \u0000.
        self.max_bytes = MAX_REPLY_MB * 2**20 + 6 * 1024 * self._limits.output_kb

    def load(self, start_child: Callable[[], Child]) -> tuple[Child | None, Loaded]:
        """A child with the program loaded, or None if not even its definitions would load."""
        while self._rounds:
            rank, share = self._rounds[0]
            budget = Budget(self._limits.cpu_seconds * share, self._limits.wall_seconds * share)
            for _ in range(RESTARTS_A_ROUND):
                if done := self._attempt(start_child(), rank, budget):
                    return done
                if budget.cpu <= 0 or budget.wall <= 0:
                    break
            del self._rounds[0]
        return None, self._with_left_out(Loaded(frozenset()))

    def _attempt(self, child: Child, rank: Rank, budget: Budget) -> tuple[Child, Loaded] | None:
        with ExitStack() as on_failure:
            on_failure.callback(child.close)
            end = child.deadline(budget.cpu, budget.wall)
            try:
                loaded = self._follow(child, rank, end)
            except Stopped as stop:
                budget.cpu, budget.wall = end.cpu - child.cpu_used(), end.wall - child.wall_used()
                last = self._running or RunningStatement((), None, (), is_import=False)
                # A statement cut short by the end of the round gets another chance in the next.
                if (budget.cpu > 0 and budget.wall > 0) or len(self._rounds) == 1:
                    problem = LoadProblem(stop.failure, last.place, functions=last.functions)
                    self._left_out[last.key] = problem
                return None
            on_failure.pop_all()
        return child, self._with_left_out(loaded)

    def _follow(self, child: Child, rank: Rank, end: Deadline) -> Loaded:
        program = self._replies.program
        request = {
            "files": [(f.name, f.cells, program.is_module(k)) for k, f in enumerate(program.files)],
            "functions": self._replies.functions,
            "left_out": list(self._left_out),
            "rank": rank.value,
            "output_kb": self._limits.output_kb,
        }
        self._running = None
        child.send(request, end)
        deadline = end
        while True:
            news = self._replies.loading(child.receive(deadline, self.max_bytes))
            if isinstance(news, Loaded):
                return news
            if self._running:
                self._finished.add(self._running.key)
            self._running = news
            if child.time_left(end) < 0:
                raise Stopped("timeout")
            share = self._share(news)
            cpu, wall = self._limits.cpu_seconds * share, self._limits.wall_seconds * share
            deadline = child.deadline(cpu, wall).capped(end)

    def _share(self, statement: RunningStatement) -> float:
        trusted = statement.is_import or statement.key in self._finished
        hurried = any(problem.kind == "timeout" for problem in self._left_out.values())
        return SHARE_AFTER_A_TIMEOUT if hurried and not trusted else STATEMENT_SHARE

    def _with_left_out(self, loaded: Loaded) -> Loaded:
        problems = (*loaded.problems, *self._left_out.values())
        if len(self._rounds) < len(ROUNDS):
            problems += (LoadProblem("timeout", None),)
        return replace(loaded, problems=tuple(sorted(problems, key=_reading_order)))


def _reading_order(problem: LoadProblem) -> tuple[bool, str, int, int]:
    place = problem.place
    return (False, place.file, place.cell or 0, place.line) if place else (True, "", 0, 0)
