"""A student's sets: the list, one set, its problems, and the attempts made so far."""

import json
from contextlib import suppress

from flask import Blueprint, abort, redirect, request, session, url_for
from werkzeug import Response

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.starter import starter
from grader.course.autograding.background import TestRun, editable
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.grades.late_penalty import credit_now
from grader.course.grades.queries import code_of
from grader.course.grades.records import Answer
from grader.course.grades.student_progress import StudentProgress, load_progress
from grader.course.problem_sets.code_items import code_items
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import submit_one
from grader.marking.code.presence import is_code
from grader.render.notebook import notebook
from grader.sandbox.program import read_program
from grader.web.access import student
from grader.web.downloads import attachment
from grader.web.errors import for_student
from grader.web.forms import Form, filled_form, posted_code, posted_form
from grader.web.pages import language, render
from grader.web.request_queues import arrival
from grader.web.site import course_site

views = Blueprint("sets", __name__, url_prefix="/sets")


def open_set(name: str) -> ProblemSet:
    """A set that is open to students. One not yet open gets a 404, as if it did not exist."""
    return course_site().set_cache.sets().open.get(name) or abort(404)


def own_work(name: str) -> StudentProgress:
    return load_progress(course_site().course, open_set(name), student())


@views.get("")
def index() -> str:
    here = course_site()
    rows = [
        (each, grade, _credit(grade))
        for each in here.set_cache.sets().open.values()
        for grade in class_grades(here.course, each, [student()])
    ]
    return render("sets.html", rows=rows)


@views.get("/<name>")
def overview(name: str) -> str:
    work = own_work(name)
    return render(
        "set.html",
        work=work,
        credit=_credit(work.grade),
        waiting=work.is_waiting(work.latest),
    )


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
        waiting=work.is_waiting(sent),
    )


@views.route("/<name>/items/<item>", methods=["GET", "POST"])
def problem(name: str, item: str) -> Response | tuple[str, int]:
    """Show an item, or take an answer to it. A set's code items share one page and one file."""
    work = own_work(name)
    page = next((ids for ids in _pages(work) if item in ids), None) or abort(404)
    if request.method != "POST":
        return _show(work, page, _last_form(work, page)), 200
    here, parts = course_site(), work.issued.problems[item].parts
    is_typed = not _code_parts(work, page)
    form = posted_form(parts) if is_typed else Form(code=request.form.get("code", ""))
    try:
        if form.refusal:
            raise Refusal(form.refusal)
        if not is_typed and "check" in request.form:
            code = {name: data for name, data in posted_code().items() if is_code(name)}
            asked = code_items(here.course, work.problem_set)
            here.pool.check(student().pk, name, list(asked.values()), code)
            return redirect(url_for("sets.problem", name=name, item=item, _anchor="check"), 303)
        files, typed = ({}, {item: form.typed}) if is_typed else (posted_code(), {})
        submission = Submission(student(), "web", files, typed, sent_at=arrival())
        stored = submit_one(here.course, work.problem_set, submission, here.pool)
    except Refusal as refusal:
        form.refusal = for_student(refusal)
        return _show(work, page, form), 422
    if files:
        here.pool.drop_trial(student().pk)
    first = next((id for id in page if id in stored.numbers), item)
    if not stored.new:
        session["repeated"] = first
    return redirect(url_for("sets.problem", name=name, item=item, _anchor=f"marks-{first}"), 303)


def _show(work: StudentProgress, page: list[str], form: Form) -> str:
    pages, trial = _pages(work), _check(work, page)
    place = pages.index(page)
    answered = {id: number for id, number in work.latest.items() if id in page}
    rows = zip(work.paper.questions, work.grade.items, work.result(answered).items, strict=True)
    return render(
        "problem.html",
        work=work,
        shown=[row for row in rows if row[0].id in page],
        form=form,
        code_parts=_code_parts(work, page),
        trial=trial,
        credit=_credit(work.grade),
        repeated=session.pop("repeated", None),
        before=pages[place - 1][0] if place else None,
        after=pages[place + 1][0] if place + 1 < len(pages) else None,
    )


def _pages(work: StudentProgress) -> list[list[str]]:
    """The item ids on each page: one page per typed item, and one for all the code items."""
    pages: dict[str | None, list[str]] = {}
    for item in work.problem_set.items:
        pages.setdefault(None if item.is_code else item.id, []).append(item.id)
    return list(pages.values())


def _code_parts(work: StudentProgress, page: list[str]) -> list[Code]:
    return [p for id in page for p in work.issued.problems[id].parts if isinstance(p, Code)]


def _answers(work: StudentProgress, page: list[str]) -> list[Answer]:
    return [answer for id in page for answer in work.grade.record.answers.get(id, ())]


def _check(work: StudentProgress, page: list[str]) -> TestRun | None:
    trial = course_site().pool.trial(student().pk, work.problem_set.id)
    return trial if _code_parts(work, page) else None


def _last_form(work: StudentProgress, page: list[str]) -> Form:
    """The form with the student's latest answer or checked code, or else the starter code."""
    last = max(_answers(work, page), key=lambda answer: answer.pk, default=None)
    if not (parts := _code_parts(work, page)):
        typed = json.loads(last.typed) if last and last.typed else {}
        return filled_form(work.issued.problems[page[0]].parts, typed)
    text = trial.text if (trial := _check(work, page)) else ""
    if last and not text:
        with suppress(Refusal):
            text = editable(code_of(course_site().course, last.attempt))
    own = work.problem_set.starter
    return Form(code=text or (own.code if own else starter(parts, language())))


def _credit(grade: SetGrade) -> float:
    """The share of its points that an answer would keep if it were sent now."""
    return credit_now(grade.policy)
