"""Draws one student's wording of a closed form: which choices, which numbers, in which order."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator

from exercises.parts import Option
from exercises.quiz.numbers import Numbers, apart, draw_numbers
from exercises.quiz.question import FIELD, ClosedForm, Statement
from exercises.text import LANGUAGES, Text

SHOWN = {"single": 4, "several": 5}
"""How many choices a student sees, if the form has that many."""
TRUE, FALSE = Text("True", "Verdadeiro"), Text("False", "Falso")


@dataclass(frozen=True)
class Drawn:
    """A closed form as one student sees it."""

    prompt: Text | None
    options: tuple[Option, ...]
    numbers: Numbers
    shown: Sequence[Statement] = ()
    claim: Text | None = None  # the statement to judge, in a true-or-false form
    ranks: tuple[int, ...] = ()  # each option's right position, in an ordering


def draw_form(form: ClosedForm, rng: Generator) -> Drawn | None:
    """One try at a variant; `None` if two of its choices came out alike."""
    numbers = draw_numbers(form.numbers, rng) if form.numbers else {}
    prompt = form.ask.filled(numbers) if form.ask else None
    if form.type == "true-false":
        return _claim(form, rng, prompt, numbers)
    if form.type == "number":
        return None if form.passing_mistakes(numbers) else Drawn(prompt, (), numbers)
    shown = _sample(form.order or _choices(form, rng), None, rng)
    shown.sort(key=lambda s: form.statements.index(s) if s.last else -1)
    options = tuple(_option(s, s.filled(numbers), s in form.right, numbers) for s in shown)
    if not _distinct(options) or not apart(_bare_values(shown, numbers)):
        return None
    ranks = tuple(map(form.order.index, shown)) if form.order else ()
    return Drawn(prompt, options, numbers, shown, ranks=ranks)


def _choices(form: ClosedForm, rng: Generator) -> list[Statement]:
    """At least one right choice and one wrong. How many are right varies in `several`."""
    total = SHOWN[form.type]
    most = 1 if form.type == "single" else min(len(form.right), total - 1)
    least = min(max(total - len(form.wrong), 1), most)
    right = int(rng.integers(least, most, endpoint=True))
    rights, wrongs = _sample(form.right, None, rng), _sample(form.wrong, None, rng)
    # Everyone gets a choice that stays last, or its presence would hint that it is right.
    wrongs.sort(key=lambda statement: not statement.last)
    if form.type == "several":
        rights.sort(key=lambda statement: not statement.last)
    return rights[:right] + wrongs[: total - right]


def _claim(form: ClosedForm, rng: Generator, prompt: Text | None, numbers: Numbers) -> Drawn:
    # Draw true or false first, so that each is equally likely however many claims it has.
    pools = [pool for pool in (form.right, form.wrong) if pool]
    [claim] = _sample(pools[rng.integers(len(pools))], 1, rng)
    holds = claim in form.right
    options = _option(claim, TRUE, holds, numbers), _option(claim, FALSE, not holds, numbers)
    return Drawn(prompt, options, numbers, [claim], claim=claim.filled(numbers))


def _option(statement: Statement, label: Text, right: bool, numbers: Numbers) -> Option:
    mistakes = (statement.mistake,) if statement.mistake and not right else ()
    why = statement.why.filled(numbers) if statement.why else None
    return Option(label, right, mistakes=mistakes, why=why)


def _sample(pool: Sequence[Statement], count: int | None, rng: Generator) -> list[Statement]:
    return [pool[place] for place in rng.permutation(len(pool))[:count]]


def _distinct(options: Sequence[Option]) -> bool:
    return all(len({o.label.to(lang) for o in options}) == len(options) for lang in LANGUAGES)


def _bare_values(shown: Sequence[Statement], numbers: Numbers) -> list[float]:
    """The values of the choices that are just a number."""
    fields = (FIELD.fullmatch(statement.text.en) for statement in shown)
    return [value for f in fields if f and isinstance(value := numbers.get(f[1]), float)]
