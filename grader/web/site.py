"""What the views of a running site share."""

from dataclasses import dataclass

from flask import current_app

from exercises.library import Library
from exercises.text import Language
from grader.course.autograding.background import BackgroundMarker
from grader.course.course import Course
from grader.course.practice.store import Learner
from grader.course.problem_sets.cache import ProblemSetCache
from grader.web.limits import Rate


@dataclass(frozen=True)
class Site:
    """All that practice needs."""

    language: Language
    pool: BackgroundMarker
    practice: Library
    """The kinds and questions that may be practised."""


@dataclass(frozen=True)
class PracticeSite(Site):
    """One learner's own practice, with no course."""

    learner: Learner


@dataclass(frozen=True)
class CourseSite(Site):
    """A course's site."""

    course: Course
    set_cache: ProblemSetCache
    sending: Rate
    reading: Rate


def site() -> Site:
    """The site that is answering this request."""
    found: Site = current_app.extensions["treegrade"]
    return found


def course_site() -> CourseSite:
    """The same, in a view that only a course has."""
    found = site()
    assert isinstance(found, CourseSite)
    return found
