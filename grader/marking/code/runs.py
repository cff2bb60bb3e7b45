"""Runs one function on a list of test cases, and works out the credit that it earns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import starmap, zip_longest
from typing import NamedTuple

from exercises.parts import Code
from exercises.tasks import judge
from exercises.tasks.cases import Case
from exercises.tasks.catalogue import call_of
from exercises.tasks.judge import Answer
from exercises.tasks.pools import Pools
from grader.sandbox.outcomes import CallResult, Failure, Forbidden, Outcome, Place, Raised, Returned
from grader.sandbox.session import Arguments, Session

ORDINARY_CREDIT = 0.7
SEARCH_ALLOWANCES = 4
"""A correct ID3 on pandas needs more than one time limit for all its cases. So a search that times
out resumes at the next unfinished case, if it is on pace to finish within this many limits."""


class CaseResult(NamedTuple):
    """The result of one case. `outcome` is None if the function was stopped in or before it."""

    case: Case
    outcome: Outcome | None
    answer: Answer | None
    right: bool

    @property
    def failed(self) -> bool:
        """Whether the call raised an exception, or returned NaN or an infinity."""
        if not isinstance(self.outcome, Returned):
            return isinstance(self.outcome, Raised)
        return isinstance(value := self.outcome.value, float) and not math.isfinite(value)

    @property
    def misused_an_argument(self) -> bool:
        """Whether the call raised the kind of error that treating a list as an array raises."""
        raised = self.outcome.type_name if isinstance(self.outcome, Raised) else ""
        return raised in ("TypeError", "AttributeError")


@dataclass(frozen=True)
class OwnImpurity:
    """A student's wrong impurity function, which their gain function may be built on."""

    part: Code
    pools: Pools
    arrays: bool
    """Whether it does better on arrays than on lists."""


@dataclass(frozen=True)
class Run:
    """A function's results on a list of cases, ordinary cases first and edge cases last."""

    trials: tuple[CaseResult, ...]
    arrays: bool
    failure: Failure | None = None
    place: Place | None = None
    """Where the failure stopped the function, if that is known."""
    output: str = ""
    carried: OwnImpurity | None = None
    """The student's own impurity, if the run is judged on its values."""

    @cached_property
    def misses(self) -> list[CaseResult]:
        return [trial for trial in self.trials if not trial.right]

    @cached_property
    def forbidden(self) -> str | None:
        used = (t.outcome.name for t in self.misses if isinstance(t.outcome, Forbidden))
        return next(used, None)

    @property
    def credit(self) -> float:
        """1 if every case is right, `ORDINARY_CREDIT` if only edge cases are wrong, else 0."""
        if not (misses := self.misses):
            return 1.0
        return ORDINARY_CREDIT if misses[0].case.edge and not self.forbidden else 0.0

    @property
    def merit(self) -> tuple[float, int, int]:
        """A sort key for runs: credit, then most readable answers, then fewest argument errors."""
        answers = sum(trial.answer is not None for trial in self.trials)
        return self.credit, answers, -sum(trial.misused_an_argument for trial in self.trials)


def run(session: Session, part: Code, cases: Sequence[Case], *, arrays: bool) -> Run:
    """Make the call on every case, and judge each answer."""
    call = partial(call_on, session, part, arrays=arrays)
    last = call(cases)
    outcomes = last.outcomes
    for _ in range(1, 1 if part.spec.is_score else SEARCH_ALLOWANCES):
        if last.failure == "timeout" and len(last.outcomes) >= len(cases) / SEARCH_ALLOWANCES:
            last = call(cases[len(outcomes) :])
            outcomes += last.outcomes
    if last.failure and not (outcomes or last.place) and cases[-1].edge and not cases[0].edge:
        # A crash loses all outcomes. An edge case may have caused it, so rerun the ordinary ones.
        outcomes = call([case for case in cases if not case.edge]).outcomes
    trials = tuple(starmap(_judge, zip_longest(cases, outcomes)))
    return Run(trials, arrays, last.failure, last.place, last.output)


def printed_at_first_miss(session: Session, part: Code, done: Run) -> str:
    """What the function prints when called on its first failed case alone."""
    if not (done.output and done.misses) or done.failure or done.forbidden:
        return ""
    return call_on(session, part, [done.misses[0].case], arrays=done.arrays).output


def may_need_arrays(session: Session, part: Code, on_lists: Run) -> bool:
    """Whether passing arrays instead of lists changes the first failed case's answer or error."""
    if on_lists.credit == 1 or on_lists.failure or on_lists.forbidden:
        return False
    miss = on_lists.misses[0]
    if miss.case.own or not any(isinstance(argument, list) for argument in miss.case.args):
        return False
    [again] = run(session, part, [miss.case], arrays=True).trials
    if again.answer is None:
        return miss.misused_an_argument and not again.misused_an_argument
    return bool(again.answer != miss.answer)


def call_on(session: Session, part: Code, cases: Sequence[Case], *, arrays: bool) -> CallResult:
    arguments, packed = _arguments(tuple(cases))
    return session.call(
        part.id,
        arguments,
        adapter=call_of(part.spec).adapter,
        packed=packed,
        arrays=arrays,
        forbid=part.forbid,
    )


@lru_cache(maxsize=256)
def _arguments(cases: tuple[Case, ...]) -> tuple[Arguments, bool]:
    """The cases as they are sent, and whether any value is packed. A whole class gets the same."""
    return Arguments([case.args for case in cases]), any(case.types for case in cases)


def _judge(case: Case, outcome: Outcome | None) -> CaseResult:
    answer = judge.read(case.key, outcome.value) if isinstance(outcome, Returned) else None
    return CaseResult(case, outcome, answer, judge.is_right(case.key, answer))
