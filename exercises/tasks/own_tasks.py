"""An instructor's own task: `tasks/NAME.py`, with a model, its cases and any known mistakes."""

import ast
import inspect
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import decode_source
from itertools import islice
from pathlib import Path
from typing import Any

from numpy.random import default_rng

from exercises.mistakes import Mistake
from exercises.own_code import import_file, quietly
from exercises.parts import TOLERANCE, Code
from exercises.refusal import Refusal
from exercises.tasks.calls import read_call
from exercises.tasks.cases import Case, OwnCase
from exercises.tasks.display import literal
from exercises.tasks.judge import is_right
from exercises.tasks.pools import Pools, dump_case
from exercises.tasks.task import Task
from exercises.tasks.values import NotPlain, pack, plain, unpack
from exercises.text import Text

MAX_CASES = 500
MAX_MB = 2
MAX_PUBLIC = 10
MISTAKE = "mistake_"
_TYPES = "numbers, text, lists, dicts, arrays, Series and DataFrames"


@dataclass(frozen=True, eq=False)
class OwnTask:
    """A task file that has been run and checked."""

    path: Path
    source: str
    model: Callable[..., object]
    cases: Callable[..., Iterable[Any]]
    mistakes: Mapping[str, Callable[..., object]]
    tolerance: float

    @property
    def offered(self) -> tuple[str, ...]:
        """The names that a call may use: the model's parameters."""
        return tuple(inspect.signature(self.model).parameters)

    def task(self, function: str | None = None, call: str | None = None) -> Task:
        """The task with this call or, by default, with a call in the model's own signature."""
        call = call or f"{function or self.path.stem}({', '.join(self.offered)})"
        read_call(call, self.offered)
        # Every argument is kept, used or not, since a regrade runs the model on them again.
        return Task("value", call, self.offered, self.tolerance)

    def part(self, task: Task, forbid: tuple[str, ...]) -> Code:
        name, public = read_call(task.call, task.names).main, self._public(task)
        summary = Text.same(inspect.getdoc(self.model) or "")
        mistakes = tuple(
            Mistake(mistake, "", Text.same(" ".join((inspect.getdoc(wrong) or "").split())))
            for mistake, wrong in self.mistakes.items()
        )
        solution, example = Text.same(self._solution(name)), dump_case(public[len(public) // 3])
        label = Text.same(" ".join(task.call.split()))
        return Code(name, label, self.path.stem, solution, forbid, task, example, summary, mistakes)

    def draw_pools(self, task: Task, seed: int) -> Pools:
        """The item's cases, with what the model and each mistake give today."""
        public = self._public(task)
        hidden = [self._case(task, args) for args in self._arguments(seed)]
        # The public cases are graded too, so that a failure which a student can see costs marks.
        seen = {json.dumps(case.args) for case in hidden}
        hidden += [case for case in public if json.dumps(case.args) not in seen]
        self._check_cases_discriminate(hidden)
        return Pools(task, hidden, public)

    def mended(self, task: Task, frozen: Pools) -> Pools:
        """The stored cases, with their results recomputed by the current model and mistakes."""
        hidden, public = (
            [self._case(task, case.args) for case in pool]
            for pool in (frozen.hidden, frozen.public)
        )
        return Pools(task, hidden, public)

    def _public(self, task: Task) -> list[Case]:
        """The smallest cases of a fixed draw, and the smallest that shows each mistake."""
        drawn = sorted(self._arguments(0), key=lambda args: len(json.dumps(args)))
        cases = [self._case(task, args) for args in drawn]
        public = cases[: max(min(len(cases) // 4, MAX_PUBLIC), 1)]
        for mistake in self.mistakes:
            if not any(_refutes(case, mistake) for case in public):
                public += islice((case for case in cases if _refutes(case, mistake)), 1)
        return public

    def _arguments(self, seed: int) -> list[list[Any]]:
        """Each case's arguments, packed, and with the model's defaults filled in."""
        signature, found, size = inspect.signature(self.model), [], 0
        with quietly(self.path):
            for given in islice(self.cases(default_rng(seed)), MAX_CASES + 1):
                try:
                    bound = signature.bind(*given if isinstance(given, tuple) else (given,))
                    bound.apply_defaults()
                    found.append(pack(list(bound.arguments.values())))
                except TypeError as error:
                    raise self._refusal(f"a case does not fit the model: {error}") from None
                except NotPlain as error:
                    raise self._refusal(f"a case holds a {error.args[0]}. Use {_TYPES}") from None
                size += len(json.dumps(found[-1]))
                if len(found) > MAX_CASES or size > MAX_MB * 2**20:
                    raise self._refusal(
                        f"`cases` may yield {MAX_CASES} cases and {MAX_MB} MB at most"
                    )
        if not found:
            raise self._refusal("`cases` yields nothing. Yield a tuple of arguments for each case")
        return found

    def _case(self, task: Task, args: list[Any]) -> Case:
        try:
            with quietly(self.path):
                result = self.model(*unpack(args))
            expected = pack(plain(result))
        except NotPlain as error:
            fault = "too much" if error.args[1] else f"a {error.args[0]}. Return {_TYPES}"
            raise self._refusal(f"the model returns {fault}") from None
        except Refusal as refusal:
            raise Refusal(f"{refusal}, on the arguments {literal(args)}") from refusal
        wrong = {}
        for mistake, function in self.mistakes.items():
            try:
                with quietly(self.path):
                    wrong[mistake] = pack(plain(function(*unpack(args))))
            except Refusal:  # a wrong method may well fail on some cases
                continue
        return Case(task, own=OwnCase(args, expected, wrong))

    def _check_cases_discriminate(self, cases: Sequence[Case]) -> None:
        for constant in (cases[0].key.right, 0):
            if all(is_right(case.key, [constant]) for case in cases):
                raise self._refusal(
                    f"a function that always returns {literal(constant)} would pass every case. "
                    "Vary the cases, or set a smaller TOLERANCE"
                )
        for place, name in enumerate(self.offered):
            if all(_passes_unchanged(case, place) for case in cases):
                raise self._refusal(
                    f"a function that returns `{name}` unchanged would pass every case. "
                    "Where order matters, return a list, an array or a DataFrame"
                )
        for mistake in self.mistakes:
            if not any(_refutes(case, mistake) for case in cases):
                raise self._refusal(
                    f"no case tells the mistake `{mistake}` from the model. Add one"
                )

    def _solution(self, name: str) -> str:
        """The source of the model, with the imports and definitions of the file that it uses."""
        statements = ast.parse(self.source).body
        kept: list[ast.stmt] = []
        wanted = {self.path.stem}
        while more := [s for s in statements if s not in kept and _binds(s) & wanted]:
            kept += more
            wanted |= {n.id for s in more for n in ast.walk(s) if isinstance(n, ast.Name)}
        lines = self.source.splitlines()
        texts = [
            "\n".join(lines[_first_line(s) - 1 : s.end_lineno]) for s in statements if s in kept
        ]
        alias = [f"{name} = {self.path.stem}"] if name != self.path.stem else []
        return "\n\n\n".join([*texts, *alias]) + "\n"

    def _refusal(self, fault: str) -> Refusal:
        return Refusal(f"{self.path}: {fault}.")


def own_task_names(folder: Path | None) -> list[str]:
    return sorted(path.stem for path in folder.glob("[!._]*.py")) if folder else []


def load_own_task(path: Path) -> OwnTask:
    """Run a task file. The result is cached until the file's content changes."""
    return _load(path, path.read_bytes())


@lru_cache(maxsize=32)
def _load(path: Path, content: bytes) -> OwnTask:
    with quietly(path):
        names = vars(import_file(path))
    model, cases, tolerance = (
        names.get(path.stem),
        names.get("cases"),
        names.get("TOLERANCE", TOLERANCE),
    )
    if not inspect.isfunction(model):
        raise Refusal(f"{path} has no model solution. Define the function `{path.stem}` in it.")
    if not inspect.getdoc(model):
        raise Refusal(f"{path}: give `{path.stem}` a docstring. It is the students' statement.")
    if any(p.kind != p.POSITIONAL_OR_KEYWORD for p in inspect.signature(model).parameters.values()):
        raise Refusal(f"{path}: give `{path.stem}` plain parameters, with no * or /.")
    if not callable(cases):
        raise Refusal(
            f"{path} has no cases. Define `cases(rng)`, which yields tuples of arguments."
        )
    if not isinstance(tolerance, int | float) or not 0 <= tolerance < math.inf:
        raise Refusal(f"{path}: TOLERANCE must be a number, 0 or more.")
    wrong = {name: f for name, f in names.items() if name.startswith(MISTAKE) and callable(f)}
    if undocumented := [name for name, function in wrong.items() if not inspect.getdoc(function)]:
        raise Refusal(
            f"{path}: give `{undocumented[0]}` a docstring. It is what the student is told."
        )
    mistakes = {name.removeprefix(MISTAKE).replace("_", "-"): f for name, f in wrong.items()}
    return OwnTask(path, decode_source(content), model, cases, mistakes, float(tolerance))


def _passes_unchanged(case: Case, place: int) -> bool:
    try:
        return is_right(case.key, [plain(unpack(case.args[place]))])
    except NotPlain:
        return False


def _refutes(case: Case, mistake: str) -> bool:
    assert case.own
    wrong = case.own.wrong
    return mistake not in wrong or not is_right(case.key, [unpack(wrong[mistake])])


def _binds(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement gives a value."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
