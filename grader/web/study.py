"""The pages of the review quiz and of practice. Neither affects a grade."""

from random import randrange

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from exercises.parts import Code
from exercises.refusal import Refusal
from exercises.tasks.starter import starter
from exercises.text import Text
from grader.course.practice.quizzes import LENGTH, choose_questions, pose_questions
from grader.course.practice.scheduler import STREAK, TRIES, next_problem, progress
from grader.course.practice.store import Learner, record, tries
from grader.course.practice.topics import SEEDS, Exercise, Topic, pose, quiz_topics, topics
from grader.course.problem_sets.held_back import held_back
from grader.marking.typed import mark_typed
from grader.translation import translator
from grader.web.access import student
from grader.web.errors import Denied, for_student
from grader.web.forms import Form, filled_form, posted_code, posted_form
from grader.web.pages import language, render
from grader.web.site import CourseSite, PracticeSite, course_site, site

_ = translator("study")

views = Blueprint("study", __name__)

Page = Response | tuple[str, int]


def invitation(url: str) -> Text:
    """The line that `practice --web` prints in the terminal."""
    return _("Open {url} in your browser. Ctrl-C ends it.", url=url)


@views.get("/practice")
def index() -> str:
    """Show progress by section, with a link to each topic that is not held back."""
    library, held = site().practice, _held_back()
    offered: dict[str, list[Topic]] = {}
    for topic in topics(library):
        if topic.id not in held:
            offered.setdefault(topic.section, []).append(topic)
    return render(
        "practice.html",
        sections=progress(_learner(), library),
        offered=offered,
        any_held=any(topic.id in held for topic in topics(library)),
        streak=STREAK,
    )


@views.get("/practice/next")
def choose() -> Page:
    """Redirect to a fresh problem, chosen by recent mistakes. `?within=` limits the topics."""
    library, within, held = site().practice, request.args.get("within"), _held_back()
    if all(topic.id in held for topic in topics(library, within)):
        return _closed(url_for(".choose"))
    exercise = next_problem(_learner(), library, randrange(SEEDS), within, held).exercise
    where = url_for(".practise", topic=exercise.topic.id, seed=exercise.seed, within=within)
    return redirect(where, 303)


@views.route("/practice/<path:topic>/<serial:seed>", methods=["GET", "POST"])
def practise(topic: str, seed: int) -> Page:
    """One problem: a wrong answer gets a hint and another try before the solution."""
    if topic not in {each.id for each in topics(site().practice)}:
        abort(404)
    within = request.args.get("within")
    here = url_for(".practise", topic=topic, seed=seed, within=within)
    onward = url_for(".choose", within=within)
    return _work_on(pose(site().practice, topic, seed), TRIES, here, onward)


@views.get("/quiz")
def quiz() -> Response:
    """Begin a quiz. Its address holds its seed and its questions, so that nothing swaps them."""
    seed = randrange(SEEDS)
    return redirect(url_for(".question", seed=seed, number=1, ask=_ask(_quiz(seed))), 303)


@views.route("/quiz/<serial:seed>/<serial:number>", methods=["GET", "POST"])
def question(seed: int, number: int) -> Page:
    """One question of a quiz. It allows a single try."""
    asked = _quiz(seed)
    if not 1 <= number <= len(asked):
        abort(404)
    here = url_for(".question", seed=seed, number=number, ask=_ask(asked))
    onward = url_for(".question", seed=seed, number=number + 1, ask=_ask(asked))
    if number == len(asked):
        onward = url_for(".score", seed=seed, ask=_ask(asked))
    return _work_on(asked[number - 1], 1, here, onward, step=(number, len(asked)))


@views.get("/quiz/<serial:seed>")
def score(seed: int) -> str:
    """A question that was held back before it was answered is left out of the score."""
    asked, held = _quiz(seed), _held_back()
    rows = [(exercise, tries(_learner(), exercise)[:1]) for exercise in asked]
    right = sum(first.right for _exercise, firsts in rows for first in firsts)
    left_out = [each for each, firsts in rows if each.topic.id in held and not firsts]
    return render(
        "quiz.html", rows=rows, right=right, left_out=left_out, seed=seed, ask=_ask(asked)
    )


def _work_on(
    exercise: Exercise, allowed: int, here: str, onward: str, step: tuple[int, int] | None = None
) -> Page:
    """Every problem is shown and answered through this, so no address reaches one held back."""
    if exercise.topic.id in (held := _held_back()):
        return _closed(onward, step)
    learner, parts = _learner(), exercise.problem.parts
    code_parts = [part for part in parts if isinstance(part, Code)]
    place = f"{exercise.topic.id}/{exercise.seed}"
    trial = site().pool.trial(learner.student, place)
    made = tries(learner, exercise)
    done = len(made) >= allowed or any(one.right or not one.typed for one in made)
    typed = made[-1].typed if made else {}
    form = filled_form(parts, typed)
    if code_parts:
        written = trial.text if trial else typed.get(parts[0].id)
        form = Form(code=written or starter(code_parts, language()))
    if request.method == "POST":
        form = form if done else _answer(exercise, place)
        if not form.refusal:
            return redirect(f"{here}#marks", 303)
    page = render(
        "exercise.html",
        exercise=exercise,
        marks=trial.marks if trial and not done else made[-1].marks if typed else None,
        tried=len(made),
        done=done,
        # One task's model code can reveal another's: information gain includes entropy.
        withheld=bool(code_parts) and any(id.startswith("code/") for id in held),
        form=form,
        code_parts=code_parts,
        waiting=bool(trial and trial.marks is None),
        here=here,
        onward=onward,
        step=step,
    )
    return page, 422 if form.refusal else 200


def _answer(exercise: Exercise, place: str) -> Form:
    """Handle a posted answer. Asking for the solution is recorded as an empty try."""
    learner, parts, form = _learner(), exercise.problem.parts, Form()
    if "solution" in request.form:
        record(learner, exercise, {}, mark_typed(parts, {}))
    elif isinstance(parts[0], Code):
        form.code = request.form.get("code", "")
        try:
            site().pool.practise(learner, place, exercise, posted_code())
        except Refusal as refusal:
            form.refusal = for_student(refusal)
    elif not (form := posted_form(parts)).refusal:
        record(learner, exercise, form.typed, mark_typed(parts, form.typed))
    return form


def _quiz(seed: int) -> list[Exercise]:
    """The questions that the address names in `?ask=` or, if it names none, a new choice."""
    library = site().practice
    if ask := request.args.get("ask"):
        ids = [f"review/{name}" for name in ask.split(",")]
        if len(ids) > LENGTH or not set(ids) <= set(quiz_topics(library, whole_bank=True)):
            abort(404)
    elif not (ids := choose_questions(_learner(), library, seed, _held_back())):
        raise Denied(403, _in_a_set())
    return pose_questions(library, seed, ids)


def _ask(asked: list[Exercise]) -> str:
    return ",".join(exercise.topic.options["question"] for exercise in asked)


def _learner() -> Learner:
    here = site()
    if isinstance(here, PracticeSite):
        return here.learner
    return Learner(course_site().course, student().pk)


def _held_back() -> set[str]:
    """Topics closed to practice, because they would reveal the answers of an unreleased set."""
    here = site()
    if isinstance(here, CourseSite):
        return held_back(here.course, here.set_cache.sets(), student())
    return set()


def _closed(onward: str, step: tuple[int, int] | None = None) -> Page:
    return render("held_back.html", text=_in_a_set(), onward=onward, step=step), 403


def _in_a_set() -> Text:
    return _("This is part of a problem set. You can practise it once the solutions are out.")
