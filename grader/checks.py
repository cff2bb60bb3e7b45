"""The checks that every kind of exercise, built in or an instructor's, must pass on many seeds."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from exercises.library import Library
from exercises.parts import Choice, Code, Number, Order, Part, Threshold, Written, letters
from exercises.problem import Problem, Recipe, solve
from exercises.refusal import Refusal
from exercises.stored_parts import dump_parts, load_parts
from exercises.text import LANGUAGES, decimal
from grader.marking.parse_sheet import read_sheet
from grader.marking.typed import mark_typed
from grader.render.problems import Block, block

RENDERED = 25
GUESSABLE = 0.75


def check_kind(recipe: Recipe, library: Library, seeds: int) -> list[str]:
    """The faults found on the first seed that has any, or an empty list if the kind passes."""
    keys: Counter[tuple[str, ...]] = Counter()
    for seed in range(seeds):
        try:
            problem = recipe.draw(seed)
            faults = [*_storage(problem, recipe), *_keys(problem.parts)]
            faults += _wrong_methods(problem.parts, library)
            if seed < RENDERED:
                faults += _repeatable_and_rendered(problem, recipe, seed, library)
        except Refusal as refusal:
            faults = [str(refusal)]
        except Exception as error:  # An instructor's own parts may hold anything.
            faults = [f"{type(error).__name__}: {error}"]
        if faults:
            return [f"seed {seed}: {fault}" for fault in faults]
        keys[tuple(part.answer.en for part in problem.parts)] += 1
    (key, count), *_ = keys.most_common(1)
    if seeds >= RENDERED and count > GUESSABLE * seeds:
        return [f"the answer can be guessed: it is {', '.join(key)} on {count} of {seeds} seeds"]
    return list(_one_class(recipe)) if seeds >= RENDERED and recipe.kind.work else []


def _one_class(recipe: Recipe) -> Iterator[str]:
    """A `shape` or `work` that few draws share would give most of a class the same problem."""
    for_class = replace(recipe, class_seed=RENDERED)
    alike = Counter(json.dumps(for_class.draw(seed).data) for seed in range(RENDERED))
    if (count := max(alike.values())) > GUESSABLE * RENDERED:
        yield f"{count} of {RENDERED} students of one class get the same problem; loosen `shape`"


def _storage(problem: Problem, recipe: Recipe) -> Iterator[str]:
    if solve(recipe.kind, json.loads(json.dumps(problem.data))) != problem:
        yield "solving the stored data again gives another problem"
    stored = load_parts(dump_parts(problem.parts))
    # The answers are compared too, since 4 == 4.0 but they are not written alike.
    if [(p, p.answer) for p in stored] != [(p, p.answer) for p in problem.parts]:
        yield "its parts do not survive being stored as JSON"


def _keys(parts: Sequence[Part]) -> Iterator[str]:
    automatic = [part for part in parts if not isinstance(part, Code | Written)]
    for lang in LANGUAGES:
        sheet = "[q]\n" + "\n".join(f"{part.id} = {part.answer.to(lang)}" for part in automatic)
        typed = read_sheet(sheet, {"q": parts}).typed.get("q", {})
        for mark in mark_typed(automatic, typed):
            if mark.verdict != "correct":
                yield f"the key of `{mark.id}`, typed on a sheet in {lang}, is {mark.verdict}"


def _wrong_methods(parts: Sequence[Part], library: Library) -> Iterator[str]:
    for position, part in enumerate(parts):
        for text, mistake in _wrong_answers(part):
            mark = mark_typed(parts[: position + 1], {part.id: text})[-1]
            if mistake not in library.mistakes:
                yield f"`{mistake}` is not a known mistake; add it to the kind's `mistakes`"
            elif mark.credit or mistake not in mark.mistakes:
                yield f"on `{part.id}`, {text} is not refused and named as `{mistake}`"


def _wrong_answers(part: Part) -> Iterator[tuple[str, str]]:
    """Pairs of the text that a student would type and the name of the mistake behind it."""
    match part:
        case Number(screened=True):
            for mistake, values in part.wrong.items():
                # A zero with no working may be a guess, and then gets no name.
                yield from ((decimal(x).en, mistake) for x in values if round(x, 3))
        case Choice():
            for letter, option in zip(letters(part.options), part.options, strict=True):
                yield from ((letter, mistake) for mistake in option.mistakes)
        case Order():
            for mistake, ranks in part.wrong.items():
                ranked = sorted(zip(ranks, letters(part.options), strict=True))
                yield "; ".join(letter for _, letter in ranked), mistake
        case Threshold():
            yield from ((str(cut.middle), mistake) for cut in part.cuts for mistake in cut.mistakes)


def _repeatable_and_rendered(
    problem: Problem, recipe: Recipe, seed: int, library: Library
) -> Iterator[str]:
    if recipe.draw(seed) != problem:
        yield "the same seed gives another problem; take all randomness from `rng`"
    for lang in LANGUAGES:
        for name in get_args(Block):
            if not block(problem, library, name, lang):
                yield f"its {name} in {lang} is empty"
