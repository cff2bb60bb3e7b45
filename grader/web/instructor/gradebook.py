"""The list of sets, and a set's gradebook, class report and students' records."""

import json
from collections import Counter
from functools import partial

from flask import Blueprint, abort, g, request
from werkzeug import Response

from grader.course.adjustments.deadlines import still_open
from grader.course.adjustments.history import load_history, standing, why_points
from grader.course.adjustments.overrides import points_stamp
from grader.course.adjustments.proposals import waiting_proposals
from grader.course.grades.gradebook import class_grades, grade_flags
from grader.course.grades.late_penalty import late_credit
from grader.course.grades.listing import in_order, search
from grader.course.grades.records import Answer
from grader.course.problem_sets.policy import section_policy
from grader.course.reports.class_report import class_report
from grader.decoding import decode
from grader.render.report import report_body
from grader.web.downloads import attachment
from grader.web.instructor.frame import STUDENTS_A_PAGE, Refused, any_set, paged, render_page
from grader.web.lessons.catalogue import link_sections
from grader.web.pages import language, site_environment
from grader.web.site import course_site
from grader.web.staff_scope import (
    any_student,
    shown_students,
    visible_sections,
    visible_students,
)

views = Blueprint("instructor", __name__, url_prefix="/instructor")

EXCERPT = 20_000
"""How many characters of a submitted file a page shows. The download is complete."""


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


def _raw(answer: Answer) -> str:
    return "\n".join(f"{part} = {text}" for part, text in json.loads(answer.typed or "{}").items())


def _excerpt(content: bytes) -> str:
    text = decode(content)
    return text[:EXCERPT] + "\n…" if len(text) > EXCERPT else text
