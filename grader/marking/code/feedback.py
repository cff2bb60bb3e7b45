"""What a student reads about a function, with the smallest public case that shows its fault.

Of a hidden run, only the credit, the kind of failure and the mistakes' names are used. Every
argument, returned value, printed line and exception text here comes from a run on public cases.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from exercises.parts import Code
from exercises.tasks.cases import Case
from exercises.tasks.catalogue import call_of
from exercises.tasks.display import frame_grid, literal, show_call, without_types
from exercises.text import Text, decimal, joined, plain
from grader.marking.code.diagnosis import diagnose, is_constant, is_rounded
from grader.marking.code.exceptions import (
    explain_exception,
    explain_failure,
    explain_problem,
    printable,
    quote,
    show_place,
)
from grader.marking.code.presence import renaming_advice, similar_name
from grader.marking.code.runs import CaseResult, Run
from grader.marking.marks import Failure, PartMark
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import (
    Forbidden,
    Loaded,
    LoadProblem,
    Outcome,
    Raised,
    Returned,
    Unsupported,
    Value,
)
from grader.sandbox.program import Program
from grader.translation import translator

_ = translator("code")

MAX_SHOWN = 600  # characters of a returned value
MAX_PROBLEMS = 3
MAX_PRINTED_LINES = 8


def mark_unwritten(part: Code, loaded: Loaded, program: Program) -> PartMark:
    """The mark of a function that is missing, was left out, or is still a stub."""
    name = next((x for x in call_of(part.spec).defined if x not in loaded.defined), part.id)
    if problem := loaded.problem_of(name):
        failure: Failure = "syntax" if problem.kind == "syntax" else "missing-function"
        return PartMark(
            part.id, "wrong", note=joined("\n", explain_problem(problem)), failure=failure
        )
    if name in loaded.stubs:
        return mark_blank(part)
    lines = [
        _(
            "Your code does not define {name}, which is needed for {call}.",
            name=name,
            call=part.label,
        )
    ]
    code = "\n".join(file.text for file in program.files)
    lines += renaming_advice(name, similar_name(name, code, loaded.defined))
    broken = [problem for problem in loaded.problems if problem.kind == "syntax"]
    lines += [line for problem in broken[:MAX_PROBLEMS] for line in explain_problem(problem)]
    return PartMark(part.id, "wrong", note=joined("\n", lines), failure="missing-function")


def mark_blank(part: Code) -> PartMark:
    note = _("The last definition of {name} in your code is still empty.", name=part.id)
    return PartMark(part.id, "blank", note=note)


def mark_right(part: Code, run: Run) -> PartMark:
    if not run.carried:
        return PartMark(part.id, "correct", 1.0)
    note = _("Right, given your own entropy function, so it earns its marks. Mend that function.")
    return PartMark(part.id, "follow-through", 1.0, note=note)


def mark_wrong(part: Code, run: Run, public: Run, loaded: Loaded, limits: Limits) -> PartMark:
    """The mark that `run` earns, with feedback from the same function's run on public cases."""
    shown = _smallest_miss(public)
    lines = list(_show(part, shown, public)) if shown else []
    if shown and shown.outcome is None:
        lines += show_place(public.place)
    if failure := run.failure or public.failure:
        lines.append(explain_failure(failure, limits))
    lines += _printed(public.output)
    lines += _left_out(part, shown, loaded)
    if run.forbidden:
        lines.append(
            _("This exercise forbids {name}. Write that step yourself.", name=run.forbidden)
        )
    else:
        lines += _summary(run, has_example=bool(shown or failure))
    if len(explanations := diagnose(run)) > 1:
        lines.append(_("More than one mistake gives these results; see which is yours."))
    return PartMark(
        part.id,
        "partial" if run.credit else "wrong",
        run.credit,
        tuple(dict.fromkeys(name for names in explanations for name in names)),
        note=joined("\n", lines),
        failure=_failure(run),
        counterexample=_counterexample(shown) if shown and not run.forbidden else None,
    )


def _smallest_miss(public: Run) -> CaseResult | None:
    """The first failed case among those that the function is known to have reached."""
    reached = [trial for trial in public.trials if trial.outcome is not None]
    if public.place and len(reached) < len(public.trials):
        reached.append(public.trials[len(reached)])
    return next((trial for trial in reached if not trial.right), None)


def _show(part: Code, miss: CaseResult, public: Run) -> Iterator[Text]:
    case, outcome = miss.case, miss.outcome
    if isinstance(outcome, Forbidden):
        yield from show_place(outcome.place)
        return
    if public.arrays:
        yield _("This call, with its lists as numpy arrays, goes wrong:")
    else:
        yield _("This call goes wrong:")
    yield from _call_lines(case)
    if part.spec.is_score:
        tolerance = plain(part.spec.tolerance)
        yield _(
            "Expected: {value} (±{tolerance})", value=decimal(case.expected), tolerance=tolerance
        )
    elif part.spec.is_choice or part.spec.returns == "tree":
        yield _("One right answer: {value}", value=_value(case.expected))
    else:
        yield _("Expected: {value}", value=_value(case.expected))
    if isinstance(outcome, Raised):
        yield from explain_exception(outcome)
    elif isinstance(outcome, Unsupported):
        yield _("Got: an object of type {name}", name=quote(outcome.type_name))
        yield _wanted(part)
    elif isinstance(outcome, Returned):
        number = miss.answer if part.spec.is_score else None
        yield _("Got: {value}", value=_value(outcome.value) if number is None else decimal(number))
        if outcome.value is None:
            yield _("None means that no value was returned. Printing it is not enough: use return.")
        elif miss.answer is None:
            yield _wanted(part)


@lru_cache(maxsize=256)
def _call_lines(case: Case) -> list[Text]:
    return _indented(show_call(case.task, case.args).lines)


def _indented(lines: Sequence[str]) -> list[Text]:
    return [Text.same(f"    {line}") for line in lines]


def _printed(output: str) -> list[Text]:
    lines = [Text.same(f"    {quote(line)}") for line in output.splitlines() if line.strip()]
    more = [Text.same("    …")] if len(lines) > MAX_PRINTED_LINES else []
    return [_("In this call it printed:"), *lines[:MAX_PRINTED_LINES], *more] if lines else []


def _wanted(part: Code) -> Text:
    match part.spec.returns:
        case "tree":
            shape = Text("{attribute: {value: subtree}}", "{atributo: {valor: subárvore}}")
            return _("The function must return a label, or a dict {shape}.", shape=shape)
        case "attribute":
            return _("The function must return one attribute's name or position, and nothing else.")
        case "split":
            return _("The function must return an attribute's name or position, and then a cut.")
        case "labels":
            return _("The function must return one class for each new example, in their order.")
        case "value":
            return _("The function must return numbers, text, lists, dicts, arrays or tables.")
    return _("The function must return one finite number, and nothing else.")


def _left_out(part: Code, shown: CaseResult | None, loaded: Loaded) -> list[Text]:
    """Explain the skipped statements that define this function, or a name behind a NameError."""
    relevant = [problem for problem in loaded.problems if _binds(problem, part.id)]
    causes: Sequence[Outcome | LoadProblem | None] = [shown and shown.outcome]
    # A statement may have failed only because an earlier one did, as when a file is missing.
    while names := [name for cause in causes if (name := _undefined_name(cause))]:
        found = {
            problem: None for name in names for problem in _might_define(name, loaded.problems)
        }
        causes = [problem for problem in found if problem not in relevant]
        relevant += [cause for cause in causes if isinstance(cause, LoadProblem)]
    return [line for problem in relevant[-MAX_PROBLEMS:] for line in explain_problem(problem)]


def _binds(problem: LoadProblem, name: str) -> bool:
    source = problem.place.source if problem.place else ""
    return name in problem.functions or bool(re.match(rf"from .* import .*\b{name}\b", source))


def _undefined_name(cause: Outcome | LoadProblem | None) -> str | None:
    if isinstance(cause, Raised | LoadProblem) and cause.type_name == "NameError":
        return "".join(re.findall(r"'(\w+)'", cause.text)[:1])
    return None


def _might_define(name: str, problems: Sequence[LoadProblem]) -> list[LoadProblem]:
    unknown = [problem for problem in problems if not problem.functions]
    unknown = [problem for problem in unknown if _undefined_name(problem) != name]
    return (
        [problem for problem in problems if name in problem.functions]
        or [p for p in unknown if p.place and name in re.findall(r"\w+", p.place.source)]
        or unknown[:MAX_PROBLEMS]
    )


def _summary(run: Run, *, has_example: bool) -> Iterator[Text]:
    if is_constant(run):
        yield _("The function gives the same answer whatever its arguments.")
    elif is_rounded(run):
        yield _("The answers are rounded to two decimal places, which is too few. Do not round.")
    if not has_example:
        yield _("The function passes our public examples, but not all of the hidden cases.")
    if run.carried:
        yield _("On ordinary cases it is right, given your own entropy function.")
    if run.credit:
        percent = round(100 * run.credit)
        yield _("Only edge cases go wrong, so it earns {percent}% of its marks.", percent=percent)
    elif run.trials[0].case.own:
        yield _("It must be right on every case, so it earns no marks yet.")
    else:
        yield _("It goes wrong on ordinary cases, so it earns no marks yet.")


def _failure(run: Run) -> Failure | None:
    if run.failure or run.forbidden:
        return run.failure
    miss = run.misses[0]
    if isinstance(miss.outcome, Raised):
        return "crash" if miss.outcome.type_name == "SystemExit" else "exception"
    return "bad-return" if miss.answer is None else None


def _counterexample(miss: CaseResult) -> dict[str, Any]:
    got = None
    if isinstance(miss.outcome, Returned):
        value = miss.outcome.value
        got = _json_safe(value) if len(repr(value)) <= MAX_SHOWN else _value(value).en
    args, expected = _json_safe(without_types(miss.case.args)), _json_safe(miss.case.expected)
    return {"args": args, "expected": expected, "got": got}


def _json_safe(value: Value) -> object:
    """A value made safe to store as JSON: no NaN, only text keys, and no control characters."""
    if isinstance(value, list):
        return list(map(_json_safe, value))
    if isinstance(value, dict):
        return {quote(str(key)): _json_safe(item) for key, item in value.items()}
    if isinstance(value, str) or (isinstance(value, float) and not math.isfinite(value)):
        return quote(str(value), MAX_SHOWN)
    return value


def _value(value: Value) -> Text:
    if isinstance(value, float):
        return plain(value)
    if grid := frame_grid("", value):
        return joined("\n", [Text.same(""), *_indented([printable(x) for x in grid.lines])])
    return Text.same(quote(literal(value), MAX_SHOWN))
