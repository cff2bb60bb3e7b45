"""The pages of the review quiz and of practice. Neither affects a grade."""

from random import randrange

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from exercises.parts import Code
from exercises.quiz.bank import REVIEW
from exercises.refusal import Refusal
from exercises.tasks.starter import starter
from exercises.text import Text
from grader.course.practice.scheduler import STREAK, TRIES, next_problem, progress
from grader.course.practice.store import Learner, record, tries
from grader.course.practice.topics import SEEDS, Exercise, pose, quiz_topics, topics
from grader.marking.typed import mark_typed
from grader.translation import translator
from grader.web.access import student
from grader.web.errors import Denied, for_student
from grader.web.forms import Form, filled_form, posted_code, posted_form
from grader.web.pages import language, render
from grader.web.site import CourseSite, PracticeSite, course_site, site

_ = translator("study")

views = Blueprint("study", __name__)

DRAWS = 30
"""How many problems to draw, at most, to find one whose topic is not held back."""

Page = Response | tuple[str, int]


def invitation(url: str) -> Text:
    """The line that `practice --web` prints in the terminal."""
    return _("Open {url} in your browser. Ctrl-C ends it.", url=url)


@views.get("/practice")
def index() -> str:
    """Show progress by section, with a link to practise each section."""
    library, held = site().practice, _held_back()
    kinds: dict[str, str] = {}
    for topic in topics(library):
        if topic.id not in held:
            kinds.setdefault(topic.section, topic.id)
    return render(
        "practice.html", sections=progress(_learner(), library), ways=kinds, streak=STREAK
    )


@views.get("/practice/next")
def choose() -> Response:
    """Redirect to a fresh problem, chosen by recent mistakes. `?within=` limits the topics."""
    within, held = request.args.get("within"), _held_back()
    for _draw in range(DRAWS):
        exercise = next_problem(_learner(), site().practice, randrange(SEEDS), within).exercise
        if exercise.topic.id not in held:
            where = url_for(".practise", topic=exercise.topic.id, seed=exercise.seed, within=within)
            return redirect(where, 303)
    raise _in_a_set()


@views.route("/practice/<path:topic>/<serial:seed>", methods=["GET", "POST"])
def practise(topic: str, seed: int) -> Page:
    """One problem: a wrong answer gets a hint and another try before the solution."""
    if topic not in {each.id for each in topics(site().practice)}:
        abort(404)
    if topic in _held_back():
        raise _in_a_set()
    within = request.args.get("within")
    here = url_for(".practise", topic=topic, seed=seed, within=within)
    onward = url_for(".choose", within=within)
    return _work_on(pose(site().practice, topic, seed), TRIES, here, onward)


@views.get("/quiz")
def quiz() -> Response:
    """Begin a quiz. Its seed keeps its questions the same through a reload."""
    return redirect(url_for(".question", seed=randrange(SEEDS), number=1), 303)


@views.route("/quiz/<serial:seed>/<serial:number>", methods=["GET", "POST"])
def question(seed: int, number: int) -> Page:
    """One question of a quiz. It allows a single try."""
    asked = _quiz(seed)
    if not 1 <= number <= len(asked):
        abort(404)
    here = url_for(".question", seed=seed, number=number)
    onward = url_for(".question", seed=seed, number=number + 1)
    if number == len(asked):
        onward = url_for(".score", seed=seed)
    return _work_on(asked[number - 1], 1, here, onward, step=(number, len(asked)))


@views.get("/quiz/<serial:seed>")
def score(seed: int) -> str:
    rows = [(exercise, tries(_learner(), exercise)[:1]) for exercise in _quiz(seed)]
    right = sum(first.right for _exercise, firsts in rows for first in firsts)
    return render("quiz.html", rows=rows, right=right, seed=seed)


def _work_on(
    exercise: Exercise, allowed: int, here: str, onward: str, step: tuple[int, int] | None = None
) -> Page:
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
        withheld=bool(code_parts) and any(id.startswith("code/") for id in _held_back()),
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
    """The five review questions. Any that is held back is replaced by another from the bank."""
    library, held = site().practice, _held_back()
    free = [id for id in quiz_topics(library, whole_bank=True) if id not in held]
    if not free:
        raise _in_a_set()
    return [pose(library, id, seed + place) for place, id in enumerate(free[: len(REVIEW)])]


def _learner() -> Learner:
    here = site()
    if isinstance(here, PracticeSite):
        return here.learner
    return Learner(course_site().course, student().pk)


def _held_back() -> set[str]:
    """Topics closed to practice, because they would reveal the answers of an unreleased set."""
    here = site()
    return here.set_cache.sets().unreleased_topics if isinstance(here, CourseSite) else set()


def _in_a_set() -> Denied:
    return Denied(
        403, _("This is part of a problem set. You can practise it once the solutions are out.")
    )
