"""The staff's pages. They follow the reader's language, but show problems in the course's."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from flask import Blueprint, abort, flash, g, request
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.adjustments.deadlines import still_open
from grader.course.adjustments.history import load_history, standing, why_points
from grader.course.adjustments.overrides import MAX_REMARK, points_stamp
from grader.course.adjustments.proposals import waiting_proposals
from grader.course.grades.gradebook import class_grades, grade_flags, item_flag
from grader.course.grades.late_penalty import late_credit
from grader.course.grades.listing import in_order, search
from grader.course.grades.records import Answer
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import every_policy, policy_for, section_policy
from grader.course.reports.class_report import class_report
from grader.decoding import decode
from grader.lms.models import points_so_far
from grader.render.report import report_body
from grader.web.access import can, can_reach
from grader.web.downloads import attachment
from grader.web.lessons.catalogue import link_sections
from grader.web.pages import language, render, site_environment
from grader.web.site import course_site
from grader.web.staff_scope import (
    any_student,
    picked_section,
    shown_students,
    visible_sections,
    visible_students,
)
from grader.web.staff_words import state_name, worded

T = TypeVar("T")

views = Blueprint("instructor", __name__, url_prefix="/instructor")

STUDENTS_A_PAGE = 100
EXCERPT = 20_000
"""How many characters of a submitted file a page shows. The download is complete."""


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


@views.get("")
def index() -> str:
    """List every set, with any errors in its file."""
    waiting = waiting_proposals(course_site().course)
    return render_page(
        "index",
        sets=course_site().set_cache.sets(),
        enrolled=len(visible_students()),
        sections=visible_sections(),
        proposed=Counter(each.set_id for each in waiting if g.user.sees(each.student)),
        section_policy=section_policy,
    )


@views.get("/sets/<name>")
def gradebook(name: str) -> str:
    """The grades of the students that `q` finds, in the order of the column `sort`."""
    course, problem_set, sought = course_site().course, any_set(name), request.args.get("q", "")
    column, descending = request.args.get("sort", "id"), "desc" in request.args
    found = search(shown_students(problem_set), sought)
    page = paged(in_order(course, problem_set, found, column, descending), STUDENTS_A_PAGE)
    return render_page(
        "gradebook",
        problem_set=problem_set,
        grades=list(class_grades(course, problem_set, page.entries)),
        page=page,
        sought=sought,
        column=column,
        descending=descending,
        flags=grade_flags,
        still_open=still_open(problem_set),
    )


@views.get("/sets/<name>/report")
def report(name: str) -> str:
    here, problem_set = course_site(), any_set(name)
    body = report_body(
        class_report(here.course, problem_set, shown_students(problem_set)),
        here.course.library,
        language(),
        here.language,
        cite=partial(link_sections, lang=language()),
    )
    return render_page("report", problem_set=problem_set, body=body)


@views.get("/sets/<name>/students/<serial:key>")
def appeal(name: str, key: int, refused: Refused | None = None) -> str:
    """One student's full record on a set: problems, attempts, marks and adjustments."""
    here, problem_set = course_site(), any_set(name)
    record = load_history(here.course, problem_set, any_student(key))
    return render_page(
        "appeal",
        problem_set=problem_set,
        appeal=record,
        excerpt=_excerpt,
        late_credit=late_credit,
        marks=vars(site_environment(language()).get_template("marks.html").module)["marks"],
        points_stamp=points_stamp,
        raw=_raw,
        refused=refused,
        why_points=partial(why_points, record),
        standing=partial(standing, record),
    )


@views.get("/sets/<name>/students/<serial:key>/attempts/<serial:number>/files/<serial:place>")
def sent_file(name: str, key: int, number: int, place: int) -> Response:
    """Download a submitted file. A student wrote it, so a browser must never render it."""
    record = load_history(course_site().course, any_set(name), any_student(key))
    files = list(record.files.get(number, {}).items())
    label, content = files[place] if place < len(files) else abort(404)
    return attachment(content, label)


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


def _raw(answer: Answer) -> str:
    return "\n".join(f"{part} = {text}" for part, text in json.loads(answer.typed or "{}").items())


def _excerpt(content: bytes) -> str:
    text = decode(content)
    return text[:EXCERPT] + "\n…" if len(text) > EXCERPT else text
