"""Names the mistakes that explain all of a function's outputs, and none that explain only some.

An explanation is a method, which every ordinary case must follow, together with the edge-case
mistakes that account for the cases that do not. The fewest mistakes win.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from exercises.methods import Method, gain_mistakes, impurity_mistakes, right_method
from exercises.parts import TOLERANCE
from exercises.tasks.case import TIE, Case
from exercises.tasks.catalogue import Task
from exercises.tasks.rivals import pure_is_one, rivals, without_zeros
from grader.marking.code.answers import is_near, is_undefined, picks, tree_faults
from grader.marking.code.exceptions import is_bad_logarithm
from grader.marking.code.runs import Run, Trial
from grader.sandbox.outcomes import Raised

Named = tuple[tuple[str, ...], Method]


def diagnose(run: Run) -> tuple[str, ...]:
    """The mistakes behind a run that went wrong."""
    task = run.trials[0].case.task
    if run.failure or run.forbidden:
        return ()
    if task.returns == "tree":
        return _of_trees(run.misses)
    # Some wrong impurities make every gain 0 but for rounding, which `return 0` does not have.
    if task.returns != "impurity" and is_constant(run):
        return ()
    for methods in _suspects(task):
        if names := _best_explanations(methods, run.trials):
            return names
    cuts = (picks(miss.answer, miss.case.splits) for miss in run.misses)
    return ("missed-cut",) if task.returns == "threshold" and not run.credit and all(cuts) else ()


def is_constant(run: Run) -> bool:
    """Whether the function gave one and the same answer to every case."""
    answers = {trial.answer for trial in run.trials}
    return len(answers) == 1 and None not in answers


def is_rounded(run: Run) -> bool:
    """Whether every wrong answer is the right one to two decimal places."""
    return all(
        miss.case.task.numeric
        and isinstance(miss.answer, float)
        and miss.answer == round(miss.answer, 2)
        and abs(miss.answer - miss.case.expected) < 0.005 + TIE
        for miss in run.misses
    )


@cache
def _suspects(task: Task) -> list[list[Named]]:
    """Methods to try, in rounds: the right one, each wrong one, then two wrong steps at once."""
    right = right_method(task.criterion)
    wrong = rivals(task) if task.numeric else (*rivals(task), without_zeros(right))
    rounds: list[list[Named]] = [[((), right)], [((m.mistake,), m) for m in wrong]]
    if task.returns == "gain":
        inner = impurity_mistakes(task.criterion)
        outer = [m for m in gain_mistakes(task.criterion) if m not in inner and not m.child]
        pairs = [(a, b) for a in inner for b in outer]
        rounds.append([((a.mistake, b.mistake), replace(b, impurity=a.impurity)) for a, b in pairs])
    elif task.returns == "impurity":
        bases = [m for m in wrong if m.mistake in ("natural-log", "log10")]
        rounds.append([((m.mistake, "sign"), _negated(m)) for m in bases])
    return rounds


def _negated(method: Method) -> Method:
    return replace(method, impurity=lambda node: -method.impurity(node))


def _best_explanations(methods: Iterable[Named], trials: Sequence[Trial]) -> tuple[str, ...]:
    found = [
        (*names, *edges)
        for names, method in methods
        if (edges := _edge_mistakes(method, _defined(names, trials))) is not None
    ]
    fewest = min(map(len, found), default=0)
    return tuple(dict.fromkeys(name for names in found if len(names) == fewest for name in names))


def _defined(mistakes: Sequence[str], trials: Sequence[Trial]) -> Sequence[Trial]:
    """The trials on which these mistakes give a value: n − 1 is 0 for a child of one example."""
    if "sample-variance" not in mistakes:
        return trials
    return [trial for trial in trials if 1 not in map(len, trial.case.splits[0].children)]


def _edge_mistakes(method: Method, trials: Sequence[Trial]) -> list[str] | None:
    """What else it takes to explain the trials by this method, or None if nothing would."""
    strays = []
    for trial in trials:
        if not _follows(trial, method):
            if not (excuses := list(_excuses(trial, method))):
                return None
            strays.append(excuses)
    needed = {excuses[0]: None for excuses in strays if len(excuses) == 1}
    for excuses in strays:
        if needed.keys().isdisjoint(excuses):
            needed[excuses[0]] = None
    if "two-classes-only" in needed and not _fails_on_more_classes(method, trials):
        return None
    if method.mistake == "one-term":  # it leaves classes out however few there are
        needed.pop("two-classes-only", None)
    return list(needed)


def _follows(trial: Trial, method: Method) -> bool:
    case = trial.case
    if case.task.numeric:
        return is_near(trial.answer, case.scores(method)[0])
    leaders = case.leaders(method, TOLERANCE / 2)
    return picks(trial.answer, leaders) or not leaders


def _excuses(trial: Trial, method: Method) -> Iterator[str]:
    """The edge-case mistakes that could account for this one trial."""
    case = trial.case
    failed = isinstance(trial.outcome, Raised) or is_undefined(trial.outcome)
    # Every choice meets a zero count somewhere, so there the exception must speak for itself.
    at_a_zero = failed if case.edge and case.task.numeric else is_bad_logarithm(trial.outcome)
    if at_a_zero and case.task.criterion == "entropy" and _has_zero_count(case):
        yield "log-of-zero"
    if failed and case.edge == "empty":
        yield "empty-child"
    if case.edge and case.task.criterion != "squared_error":
        if _follows(trial, pure_is_one(method)):
            yield "pure-is-one"
        if len(case.splits[0].children[0]) > 2:
            yield "two-classes-only"


def _has_zero_count(case: Case) -> bool:
    return any(any(node) and not all(node) for split in case.splits for node in split.children)


def _fails_on_more_classes(method: Method, trials: Sequence[Trial]) -> bool:
    """A score must go wrong on most such cases; a choice often comes out right by luck."""
    follows = [_follows(trial, method) for trial in trials if trial.case.edge == "classes"]
    lucky = len(follows) / 2 if trials[0].case.task.numeric else len(follows) - 1
    return sum(follows) <= lucky


def _of_trees(misses: Sequence[Trial]) -> tuple[str, ...]:
    if all(is_bad_logarithm(miss.outcome) for miss in misses):
        return ("log-of-zero",)
    trees = [(miss.case, miss.answer) for miss in misses if miss.answer is not None]
    return tuple(dict.fromkeys(fault for tree in trees for fault in tree_faults(*tree)))
