"""Marks code for the tests, in the real sandbox where there is one."""

from functools import cache

from exercises.tasks.cases import hidden_cases
from exercises.tasks.catalogue import TASKS
from grader.marking.code.marker import Asked, mark_code
from grader.sandbox.limits import Limits
from grader.sandbox.runner import why_no_sandbox

LIMITS = Limits()
frozen = cache(lambda task: hidden_cases(task, 2027))
confined = cache(lambda: why_no_sandbox() is None)


def mark(files, tasks, limits=LIMITS):
    """The marks of some files, or of one script's text. `tasks` maps each function to its task."""
    files = {"solution.py": files.encode()} if isinstance(files, str) else files
    asked = [Asked(TASKS[task].part(name), frozen(task)) for name, task in tasks.items()]
    return dict(zip(tasks, mark_code(asked, files, limits, confined=confined()), strict=True))


def mark_one(code, task):
    """The mark of one function that goes by its task's name."""
    return mark(code, {task: task})[task]
