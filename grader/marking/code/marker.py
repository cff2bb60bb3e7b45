"""Marks the functions of one submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.cases import Case
from exercises.tasks.catalogue import call_of
from exercises.tasks.pools import Pools, load_pools
from grader.marking.code.feedback import mark_right, mark_unwritten, mark_wrong
from grader.marking.code.follow_through import carry, rests_on
from grader.marking.code.rivals import rival_faults
from grader.marking.code.runs import OwnImpurity, Run, may_need_arrays, printed_at_first_miss, run
from grader.marking.marks import PartMark
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Loaded, SandboxFault
from grader.sandbox.program import Program, read_program
from grader.sandbox.runner import Sandbox, warm_sandbox
from grader.sandbox.session import Session
from grader.sandbox.wasm.differences import known_difference
from grader.translation import translator

_ = translator("code")

FIRST_LOOK = 6
"""How many public cases to try before the rest. Most faults show on the smallest few."""


@dataclass(frozen=True)
class CodeItem:
    """A part to mark, and its item's stored cases. Without them, the practice cases are used."""

    part: Code
    cases: str | None = None

    @property
    def pools(self) -> Pools:
        """The test cases; after a regrade with a corrected model solution, the corrected ones."""
        return load_pools(self.part.spec, self.part.mended or self.cases)


@dataclass(frozen=True)
class _Marking:
    """A part, all its test cases, and the cases (hidden or public) that decide this mark."""

    part: Code
    pools: Pools
    cases: Sequence[Case]


def mark_code(
    asked: Sequence[CodeItem],
    files: Mapping[str, bytes],
    limits: Limits,
    *,
    confined: bool,
    public_only: bool = False,
) -> list[PartMark]:
    """A mark for each part, in order. A gain follows through only on an impurity in `asked`.

    `public_only` is for a free check, which must reveal nothing of the hidden cases.
    """
    try:
        program = read_program(files)
    except Refusal as refusal:
        return [PartMark(one.part.id, "unreadable", note=refusal.text) for one in asked]
    if any(rivals := rival_faults([one.part for one in asked], program)):
        clear = [one for one, fault in zip(asked, rivals, strict=True) if not fault]
        marks = mark_code(clear, files, limits, confined=confined, public_only=public_only)
        return [
            PartMark(one.part.id, "unreadable", note=fault) if fault else marks.pop(0)
            for one, fault in zip(asked, rivals, strict=True)
        ]
    todo = [
        _Marking(one.part, pools, pools.public if public_only else pools.hidden)
        for one in asked
        for pools in [one.pools]
    ]
    try:
        return _run_and_explain(warm_sandbox(confined), program, todo, limits)
    except SandboxFault as fault:
        note = _("We could not run this code. The fault is ours, and it has cost you nothing.")
        detail = {"fault": str(fault)}
        return [PartMark(one.part.id, "error", note=note, detail=detail) for one in asked]


def _run_and_explain(
    sandbox: Sandbox, program: Program, todo: Sequence[_Marking], limits: Limits, *more: str
) -> list[PartMark]:
    """`more` are libraries to load even if neither the program nor its calls need them."""
    calls = [call_of(one.part.spec) for one in todo]
    names = list(dict.fromkeys(name for call in calls for name in (*call.defined, *call.others)))
    needs = {name for one in todo for name in one.pools.libraries}.union(more)
    with sandbox.load(program, limits, names, needs) as session:
        loaded, tried_arrays = session.loaded, "numpy" in session.libraries
        written = {k: one for k, one in enumerate(todo) if _is_written(one.part, loaded)}
        runs = _best_runs(session, written, try_arrays=tried_arrays)
    marks = {k: mark_right(todo[k].part, done) for k, done in runs.items() if done.credit == 1}
    if wrong := [k for k in runs if k not in marks]:
        # A new process, so that nothing kept from a hidden case can come out in feedback.
        with sandbox.load(program, limits, names, needs | {"numpy"}) as session:
            for k in wrong:
                part, public = todo[k].part, _public_run(session, todo[k], runs[k])
                public = replace(public, output=printed_at_first_miss(session, part, public))
                marks[k] = mark_wrong(part, runs[k], public, loaded, limits)
            # Code may be written for arrays without naming numpy. This check uses hidden cases,
            # so it comes after all the feedback.
            present = (k for k in wrong if _is_written(todo[k].part, session.loaded))
            start_over = not tried_arrays and any(
                may_need_arrays(session, todo[k].part, runs[k]) for k in present
            )
        if start_over:
            return _run_and_explain(sandbox, program, todo, limits, "numpy")
        if sandbox.kind == "wasm" and (text := known_difference(program.text)):
            marks |= {k: _in_doubt(marks[k], text) for k in wrong if not runs[k].forbidden}
    return [marks.get(k) or mark_unwritten(one.part, loaded, program) for k, one in enumerate(todo)]


def _in_doubt(mark: PartMark, text: str) -> PartMark:
    """No mark, since the portable sandbox may be what made the function fail."""
    note = _(
        "The Python that runs code here treats “{text}” differently from the usual one, so we "
        "cannot tell whether this function is right. That has cost you nothing.",
        text=text,
    )
    fault = (
        f"it earns {mark.credit:.0%} in the portable sandbox, where `{text}` works differently; "
        "only Linux's sandbox, or `override`, can settle it"
    )
    return PartMark(mark.id, "error", note=note, detail={"fault": fault})


def _is_written(part: Code, loaded: Loaded) -> bool:
    """Whether every name that the call needs is defined, and the main function is not a stub."""
    return loaded.defined.issuperset(call_of(part.spec).defined) and part.id not in loaded.stubs


def _best_runs(
    session: Session, todo: Mapping[int, _Marking], *, try_arrays: bool
) -> dict[int, Run]:
    """Each part's better run, on lists or on arrays, with errors carried forward."""
    best: dict[int, Run] = {}
    # Impurities go first, because a gain needs to know whether they are wrong.
    for k in sorted(todo, key=lambda k: todo[k].part.spec.returns != "impurity"):
        part, cases = todo[k].part, todo[k].cases
        sources = [
            OwnImpurity(todo[j].part, todo[j].pools, done.arrays)
            for j, done in best.items()
            if rests_on(part, todo[j].part) and done.credit < 1 and not done.failure
        ]
        best[k] = _carried(session, sources, run(session, part, cases, arrays=False))
        if try_arrays and may_need_arrays(session, part, best[k]):
            again = _carried(session, sources, run(session, part, cases, arrays=True))
            best[k] = max(best[k], again, key=lambda done: done.merit)
    return best


def _carried(session: Session, sources: Sequence[OwnImpurity], done: Run) -> Run:
    for source in sources:
        if any(miss.answer is not None for miss in done.misses):
            done = carry(session, source, done)
    return done


def _public_run(session: Session, one: _Marking, hidden: Run) -> Run:
    sources = [hidden.carried] if hidden.carried else []
    parts = [one.part, *(source.part for source in sources)]
    if not all(_is_written(part, session.loaded) for part in parts):
        return Run((), hidden.arrays)  # the program defined other names on this second load
    cases = one.pools.public
    likely = [case for case in cases if bool(case.edge) == bool(hidden.credit)][:FIRST_LOOK]
    if likely and not sources:
        first = run(session, one.part, likely, arrays=hidden.arrays)
        if first.misses:
            return first
    return _carried(session, sources, run(session, one.part, cases, arrays=hidden.arrays))
