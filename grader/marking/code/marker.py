"""Marks the functions of one submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.case import Case
from exercises.tasks.cases import load_cases, practice_cases, public_cases
from grader.marking.code.carrying import carry, rests_on
from grader.marking.code.feedback import mark_right, mark_unwritten, mark_wrong
from grader.marking.code.runs import Run, Source, may_need_arrays, printed_at_first_miss, run
from grader.marking.marks import PartMark
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.program import Program, read_program
from grader.sandbox.runner import Sandbox, warm_sandbox
from grader.sandbox.session import Session
from grader.translation import translator

_ = translator("code")

FIRST_LOOK = 6
"""Most faults show on the smallest few public cases, so the rest can wait."""

Pool = tuple[Code, Sequence[Case]]


@dataclass(frozen=True)
class Asked:
    """A function to mark, and its item's frozen cases."""

    part: Code
    cases: str


def mark_code(
    asked: Sequence[Asked], files: Mapping[str, bytes], limits: Limits, *, confined: bool
) -> list[PartMark]:
    """A mark for each function, in order. A gain follows through only on an entropy in `asked`."""
    pools = [(one.part, load_cases(one.part.task, one.cases)) for one in asked]
    return _mark(pools, files, limits, confined, arrays=False)


def try_code(
    parts: Sequence[Code], files: Mapping[str, bytes], limits: Limits, *, confined: bool
) -> list[PartMark]:
    """The same on the public cases alone: a free check, which says nothing of the hidden ones."""
    return _mark([(part, public_cases(part.task)) for part in parts], files, limits, confined)


def practise_code(
    parts: Sequence[Code], files: Mapping[str, bytes], limits: Limits, *, confined: bool
) -> list[PartMark]:
    """The same as thoroughly as for a grade, on cases that no graded item has."""
    return _mark([(part, practice_cases(part.task)) for part in parts], files, limits, confined)


def _mark(
    pools: Sequence[Pool],
    files: Mapping[str, bytes],
    limits: Limits,
    confined: bool,
    arrays: bool = True,
) -> list[PartMark]:
    try:
        program = read_program(files)
    except Refusal as refusal:
        return [PartMark(part.id, "unreadable", note=refusal.text) for part, _cases in pools]
    try:
        return _run_and_explain(warm_sandbox(confined), program, pools, limits, arrays)
    except SandboxFault as fault:
        note = _("We could not run this code. The fault is ours, and it has cost you nothing.")
        detail = {"fault": str(fault)}
        return [PartMark(part.id, "error", note=note, detail=detail) for part, _cases in pools]


def _run_and_explain(
    sandbox: Sandbox, program: Program, pools: Sequence[Pool], limits: Limits, arrays: bool
) -> list[PartMark]:
    names = list(dict.fromkeys(part.id for part, _cases in pools))
    with sandbox.load(program, limits, names, arrays=arrays) as session:
        loaded, tried_arrays = session.loaded, session.takes_arrays
        written = loaded.defined - loaded.stubs
        runs = _best_runs(session, {k: p for k, p in enumerate(pools) if p[0].id in written})
    parts = [part for part, _cases in pools]
    marks = {k: mark_right(parts[k], done) for k, done in runs.items() if done.credit == 1}
    if wrong := [k for k in runs if k not in marks]:
        # A new process, so that nothing kept from a hidden case can come out in feedback.
        with sandbox.load(program, limits, names) as session:
            for k in wrong:
                public = _public_run(session, parts[k], runs[k])
                public = replace(public, output=printed_at_first_miss(session, parts[k], public))
                marks[k] = mark_wrong(parts[k], runs[k], public, loaded, limits)
            # Asking shows the process a hidden case, so it must come after all the public ones.
            again = (k for k in wrong if parts[k].id in session.loaded.defined)
            if not tried_arrays and any(may_need_arrays(session, parts[k], runs[k]) for k in again):
                return _run_and_explain(sandbox, program, pools, limits, arrays=True)
    return [marks.get(k) or mark_unwritten(part, loaded, program) for k, part in enumerate(parts)]


def _best_runs(session: Session, pools: Mapping[int, Pool]) -> dict[int, Run]:
    """Each function's better run, on lists or on arrays, with errors carried forward."""
    best: dict[int, Run] = {}
    # Impurities go first, because a gain needs to know whether they are wrong.
    for k in sorted(pools, key=lambda k: pools[k][1][0].task.returns != "impurity"):
        part, cases = pools[k]
        sources = [
            Source(pools[j][0], done.arrays)
            for j, done in best.items()
            if rests_on(part, pools[j][0]) and done.credit < 1 and not done.failure
        ]
        best[k] = _carried(session, sources, run(session, part, cases, arrays=False))
        if session.takes_arrays and may_need_arrays(session, part, best[k]):
            again = _carried(session, sources, run(session, part, cases, arrays=True))
            best[k] = max(best[k], again, key=lambda done: done.merit)
    return best


def _carried(session: Session, sources: Sequence[Source], done: Run) -> Run:
    for source in sources:
        if any(miss.answer is not None for miss in done.misses):
            done = carry(session, source, done)
    return done


def _public_run(session: Session, part: Code, hidden: Run) -> Run:
    sources = [hidden.carried] if hidden.carried else []
    if not {part.id, *(source.part.id for source in sources)} <= session.loaded.defined:
        return Run((), hidden.arrays)  # a top level may do something else each time
    cases = public_cases(part.task)
    if not sources:
        likely = [case for case in cases if bool(case.edge) == bool(hidden.credit)][:FIRST_LOOK]
        if (first := run(session, part, likely, arrays=hidden.arrays)).misses:
            return first
    return _carried(session, sources, run(session, part, cases, arrays=hidden.arrays))
