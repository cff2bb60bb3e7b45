"""Loads the kinds of exercise for a command that works with or without a course."""

from exercises.library import Library, load_library
from exercises.text import Language
from grader.cli.invocation import Invocation


def library_at_hand(invocation: Invocation) -> tuple[Library, Language]:
    """The course's library and language or, outside a course, the built-in library."""
    if not (invocation.course / "course.toml").is_file():
        return load_library(), invocation.choose_language()
    from grader.course.course import Course  # The database layer is slow to import.

    with Course(invocation.course) as course:
        return course.library, invocation.choose_language(course.settings.language)
