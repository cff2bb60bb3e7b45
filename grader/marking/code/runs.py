"""One function's run over a pool of cases, and the credit that it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import starmap, zip_longest
from typing import NamedTuple

from exercises.parts import Code
from exercises.tasks.case import Case
from grader.marking.code.answers import Answer, is_right, read_answer
from grader.sandbox.outcomes import Call, Failure, Forbidden, Outcome, Place
from grader.sandbox.session import Session

ORDINARY_CREDIT = 0.7
SEARCH_ALLOWANCES = 4
"""A sound ID3 on pandas needs more than one time limit for all its cases. So a function that
searches goes on where it was stopped, as long as it keeps the pace to finish within this many."""


class Trial(NamedTuple):
    """One case's call. It has no outcome if the function was stopped in it, or before it."""

    case: Case
    outcome: Outcome | None
    answer: Answer | None
    right: bool


@dataclass(frozen=True)
class Source:
    """A wrong function on which a gain may rest, and whether it does better on arrays."""

    part: Code
    arrays: bool


@dataclass(frozen=True)
class Run:
    """The trials of a pool, the ordinary ones first."""

    trials: tuple[Trial, ...]
    arrays: bool
    failure: Failure | None = None
    place: Place | None = None
    """Where the failure stopped the function, if that is known."""
    output: str = ""
    carried: Source | None = None
    """The student's own entropy, if the run is judged on its values."""

    @cached_property
    def misses(self) -> list[Trial]:
        """The trials that went wrong."""
        return [trial for trial in self.trials if not trial.right]

    @property
    def forbidden(self) -> str | None:
        """A forbidden name that the function used."""
        used = (t.outcome.name for t in self.misses if isinstance(t.outcome, Forbidden))
        return next(used, None)

    @property
    def credit(self) -> float:
        """Nothing if an ordinary case is wrong, and everything only if no case is."""
        if not (misses := self.misses):
            return 1.0
        return ORDINARY_CREDIT if misses[0].case.edge and not self.forbidden else 0.0

    @property
    def merit(self) -> tuple[float, int]:
        """Ranks two runs: by credit, and then by how many answers there are to diagnose."""
        return self.credit, sum(trial.answer is not None for trial in self.trials)


def run(session: Session, part: Code, cases: Sequence[Case], *, arrays: bool) -> Run:
    """Call a function on every case, and judge each answer."""
    call = partial(_call, session, part, arrays=arrays)
    last = call(cases)
    outcomes = last.outcomes
    for _ in range(1, 1 if cases[0].task.numeric else SEARCH_ALLOWANCES):
        if last.failure == "timeout" and len(last.outcomes) >= len(cases) / SEARCH_ALLOWANCES:
            last = call(cases[len(outcomes) :])
            outcomes += last.outcomes
    if last.failure and not (outcomes or last.place) and cases[-1].edge and not cases[0].edge:
        # A crash takes the earlier outcomes with it, and it may have come at an edge case.
        outcomes = call([case for case in cases if not case.edge]).outcomes
    trials = tuple(starmap(_judge, zip_longest(cases, outcomes)))
    return Run(trials, arrays, last.failure, last.place, last.output)


def printed_at_first_miss(session: Session, part: Code, done: Run) -> str:
    """What the function prints on that case alone."""
    if not (done.output and done.misses) or done.failure or done.forbidden:
        return ""
    return _call(session, part, [done.misses[0].case], arrays=done.arrays).output


def may_need_arrays(session: Session, part: Code, on_lists: Run) -> bool:
    """Whether arrays could give a better run, which takes another answer to the first miss."""
    if on_lists.credit == 1 or on_lists.failure or on_lists.forbidden:
        return False
    miss = on_lists.misses[0]
    if not any(isinstance(argument, list) for argument in miss.case.args):
        return False
    [again] = run(session, part, [miss.case], arrays=True).trials
    return again.answer is not None and again.answer != miss.answer


def _call(session: Session, part: Code, cases: Sequence[Case], *, arrays: bool) -> Call:
    return session.call(part.id, [case.args for case in cases], arrays=arrays, forbid=part.forbid)


def _judge(case: Case, outcome: Outcome | None) -> Trial:
    answer = read_answer(case, outcome)
    return Trial(case, outcome, answer, is_right(case, answer))
