"""Carries an error forward: judges a gain on the values of the student's own wrong entropy."""

import math
from collections.abc import Iterable
from dataclasses import replace

from exercises.methods import Method, Node
from exercises.parts import TOLERANCE, Code
from exercises.screening import WIDE
from exercises.tasks.case import Case
from exercises.tasks.catalogue import TASKS
from grader.marking.code.answers import is_near, read_answer
from grader.marking.code.runs import Run, Source
from grader.sandbox.session import Session


def rests_on(gain: Code, impurity: Code) -> bool:
    """Whether the first part asks for a gain under the impurity that the second asks for."""
    upper, lower = TASKS[gain.task], TASKS[impurity.task]
    same = upper.criterion == lower.criterion
    return same and (upper.returns, lower.returns) == ("gain", "impurity")


def carry(session: Session, source: Source, run: Run) -> Run:
    """The run judged on the source's values where that earns more, or else as it was."""
    cases = [trial.case for trial in run.trials]
    own = Method(cases[0].task.criterion, _ask(session, source, cases))
    gains = [own.work(case.splits[0].children).gain for case in cases]
    ordinary = [gain for gain, case in zip(gains, cases, strict=True) if not case.edge]
    # A constant entropy makes every gain 0, and `return 0` is no working at all.
    if not max(ordinary) - min(ordinary) > WIDE * TOLERANCE:
        return run
    trials = tuple(
        trial._replace(right=is_near(trial.answer, gain) or (trial.right and bool(trial.case.edge)))
        for trial, gain in zip(run.trials, gains, strict=True)
    )
    carried = replace(run, trials=trials, carried=source)
    return carried if carried.credit > run.credit else run


class _Values(dict[tuple[float, ...], float]):
    def __call__(self, node: Node) -> float:
        """The student's value. Code that counts labels never sees a class with no examples."""
        return self.get(tuple(node), self.get(_present(node), math.nan))


def _ask(session: Session, source: Source, cases: list[Case]) -> _Values:
    task = TASKS[source.part.task]
    nodes = dict.fromkeys(form for node in _nodes(cases) for form in (tuple(node), _present(node)))
    asked = {node: Case(task, args) for node in nodes if (args := task.form.write(node))}
    arguments = [case.args for case in asked.values()]
    call = session.call(source.part.id, arguments, arrays=source.arrays, forbid=source.part.forbid)
    answers = zip(asked, map(read_answer, asked.values(), call.outcomes), strict=False)
    return _Values({node: answer for node, answer in answers if isinstance(answer, float)})


def _nodes(cases: list[Case]) -> Iterable[Node]:
    for case in cases:
        children = case.splits[0].children
        yield [sum(counts) for counts in zip(*children, strict=True)]
        yield from filter(any, children)


def _present(node: Node) -> tuple[float, ...]:
    return tuple(filter(None, node))
