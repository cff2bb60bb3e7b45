"""Marks code for the tests, in the real sandbox where there is one."""

from functools import cache

from exercises.kinds.code import KIND
from exercises.problem import recipe
from exercises.tasks.catalogue import TASKS
from exercises.tasks.pools import draw_pools
from grader.marking.code.marker import CodeItem, mark_code
from grader.sandbox.limits import Limits
from grader.sandbox.runner import why_no_sandbox

LIMITS = Limits()
SEED = 2027
confined = cache(lambda: why_no_sandbox() is None)


@cache
def _frozen(spec, _as_text):
    return draw_pools(spec, SEED).dump()


def frozen(task):
    """The stored cases of a task under its default call."""
    return _frozen(TASKS[task].task(), "")


def part_of(task, **options):
    """The part of an item with these options."""
    return recipe(KIND, {"task": task, **options}).draw(0).parts[0]


def asked(task, **options):
    part = part_of(task, **options)
    is_default = options.keys() <= {"function", "forbid"} and task in TASKS
    return CodeItem(part, frozen(task) if is_default else _frozen(part.spec, repr(part.spec)))


def mark(files, items, limits=LIMITS):
    """The marks of some files, or of one script's text.

    `items` maps each function to its task, or else any name to an item's options.
    """
    files = {"solution.py": files.encode()} if isinstance(files, str) else files
    every = [
        asked(item, function=name) if isinstance(item, str) else asked(**item)
        for name, item in items.items()
    ]
    marks = mark_code(every, files, limits, confined=confined())
    return dict(zip(items, marks, strict=True))


def mark_one(code, task, **options):
    """The mark of one item."""
    return mark(code, {task: {"task": task, **options}})[task]
