"""The page on which a student sees how their final grade is made up."""

from flask import Blueprint, abort

from exercises.refusal import Refusal
from exercises.text import decimal
from grader.course.config import FinalSettings
from grader.course.grades.final_book import final_settings, own_final
from grader.course.grades.final_grade import round_half_up
from grader.course.problem_sets.loading import ProblemSet
from grader.web.access import student
from grader.web.pages import render
from grader.web.site import course_site

views = Blueprint("final", __name__)


def settings_and_sets() -> tuple[FinalSettings, dict[str, ProblemSet]]:
    """The `[final]` table and its sets, or a refusal for the instructor if any cannot be read."""
    here = course_site()
    settings, sets = final_settings(here.course), here.set_cache.sets()
    for id in settings.sets:
        if id not in sets.loaded:
            raise Refusal(sets.faults[id])
    return settings, sets.loaded


@views.get("/final")
def page() -> str:
    course = course_site().course
    if course.settings.final is None:
        abort(404)
    try:
        settings, sets = settings_and_sets()
    except Refusal:
        return render("final.html", final=None)
    final = own_final(course, settings, sets, student())
    return render(
        "final.html",
        final=final,
        settings=settings,
        weights=sum(each.category.weight for each in final.categories if each.sets),
        rounded=lambda value, places: decimal(round_half_up(value, places), places),
        decimal=decimal,
    )
