"""The instructor's pages. They are in English, but show problems in the course's language."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from flask import Blueprint, abort, request
from werkzeug import Response

from exercises.refusal import Refusal
from exercises.text import fold
from grader.course.adjustments.deadlines import still_open
from grader.course.adjustments.history import load_history, standing
from grader.course.adjustments.manual_grading import grading_queues
from grader.course.adjustments.overrides import MAX_REMARK
from grader.course.grades.gradebook import class_grades
from grader.course.grades.late_penalty import late_credit
from grader.course.grades.records import Answer
from grader.course.people.roster import EnrolledStudent, enrolled, student_by_key
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.reports.class_report import class_report
from grader.decoding import decode
from grader.render.environment import environment
from grader.render.report import report_body
from grader.web.downloads import FORMATS, attachment, gradebook_file, posted_export
from grader.web.pages import render
from grader.web.site import course_site

T = TypeVar("T")

views = Blueprint("instructor", __name__, url_prefix="/instructor")

STUDENTS_A_PAGE, ANSWERS_A_PAGE = 100, 20
EXCERPT = 20_000
"""How many characters of a submitted file a page shows. The download is complete."""
SHARES = (0, 25, 50, 75, 100)
"""The percentages that a written answer may be given here."""


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a long list: its entries, its number and the number of pages."""

    entries: Sequence[T]
    number: int
    count: int


@dataclass(frozen=True)
class Refused:
    """A rejected override or extension form, shown again with what was typed."""

    item: str | None
    """The item of the override, or None for the extension form."""
    why: str
    typed: Mapping[str, str]


def any_set(name: str) -> ProblemSet:
    """A set by name, even if it is not yet open to students, or a 404."""
    return course_site().set_cache.sets().loaded.get(name) or abort(404)


def any_student(key: int) -> EnrolledStudent:
    """A student by database key. URLs use the key so that student ids stay out of proxy logs."""
    return student_by_key(course_site().course, key) or abort(404)


@views.get("")
def index() -> str:
    """List every set, with any errors in its file."""
    here = course_site()
    return _render("index", sets=here.set_cache.sets(), enrolled=len(enrolled(here.course)))


@views.get("/sets/<name>")
def gradebook(name: str) -> str:
    course, problem_set, sought = course_site().course, any_set(name), request.args.get("q", "")
    wanted = fold(sought)
    found = [s for s in enrolled(course) if wanted in fold(f"{s.id} {s.name} {s.email or ''}")]
    page = _page(found, STUDENTS_A_PAGE)
    return _render(
        "gradebook",
        problem_set=problem_set,
        grades=list(class_grades(course, problem_set, page.entries)),
        page=page,
        sought=sought,
        still_open=still_open(problem_set),
    )


@views.get("/sets/<name>/report")
def report(name: str) -> str:
    here, problem_set = course_site(), any_set(name)
    body = report_body(class_report(here.course, problem_set), here.course.library, here.language)
    return _render("report", problem_set=problem_set, body=body)


@views.get("/sets/<name>/review")
def review(name: str) -> str:
    problem_set, again = any_set(name), "again" in request.args
    queues = grading_queues(course_site().course, problem_set, again=again)
    return _render(
        "review",
        problem_set=problem_set,
        page=_page([(queue, group) for queue in queues for group in queue.groups], ANSWERS_A_PAGE),
        comments=dict.fromkeys(comment for queue in queues for comment in queue.comments),
        again=again,
        shares=SHARES,
    )


@views.route("/sets/<name>/exports", methods=["GET", "POST"])
def exports(name: str) -> Response | tuple[str, int]:
    """The export form. A POST downloads the gradebook or, with `preview`, shows its warnings."""
    problem_set, refusal = any_set(name), None
    notices: Sequence[str] = ()
    chosen, form = request.form.getlist("set") or [name], request.form.get("format", "xlsx")
    if request.method == "POST":
        try:
            export = posted_export([any_set(id) for id in dict.fromkeys(chosen)], form)
            if "preview" not in request.form:
                return gradebook_file(export, "+".join(chosen), form)
            notices = export.notices or ("The file has nothing that needs a warning.",)
        except Refusal as fault:
            refusal = str(fault)
    page = _render(
        "exports",
        problem_set=problem_set,
        sets=course_site().set_cache.sets().loaded.values(),
        chosen=chosen,
        formats=FORMATS,
        form=form,
        scale=request.form.get("scale", ""),
        notices=notices,
        refusal=refusal,
    )
    return page, 422 if refusal else 200


@views.get("/sets/<name>/students/<serial:key>")
def appeal(name: str, key: int, refused: Refused | None = None) -> str:
    """One student's full record on a set: problems, attempts, marks and adjustments."""
    here, problem_set = course_site(), any_set(name)
    record = load_history(here.course, problem_set, any_student(key))
    return _render(
        "appeal",
        problem_set=problem_set,
        appeal=record,
        excerpt=_excerpt,
        late_credit=late_credit,
        marks=vars(environment(here.language).get_template("marks.html").module)["marks"],
        raw=_raw,
        refused=refused,
        standing=partial(standing, record),
    )


@views.get("/sets/<name>/students/<serial:key>/attempts/<serial:number>/files/<serial:place>")
def sent_file(name: str, key: int, number: int, place: int) -> Response:
    """Download a submitted file. A student wrote it, so a browser must never render it."""
    record = load_history(course_site().course, any_set(name), any_student(key))
    files = list(record.files.get(number, {}).items())
    label, content = files[place] if place < len(files) else abort(404)
    return attachment(content, label)


def _render(template: str, **values: object) -> str:
    shared = {
        "course_lang": course_site().language,
        "MAX_REMARK": MAX_REMARK,
        "policy_for": policy_for,
    }
    return render(f"instructor/{template}.html", lang="en", **shared, **values)


def _page(entries: Sequence[T], size: int) -> Page[T]:
    count = max(1, math.ceil(len(entries) / size))
    number = min(max(1, request.args.get("page", 1, type=int)), count)
    return Page(entries[(number - 1) * size : number * size], number, count)


def _raw(answer: Answer) -> str:
    return "\n".join(f"{part} = {text}" for part, text in json.loads(answer.typed or "{}").items())


def _excerpt(content: bytes) -> str:
    text = decode(content)
    return text[:EXCERPT] + "\n…" if len(text) > EXCERPT else text
