"""What the staff's pages share: their set, their frame, messages and long lists."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import abort, flash, g, request

from exercises.refusal import Refusal
from grader.course.adjustments.overrides import MAX_REMARK
from grader.course.grades.gradebook import item_flag
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import every_policy, policy_for
from grader.lms.models import points_so_far
from grader.web.access import can, can_reach
from grader.web.pages import language, render
from grader.web.site import course_site
from grader.web.staff_scope import picked_section, visible_sections
from grader.web.staff_words import state_name, worded

T = TypeVar("T")

STUDENTS_A_PAGE = 100


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a long list: its entries, its number and the number of pages."""

    entries: Sequence[T]
    number: int
    count: int


@dataclass(frozen=True)
class Refused:
    """A rejected form, shown again with what was typed."""

    item: str | None
    """Which form: an override's item id, "attempt N" or "import N", or None for an extension."""
    why: Refusal
    typed: Mapping[str, str]


def any_set(name: str) -> ProblemSet:
    """A set by name, even if it is not yet open to students, or a 404."""
    return course_site().set_cache.sets().loaded.get(name) or abort(404)


def render_page(template: str, **values: object) -> str:
    """Render a template of `templates/instructor/`."""
    shared = {
        "course_lang": course_site().language,
        "MAX_REMARK": MAX_REMARK,
        "item_flag": item_flag,
        "points_so_far": points_so_far,
        "policy_for": policy_for,
        "every_policy": every_policy,
        "state_name": state_name,
        "can": can,
        "can_reach": can_reach,
        "latest_task": course_site().tasks.latest(g.user),
        "picked": picked_section(),
        "visible_sections": visible_sections,
    }
    return render(f"instructor/{template}.html", lang=None, **shared, **values)


def tell(message: str) -> None:
    """Show a message at the top of the next page."""
    flash(worded(message).to(language()))


def paged(entries: Sequence[T], size: int) -> Page[T]:
    """The page of a long list that the address asks for."""
    count = max(1, math.ceil(len(entries) / size))
    number = min(max(1, request.args.get("page", 1, type=int)), count)
    return Page(entries[(number - 1) * size : number * size], number, count)
