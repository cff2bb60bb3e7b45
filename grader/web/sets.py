"""A student's sets: the list, one set, its problems, and the attempts made so far."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from flask import Blueprint, abort, redirect, request, session, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.clock import now
from grader.course.grades.grade import SetGrade
from grader.course.grades.late_penalty import credit_now
from grader.course.grades.queries import code_of
from grader.course.grades.student_progress import load_progress
from grader.course.grades.withholding import own_grade, withheld_check
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.scanned_pictures import scanned_pages
from grader.course.problem_sets.sittings import require_time
from grader.course.submissions.drafts import Draft
from grader.render.notebook import notebook
from grader.sandbox.program import read_program
from grader.translation import translator
from grader.web.access import student
from grader.web.downloads import attachment
from grader.web.drafts import AnswerPage, hidden_fields, read_posted
from grader.web.errors import for_student
from grader.web.forms import Form, posted_form
from grader.web.images import scan_address
from grader.web.limits import DRAFT_BYTES
from grader.web.open_sets import open_set, own_work
from grader.web.pages import language, render
from grader.web.request_queues import arrival
from grader.web.sending import check_or_send, take_up_offer
from grader.web.site import course_site
from grader.web.timed import timed_page

_ = translator("web")

views = Blueprint("sets", __name__, url_prefix="/sets")


def handed_back(only: str | None = None) -> dict[str, tuple[ProblemSet, SetGrade]]:
    """The released sets that the student did on paper or as files, of which they see feedback.

    `only` names the one set that is wanted, so that no other's grade is derived.
    """
    here = course_site()
    return {
        id: (each, grade)
        for id, each in here.set_cache.sets().handed_back_to(student()).items()
        if only in (None, id)
        for grade in [own_grade(here.course, each, student())]
        if grade.record.answers or grade.record.overrides
    }


@views.get("")
def index() -> str:
    here = course_site()
    rows = [
        (each, grade, credit_now(grade.policy), _late_steps(grade))
        for each in here.set_cache.sets().open_to(student()).values()
        for grade in [own_grade(here.course, each, student())]
    ]
    return render("sets.html", rows=rows, handed_back=handed_back().values())


@views.get("/<name>")
def overview(name: str) -> str:
    if name in course_site().set_cache.sets().handed_back_to(student()):
        return _feedback(name)
    if page := timed_page(open_set(name)):
        return page
    work = own_work(name)
    return render(
        "set.html",
        work=work,
        credit=credit_now(work.grade.policy),
        steps=_late_steps(work.grade),
        waiting=work.is_waiting(work.latest),
    )


def _feedback(name: str) -> str:
    problem_set, _grade = handed_back(name).get(name) or abort(404)
    work = load_progress(course_site().course, problem_set, student())
    return render(
        "feedback.html",
        frame="site.html",
        paper=work.paper,
        result=work.result({}),
        scanned=_scanned(problem_set.id),
    )


def _scanned(set_id: str) -> list[tuple[int, str]]:
    pages = scanned_pages(course_site().course, set_id, student())
    return [(page.number, scan_address("page", page.pk)) for page in pages]


@views.get("/<name>/notebook")
def download_notebook(name: str) -> Response:
    work, course = own_work(name), course_site().course
    items = code_items(course, work.problem_set) or abort(404)
    text = notebook(work.paper, items, work.problem_set.starter, course.library, language())
    return attachment(text.encode(), f"{name}.ipynb")


@views.get("/<name>/attempts/<serial:number>")
def attempt(name: str, number: int) -> str:
    work = own_work(name)
    found = next((a for a in work.grade.record.attempts if a.number == number), None) or abort(404)
    sent, sources = work.sent_in(found), {}
    with suppress(Refusal):  # a batch stores damaged files too
        program = read_program(code_of(course_site().course, found))
        sources = {file.name: file.text for file in program.files}
    return render(
        "attempt.html",
        work=work,
        attempt=found,
        sent=sent,
        result=work.result(sent),
        sources=sources,
        scanned=_scanned(work.problem_set.id) if found.import_number else (),
        waiting=work.is_waiting(sent),
    )


@views.route("/<name>/items/<item>", methods=["GET", "POST"])
def problem(name: str, item: str) -> Response | tuple[str, int]:
    """Show an item, or take an answer to it. A set's code items share one page and one file."""
    page = _page_of(name, item)
    drafts = page.drafts()
    draft = drafts.load()
    if request.method != "POST":
        return _show(page, draft, page.form(draft.shown)), 200
    require_time(page.work.grade.policy, arrival())
    posted = read_posted(page, draft)
    if "save" in request.form:  # a timed set's button, for a browser with no JavaScript
        posted = posted.with_chosen_files() if page.code_parts else posted
        drafts.change(posted.save, posted.files)
        return redirect(url_for("sets.overview", name=name, _anchor=f"item-{item}"), 303)
    if "restore" in request.form or "discard" in request.form:
        drafts.change(lambda draft: take_up_offer(posted.save(draft)))
        return redirect(url_for("sets.problem", name=name, item=item, _anchor="answer"), 303)
    form = page.form(posted.version) if page.code_parts else posted_form(page.parts)
    try:
        if page.code_parts:
            posted = posted.with_chosen_files()
            form = page.form(posted.version)
        if not draft.is_stale(posted.version, posted.seen):
            anchor = check_or_send(page, item, drafts, posted, form)
            return redirect(url_for("sets.problem", name=name, item=item, _anchor=anchor), 303)
    except Refusal as refusal:
        draft = drafts.change(posted.save, posted.files)
        if not draft.is_stale(posted.version, posted.seen):
            form.refusal = for_student(refusal)
            return _show(page, draft, form), 422
    draft = drafts.change(posted.save, posted.files)
    form = page.form(draft.shown)
    form.refusal = _(
        "Nothing was sent: that page was out of date, since you saved or sent newer work "
        "elsewhere. The form now holds the newer work. What it held before is kept below."
    )
    if page.work.grade.record.team:
        form.refusal = _(
            "Nothing was sent: that page was out of date, since you or a team mate saved or sent "
            "newer work. The form now holds the newer work. What it held before is kept below."
        )
    return _show(page, draft, form), 409


@views.put("/<name>/items/<item>/draft")
def save_draft(name: str, item: str) -> dict[str, object]:
    """Keep what a student is typing. The reply says if it was stale, and newly set aside."""
    if (request.content_length or 0) > DRAFT_BYTES:
        abort(413)
    page = _page_of(name, item)
    require_time(page.work.grade.policy, arrival())
    drafts = page.drafts()
    before = drafts.load()
    posted = read_posted(page, before, typing=True)
    draft = drafts.change(posted.save)
    return {
        "stale": draft.is_stale(posted.version, posted.seen),
        "offered": bool({old.key for old in draft.aside} - {old.key for old in before.aside}),
    }


def _show(page: AnswerPage, draft: Draft, form: Form) -> str:
    work, pages = page.work, page.work.problem_set.pages
    place = pages.index(page.items)
    answered = {id: number for id, number in work.latest.items() if id in page.items}
    rows = zip(work.paper.questions, work.grade.items, work.result(answered).items, strict=True)
    trial = course_site().pool.trial(student().pk, work.problem_set.id)
    if trial and trial.marks and work.grade.withheld:
        trial = replace(trial, marks=list(map(withheld_check, trial.marks)))
    return render(
        "problem.html",
        work=work,
        shown=[row for row in rows if row[0].id in page.items],
        form=form,
        draft=draft,
        hidden=hidden_fields(draft),
        code_parts=page.code_parts,
        trial=trial,
        credit=credit_now(work.grade.policy),
        steps=_late_steps(work.grade),
        repeated=session.pop("repeated", None),
        before=pages[place - 1][0] if place else None,
        after=pages[place + 1][0] if place + 1 < len(pages) else None,
    )


def _page_of(name: str, item: str) -> AnswerPage:
    work = own_work(name)
    pages = [ids for ids in work.problem_set.pages if item in ids] or abort(404)
    return AnswerPage(work, pages[0])


def _late_steps(grade: SetGrade) -> list[tuple[datetime, float]]:
    """The end and the credit of each late step that this student can still use."""
    policy, zone = grade.policy, course_site().course.zone
    if policy.due is None:
        return []
    steps, start = [], max(policy.due, now())
    for step in policy.late:
        end = policy.due + timedelta(hours=step.hours)
        end = min(end, policy.release or end)  # work sent with the key in view earns nothing
        if start < end and step.credit:
            steps.append((end.astimezone(zone), step.credit))
            start = end
    return steps
