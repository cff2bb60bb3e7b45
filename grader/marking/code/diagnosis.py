"""Names the mistakes that explain all of a function's results, not just some of them.

An explanation is a `Way` (a right or wrong method) that reproduces the results, plus edge-case
mistakes for the results that it does not reproduce. The explanation with the fewest mistakes wins.
"""

from collections.abc import Iterable, Iterator, Sequence

from exercises.tasks import judge, trees
from exercises.tasks.cases import TIE, Case
from exercises.tasks.task import Task
from exercises.tasks.values import unpack
from exercises.tasks.wrong_methods import (
    Way,
    double_mistakes,
    pure_is_one,
    right_way,
    without_zeros,
    wrong_ways,
    zero_is_pure,
)
from grader.marking.code.exceptions import is_bad_logarithm
from grader.marking.code.runs import CaseResult, Run


def diagnose(run: Run) -> list[tuple[str, ...]]:
    """Each set of mistakes that explains a failed run. Several may fit equally well."""
    task = run.trials[0].case.task
    if run.failure or run.forbidden:
        return []
    if task.returns == "value":
        return [(name,) for name in _of_own_task(run.trials)]
    # Do not mistake `return 0` for a wrong impurity that makes every gain 0 up to rounding.
    if task.returns != "impurity" and is_constant(run):
        return []
    faults = _tree_faults(run.misses) if task.returns == "tree" else ()
    for ways in _candidate_ways(task):
        if found := _best_explanations(ways, run.trials):
            return [(*faults, *names) for names in found]
    return list(filter(None, [faults or _without_a_method(task, run)]))


def is_constant(run: Run) -> bool:
    """Whether the function gave one and the same answer to every case."""
    first = run.trials[0].answer
    return first is not None and all(trial.answer == first for trial in run.trials)


def is_rounded(run: Run) -> bool:
    """Whether every wrong answer is the right one to two decimal places."""
    return all(
        miss.case.task.is_score
        and miss.answer is not None
        and miss.answer == round(miss.answer, 2)
        and abs(miss.answer - miss.case.expected) < 0.005 + TIE
        for miss in run.misses
    )


def _of_own_task(trials: Sequence[CaseResult]) -> tuple[str, ...]:
    def follows(trial: CaseResult, mistake: str) -> bool:
        results = trial.case.own.wrong if trial.case.own else {}
        if mistake not in results:
            return trial.failed
        return judge.is_right(trial.case.key_of(unpack(results[mistake])), trial.answer)

    known = {name: None for trial in trials if trial.case.own for name in trial.case.own.wrong}
    return tuple(name for name in known if all(follows(trial, name) for trial in trials))


def _candidate_ways(task: Task) -> Iterator[Sequence[Way]]:
    """Ways to try, in rounds: the right one, each wrong one, then two wrong steps at once."""
    right = right_way(task.criterion)
    yield [right]
    if task.is_score:
        yield wrong_ways(task)
    else:
        at_edges = [way for edge in task.edges for way in wrong_ways(task, edge)]
        anywhere = [without_zeros(right), pure_is_one(right)]
        yield list(dict.fromkeys([*wrong_ways(task), *at_edges, *anywhere]))
    yield double_mistakes(task)


def _without_a_method(task: Task, run: Run) -> tuple[str, ...]:
    """The mistake to name, if any, when no known method reproduces the wrong answers."""
    if is_rounded(run):
        return ("coarse-rounding",)
    if all(miss.case.edge in ("pure", "zero") for miss in run.misses) and not task.grows_a_tree:
        return () if task.is_regression or all(m.failed for m in run.misses) else ("zero-count",)
    if task.returns in ("threshold", "split") and not run.credit:
        is_a_cut = (
            judge.is_right(m.case.key_of(m.case.ranges(m.case.splits)), m.answer)
            for m in run.misses
        )
        return ("missed-cut",) if all(is_a_cut) else ()
    return ()


def _tree_faults(misses: Sequence[CaseResult]) -> tuple[str, ...]:
    grown = (miss for miss in misses if miss.answer is not None)
    return tuple(
        dict.fromkeys(f for m in grown for f in judge.tree_faults(m.case.key.right, m.answer))
    )


def _best_explanations(ways: Iterable[Way], trials: Sequence[CaseResult]) -> list[tuple[str, ...]]:
    found = [
        (*way.mistakes, *edges)
        for way in ways
        if (edges := _edge_mistakes(way, _defined(way, trials))) is not None
        and _is_informative(way, trials)
    ]
    fewest = min(map(len, found), default=0)
    return list(dict.fromkeys(names for names in found if names and len(names) == fewest))


def _is_informative(way: Way, trials: Sequence[CaseResult]) -> bool:
    """For predicted labels, whether this wrong way excludes the right answer on a failed case.

    Some ways meet so many ties that they could give any labels, and so would explain anything.
    """
    if trials[0].case.task.returns != "labels" or not way.mistakes:
        return True
    misses = (trial for trial in trials if not trial.right and _follows(trial, way))
    return any(not miss.case.follows(way, miss.case.key.right) for miss in misses)


def _defined(way: Way, trials: Sequence[CaseResult]) -> Sequence[CaseResult]:
    """The trials on which this way is defined: sample variance divides by 0 for a one-row child."""
    if "sample-variance" not in way.mistakes:
        return trials
    return [trial for trial in trials if 1 not in map(len, trial.case.splits[0].children)]


def _edge_mistakes(way: Way, trials: Sequence[CaseResult]) -> list[str] | None:
    """The edge-case mistakes needed where trials depart from this way, or None if none fit."""
    strays = []
    for trial in trials:
        if not _follows(trial, way):
            if not (excuses := list(_excuses(trial, way))):
                return None
            strays.append(excuses)
    needed = {excuses[0]: None for excuses in strays if len(excuses) == 1}
    for excuses in strays:
        if needed.keys().isdisjoint(excuses):
            needed[excuses[0]] = None
    if len(strays) == len(trials) and (way.mistakes or list(needed) != ["log-of-zero"]):
        return None
    for name, has_more in _ONLY_TWO.items():
        if name in needed and not _fails_on(way, [t for t in trials if has_more(t.case)], trials):
            return None
    if "one-term" in way.mistakes:  # that mistake already explains the ignored classes
        needed.pop("two-classes-only", None)
    return list(needed)


def _follows(trial: CaseResult, way: Way) -> bool:
    if trial.answer is None and not trial.failed:
        return False
    return trial.case.follows(way, trial.answer)


def _excuses(trial: CaseResult, way: Way) -> Iterator[str]:
    """The edge-case mistakes that could account for this one trial."""
    case, task = trial.case, trial.case.task
    # Every search for a split meets a zero count, so a search must raise log(0)'s own error.
    at_a_zero = (
        trial.failed and case.has_zero_count if task.is_score else is_bad_logarithm(trial.outcome)
    )
    if at_a_zero and task.criterion == "entropy":
        yield "log-of-zero"
    if trial.failed and case.edge == "empty":
        yield "empty-child"
    if trial.failed and task.grows_a_tree and _has_a_dead_end(case):
        yield "missing-stop"
    if (case.edge or task.is_score) and not task.is_regression and case.has_zero_count:
        slips = (pure_is_one(way), zero_is_pure(way))
        yield from (slip.mistakes[0] for slip in slips if _follows(trial, slip))
    yield from (name for name, has_more in _ONLY_TWO.items() if has_more(case))


def _has_a_dead_end(case: Case) -> bool:
    """Whether a tree meets a mixed node where no split gains anything."""
    return case.edge == "conflict" or not trees.gains_throughout(case.tree_nodes)


def _has_more_classes(case: Case) -> bool:
    is_counted = bool(case.edge) and not (case.task.is_regression or case.task.labels)
    return is_counted and any(len(split.children[0]) > 2 for split in case.splits)


def _has_more_children(case: Case) -> bool:
    return case.task.returns == "gain" and len(case.splits[0].children) > 2


_ONLY_TWO = {"two-classes-only": _has_more_classes, "two-children-only": _has_more_children}


def _fails_on(way: Way, some: Sequence[CaseResult], trials: Sequence[CaseResult]) -> bool:
    """Whether just `some` trials depart from the way: at least half of them if it is a score.

    For a choice one is enough, because wrong code often makes the right choice by luck.
    """
    follows = [_follows(trial, way) for trial in some if trial.case.edge in (None, "classes")]
    lucky = len(follows) / 2 if trials[0].case.task.is_score else len(follows) - 1
    return sum(follows) <= lucky and len(some) < len(trials)
