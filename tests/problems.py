"""Problems for the tests, drawn or pinned."""

from exercises.library import load_library
from exercises.problem import recipe
from grader.marking.typed import mark_typed

LIBRARY = load_library()


def drawn(kind, seed=0, **options):
    return recipe(LIBRARY.kind(kind), options).draw(seed)


def pinned(kind, **data):
    return recipe(LIBRARY.kind(kind), {}, data).draw(0)


def keys(problem):
    return {part.id: part.answer.en for part in problem.parts}


def marks(problem, **typed):
    """The mark of each part, by its id."""
    return {mark.id: mark for mark in mark_typed(problem.parts, typed)}


def verdicts(problem, **typed):
    return [mark.verdict for mark in mark_typed(problem.parts, typed)]
