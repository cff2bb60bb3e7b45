"""The JSON API, for `submit --link` and students' own scripts. docs/web.md describes it."""

import re
from collections.abc import Mapping

from flask import Blueprint, abort, request, url_for

from grader.course.grades.student_progress import Numbers, StudentProgress, load_progress
from grader.course.grades.withholding import own_grade
from grader.course.problem_sets import sittings
from grader.course.problem_sets.policy import Policy, policy_for
from grader.course.problem_sets.variants import issue
from grader.course.submissions.submission import Submission
from grader.course.submissions.submit import submit_one
from grader.marking.results import Result, part_labels, result_json
from grader.translation import translator
from grader.web.access import student
from grader.web.errors import Denied
from grader.web.forms import uploads
from grader.web.open_sets import open_set, own_work, shown_set
from grader.web.pages import language
from grader.web.request_queues import arrival
from grader.web.sets import handed_back
from grader.web.site import course_site

_ = translator("web")

views = Blueprint("api", __name__, url_prefix="/api/sets")

Json = dict[str, object]


@views.before_request
def _require_open_set() -> None:
    """Answer an unknown set's name with a list of the open sets, since it may be a typo."""
    names, asked = (
        course_site().set_cache.sets().open_to(student()),
        (request.view_args or {}).get("name"),
    )
    if asked is not None and asked not in names:
        if request.endpoint == "api.result" and handed_back(asked):
            return
        text = _("No open set has that name. Open now: {sets}.", sets=", ".join(names) or "–")
        raise Denied(404, text)


@views.get("")
def index() -> list[Json]:
    """The open sets, with the student's due time, points and attempts left for each."""
    here = course_site()
    return [
        {
            "set": each.id,
            "title": each.title,
            "due": grade.policy.due and grade.policy.due.isoformat(),
            "points": grade.points,
            "max_points": grade.max_points,
            "attempts_left": {own.item.id: own.left for own in grade.items},
            **_clock(grade.policy),
        }
        for each in here.set_cache.sets().open_to(student()).values()
        for grade in [own_grade(here.course, each, student())]
    ]


@views.get("/<name>")
def problems(name: str) -> list[Json]:
    """The student's problems, as `show --json` gives them."""
    work = own_work(name)
    released = work.grade.policy.released
    return [q.problem.describe(q.id, language(), key=released) for q in work.paper.questions]


@views.post("/<name>/start")
def start(name: str) -> Json:
    """Start a timed set's clock. Asking again changes nothing, and tells the time left."""
    sittings.start(course_site().course, open_set(name), student())
    return {"set": name, **_clock(policy_for(student(), open_set(name)))}


@views.post("/<name>/attempts")
def submit(name: str) -> tuple[Json, int]:
    """Store an attempt, and reply only once it is committed. 202 means that marks are pending."""
    here, problem_set = course_site(), shown_set(name)
    issue(here.course, problem_set, [student()], problem_set.items)
    submission = Submission(student(), "api", uploads(), sent_at=arrival())
    stored = submit_one(here.course, problem_set, submission, here.pool)
    work = load_progress(here.course, problem_set, student())
    reply = _progress(work, stored.numbers, stored.parsed.absent) | {"new": bool(stored.new)}
    return reply, 202 if reply["waiting"] else 200


@views.get("/<name>/result")
def result(name: str) -> Json:
    """The marks of each `?answer=ITEM:NUMBER` or, by default, of the answers that count."""
    returned = handed_back(name)
    problem_set = returned[name][0] if returned else shown_set(name)
    work = load_progress(course_site().course, problem_set, student())
    numbers = {}
    for answer in request.args.getlist("answer"):
        match = re.fullmatch(r"(.+):([0-9]{1,9})", answer) or abort(400)
        numbers[match[1]] = int(match[2])
    if not numbers:
        return _reply(work.result({}), work.is_waiting(work.latest))
    pairs = (text.partition(":")[::2] for text in request.args.getlist("absent"))
    return _progress(work, numbers, {item: similar[:60] for item, similar in pairs})


def _clock(policy: Policy) -> Json:
    """Nothing for a set that is not timed."""
    if not policy.minutes:
        return {}
    return {
        "minutes": policy.minutes,
        "started": policy.clock and policy.clock.started.isoformat(),
        "ends": policy.clock and policy.clock.ends.isoformat(),
        "seconds_left": policy.seconds_left,
    }


def _progress(work: StudentProgress, numbers: Numbers, absent: Mapping[str, str]) -> Json:
    missing = [f"{item}:{similar}".rstrip(":") for item, similar in absent.items()]
    answers = [f"{item}:{number}" for item, number in numbers.items()]
    poll = url_for("api.result", name=work.problem_set.id, answer=answers, absent=missing)
    reply = _reply(work.result(numbers, absent), work.is_waiting(numbers))
    return reply | {"poll": poll.removeprefix(request.script_root)}


def _reply(marked: Result, waiting: bool) -> Json:
    lang = language()
    return {
        "waiting": waiting,
        "language": lang,
        "result": result_json(marked, course_site().course.library.mistakes, lang),
        "labels": part_labels(marked, lang),
    }
