"""Carries an error forward: marks a gain using the student's own wrong impurity function."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from exercises.methods import Method, Node
from exercises.parts import TOLERANCE, Code
from exercises.screening import WIDE
from exercises.tasks import judge
from exercises.tasks.cases import Case
from exercises.tasks.pools import Pools
from exercises.tasks.samples import Sample
from exercises.tasks.views import needs_table
from grader.marking.code.runs import OwnImpurity, Run, call_on
from grader.sandbox.outcomes import Returned
from grader.sandbox.session import Session


def rests_on(gain: Code, impurity: Code) -> bool:
    """Whether `gain` asks for a gain, and `impurity` for the impurity of the same criterion."""
    upper, lower = gain.spec, impurity.spec
    same = upper.criterion == lower.criterion
    return same and (upper.returns, lower.returns) == ("gain", "impurity")


def carry(session: Session, source: OwnImpurity, run: Run) -> Run:
    """The run judged against the student's own impurity, if that earns more; else unchanged."""
    cases = tuple(trial.case for trial in run.trials)
    own = Method(cases[0].task.criterion, _ask(session, source, cases))
    gains = [own.work(case.splits[0].children).gain for case in cases]
    ordinary = [gain for gain, case in zip(gains, cases, strict=True) if not case.edge]
    # A constant impurity makes every gain 0, which must not earn marks for `return 0`.
    if not max(ordinary) - min(ordinary) > WIDE * TOLERANCE:
        return run
    trials = []
    for trial, gain in zip(run.trials, gains, strict=True):
        follows = trial.answer is not None and abs(trial.answer - gain) <= TOLERANCE
        trials.append(trial._replace(right=follows or (trial.right and bool(trial.case.edge))))
    carried = replace(run, trials=tuple(trials), carried=source)
    return carried if carried.credit > run.credit else run


class _Values(dict[tuple[float, ...], float]):
    def __call__(self, node: Node) -> float:
        """The student's impurity of a node. Code that counts labels never sees a zero count."""
        return self.get(tuple(node), self.get(_without_zeros(node), math.nan))


def _ask(session: Session, source: OwnImpurity, cases: tuple[Case, ...]) -> _Values:
    """What the student's impurity gives for each node of these cases."""
    nodes = _cases_of_nodes(source.pools, cases)
    asked = list(nodes.values())
    outcomes = call_on(session, source.part, asked, arrays=source.arrays).outcomes if asked else ()
    values = _Values()
    for node, outcome in zip(nodes, outcomes, strict=False):
        value = judge.read(asked[0].key, outcome.value) if isinstance(outcome, Returned) else None
        if value is not None:
            values[node] = value
    return values


@lru_cache(maxsize=64)
def _cases_of_nodes(impurity: Pools, gains: tuple[Case, ...]) -> dict[tuple[float, ...], Case]:
    """For each node of a gain's cases, a case that asks for its impurity."""
    task = impurity.task
    nodes = (form for node in _nodes(gains) for form in (tuple(node), _without_zeros(node)))
    fitting = (node for node in nodes if len(node) == (len(task.labels) or len(node)))
    return {node: Case(task, _sample(impurity, node)) for node in fitting}


def _sample(impurity: Pools, node: Node) -> Sample:
    """A sample with these counts, and with the columns that the impurity's own cases have."""
    if not needs_table(impurity.task):
        return Sample([node])
    labels: list[float] = [k for k, count in enumerate(node) for _ in range(int(count))]
    rows = impurity.public[0].sample.only([0] * len(labels))
    return replace(rows, labels=labels, classes=len(node), indices=list(range(len(labels))))


def _nodes(cases: Iterable[Case]) -> Iterable[Node]:
    for case in cases:
        children = case.splits[0].children
        yield [sum(counts) for counts in zip(*children, strict=True)]
        yield from filter(any, children)


def _without_zeros(node: Node) -> tuple[float, ...]:
    return tuple(filter(None, node))
