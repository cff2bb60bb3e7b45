"""The kinds at hand for a command that works with or without a course."""

from exercises.library import Library, load_library
from exercises.text import Language
from grader.cli.invocation import Invocation


def library_at_hand(invocation: Invocation) -> tuple[Library, Language]:
    """Inside a course, its own kinds, questions and language; elsewhere the built-in ones."""
    if not (invocation.course / "course.toml").is_file():
        return load_library(), invocation.language()
    from grader.course.course import Course  # Storage is slow to import.

    with Course(invocation.course) as course:
        return course.library, invocation.language(course.settings.language)
