"""Faulty programs: every small mutation of the model solutions, and faults that learners make.

`python -m tests.exercises.tasks.mutants 200` tries each under that many course secrets.
The programs are our own, so they run in this process.
"""

import ast
import copy
import signal
import sys
import tomllib
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from exercises.tasks import judge, values
from exercises.tasks.catalogue import TASKS, call_of
from exercises.tasks.selection import draw_hidden
from tests.marking.code.helpers import part_of

ITEMS = {name: {"task": name} for name in TASKS} | {
    "error": {"task": "entropy", "criterion": "error", "call": "f(labels)"},
    "indices": {
        "task": "information_gain",
        "call": "f(X, y, indices, feature)",
        "features": "binary",
        "classes": 2,
    },
    "cut": {"task": "information_gain", "call": "f(X, y, feature, threshold)", "criterion": "gini"},
    "best_split": {"task": "best_split", "call": "f(X, y)", "criterion": "gini"},
    "shallow": {"task": "build_tree", "call": "f(rows, labels, max_depth)", "max_depth": 2},
    "predict": {"task": "predict"},
    "predict_numbers": {"task": "predict", "call": "f(X, y, X_new)", "max_depth": 2},
}
SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Or: [ast.And],
    ast.USub: [ast.UAdd],
}
NAMES = {
    "min": ["max"],
    "max": ["min"],
    "sum": ["max", "len"],
    "len": ["sum"],
    "set": ["list"],
    "sorted": ["list"],
    "low": ["high"],
    "high": ["low"],
    "group": ["labels"],
    "child": ["parent", "examples"],
    "a": ["b"],
    "b": ["a"],
}


def _other_operators(node):
    for field in ("op", "ops"):
        old = getattr(node, field, None)
        for new in SWAPS.get(type(old[0] if field == "ops" and old else old), ()):
            yield _with(node, **{field: [new()] if field == "ops" else new()})


def _edits(node):
    """Each changed copy of one node."""
    yield from _other_operators(node)
    match node:
        case ast.Constant(int(number)):
            yield from (ast.Constant(number + step) for step in (-1, 1))
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(new, ast.Load()) for new in NAMES.get(name, ()))
        case ast.Attribute(attr="log2"):
            yield from (_with(node, attr=new) for new in ("log", "log10"))
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.BoolOp(_, terms):
            yield from (_with(node, values=[t for t in terms if t is not x]) for x in terms)
        case ast.comprehension(_, source):
            yield from [_with(node, ifs=[])] * bool(node.ifs)
            for cut in ("[1:]", "[:-1]", "[:2]"):
                shorter = ast.parse(f"list({ast.unparse(source)}){cut}", mode="eval").body
                yield _with(node, iter=shorter)
        case ast.Call(keywords=[_, *_]):
            yield _with(node, keywords=[])


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def mutations(source):
    """Every program that differs from this one in one small way."""
    tree, found = ast.parse(source), {}
    for parent in list(ast.walk(tree)):
        for field, held in ast.iter_fields(parent):
            for place, node in enumerate(held if isinstance(held, list) else [held]):
                for edit in _edits(node) if isinstance(node, ast.AST) else ():
                    many = isinstance(held, list)
                    setattr(
                        parent, field, [*held[:place], edit, *held[place + 1 :]] if many else edit
                    )
                    found[ast.unparse(tree)] = None
                    setattr(parent, field, held)
    return list(found)


def learners_faults(item):
    """The programs of `faults.toml` for one of the items."""
    faults = tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))
    found = {}
    for name, fault in faults["fault"].items():
        program = faults["program"][fault["of"]]
        if program["item"] == item:
            assert fault["old"] in program["code"], name
            found[name] = program["code"].replace(fault["old"], fault["new"])
    return found


@contextmanager
def _briefly():
    def stop(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1, 0.1)  # again, if a finalizer swallows the error
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def passes(source, task, cases):
    """Whether a program is right on every case."""
    names = {}
    try:
        with _briefly(), warnings.catch_warnings(action="ignore"):
            exec(f"{source}\n{call_of(task).function}", names)
            for case in cases:
                result = values.plain(names["_call"](*values.unpack(case.args)))
                if not judge.is_right(case.key, judge.read(case.key, result)):
                    return False
    except Exception:
        return False
    return True


def lucky_passes(item, seeds):
    """The number of faulty programs, and for each that passes under some seeds, under how many.

    A mutation that passes under every seed is taken to change nothing. No learner's fault is.
    """
    part = part_of(**ITEMS[item])
    real = learners_faults(item)
    programs = [*mutations(part.answer.en), *real.values()]
    passed = Counter()
    for seed in seeds:
        cases = draw_hidden(part.spec, seed)
        assert passes(part.answer.en, part.spec, cases)
        passed.update(source for source in programs if passes(source, part.spec, cases))
    harmless = {s for s, count in passed.items() if count == len(seeds)} - set(real.values())
    return len(programs) - len(harmless), {s: n for s, n in passed.items() if s not in harmless}


if __name__ == "__main__":
    secrets, total, failed = range(int(sys.argv[1])), 0, False
    for name in sys.argv[2:] or ITEMS:
        faulty, lucky = lucky_passes(name, secrets)
        total, failed = total + faulty, failed or bool(lucky)
        print(f"{name}: {faulty} faulty programs, {len(lucky)} of them lucky", flush=True)
        model = ast.unparse(ast.parse(part_of(**ITEMS[name]).answer.en)).splitlines()
        known = {source: fault for fault, source in learners_faults(name).items()}
        for source, times in lucky.items():
            changed = " ".join(x.strip() for x in source.splitlines() if x not in model)
            print(f"  under {times} secrets: {known.get(source, changed)}")
    print(f"{total} faulty programs in all")
    sys.exit(failed)
