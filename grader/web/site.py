"""The state that the views of a running site share."""

from dataclasses import dataclass, field

from flask import current_app

from exercises.library import Library
from exercises.text import Language
from grader.course.autograding.background import BackgroundMarker
from grader.course.course import Course
from grader.course.practice.store import Learner
from grader.course.problem_sets.cache import ProblemSetCache
from grader.web.limits import Rate
from grader.web.staff_tasks import StaffTasks


@dataclass(frozen=True)
class Site:
    """What both kinds of site have, which is enough for the quiz and practice."""

    language: Language
    pool: BackgroundMarker
    practice: Library
    """The kinds and questions that may be practised."""


@dataclass(frozen=True)
class PracticeSite(Site):
    """The local site of `practice --web`: one learner, and no course."""

    learner: Learner


@dataclass(frozen=True)
class CourseSite(Site):
    """The site of `serve`. `sending` limits a student's answers, and `reading` all the rest."""

    course: Course
    set_cache: ProblemSetCache
    sending: Rate
    reading: Rate
    public_url: str
    """The site's address as students see it, or "" if that is the address in each request."""
    tasks: StaffTasks = field(default_factory=StaffTasks)


def site() -> Site:
    found: Site = current_app.extensions["treegrade"]
    return found


def course_site() -> CourseSite:
    """The current site, for views that exist only on a course's site."""
    found = site()
    assert isinstance(found, CourseSite)
    return found
