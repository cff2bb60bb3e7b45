"""The page on which written answers are marked, by several people at once."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from flask import Blueprint, g, redirect, request, session, url_for
from pydantic import TypeAdapter, ValidationError
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from exercises.refusal import Refusal
from grader.course.adjustments.claims import Entry, claim
from grader.course.adjustments.manual_grading import (
    AnswerGroup,
    GradingQueue,
    Marking,
    StaleMark,
    count_unmarked,
    grading_queues,
    mark_written,
)
from grader.course.problem_sets.loading import ProblemSet
from grader.translation import staff_translator
from grader.web.access import author
from grader.web.instructor.frame import any_set, render_page, tell
from grader.web.site import course_site
from grader.web.staff_scope import shown_students

_ = staff_translator("staff")

views = Blueprint("review", __name__, url_prefix="/instructor/sets/<name>")

ANSWERS_A_PAGE = 20
SHARES = (0, 25, 50, 75, 100)
"""The percentages that a written answer may be given here."""

_MARKING = TypeAdapter(Marking)


@dataclass(frozen=True)
class Typed:
    """What a marker gave one group of answers, and the marking that the page showed on it."""

    part: str
    answers: Sequence[int]
    shown: Marking
    given: Marking


@dataclass(frozen=True)
class Card:
    """A group of answers on the page. `given` fills its fields."""

    queue: GradingQueue
    group: AnswerGroup
    given: Marking
    is_elsewhere: bool = False
    """Whether another marker has it open."""
    why: Refusal | None = None
    """Why `given` was not saved."""


@views.get("/review")
def page(name: str) -> str:
    """This browser's share of the answers.

    `start` is a place among all answers, marked or not, so that marking some skips no others.
    """
    problem_set = any_set(name)
    queues = _queues(problem_set)
    entries = _entries(queues)
    share = claim(
        course_site().course,
        session.setdefault("marker", secrets.token_hex(8)),
        entries,
        start=request.args.get("start", 0, type=int),
        size=ANSWERS_A_PAGE,
        again="again" in request.args,
        take_over="take" in request.args,
    )
    cards = [Card(*entries[k], entries[k][1].marking, k in share.elsewhere) for k in share.places]
    elsewhere = sum(len(entries[k][1].answers) for k in share.elsewhere)
    return _render(problem_set, queues, cards, share=share, elsewhere=elsewhere, unplaced=())


@views.post("/marks")
def save(name: str) -> Response | tuple[str, int]:
    """Store what the marker changed. Whatever cannot be stored comes back as it was typed."""
    problem_set = any_set(name)
    added, unsaved = _store(problem_set, list(_changes()))
    tell(_("Answers marked: {added}.", added=added))
    if unsaved:
        is_stale = any(isinstance(refusal, StaleMark) for _, refusal in unsaved)
        return _hand_back(problem_set, unsaved), 409 if is_stale else 422
    start = request.form.get("go", type=int, default=request.args.get("start", type=int))
    address = url_for("review.page", name=name, again=request.args.get("again"), start=start)
    return redirect(address, 303)


def _changes() -> Iterator[Typed]:
    """The posted groups whose fields differ from what the page showed."""
    form = request.form
    for n in form.getlist("group"):
        percent = form.get(f"percent-{n}", type=int)
        try:
            shown = _MARKING.validate_json(form[f"shown-{n}"])
            answers = [int(key) for key in form[f"answers-{n}"].split()]
        except (ValidationError, ValueError):
            raise BadRequest from None
        if not all(0 < key < 2**31 for key in answers):
            raise BadRequest
        credit = percent / 100 if percent in SHARES else shown.credit
        given = Marking(credit, form.get(f"comment-{n}", "").strip() or None)
        if given != shown and f"discard-{n}" not in form:
            yield Typed(form[f"part-{n}"], answers, shown, given)


def _store(
    problem_set: ProblemSet, changes: Sequence[Typed]
) -> tuple[int, list[tuple[Typed, Refusal]]]:
    """The number of answers marked, and each change that was refused."""
    added, unsaved = 0, list[tuple[Typed, Refusal]]()
    own = _own_answers(problem_set) if g.user.sections else None
    for k, typed in enumerate(changes):
        answers = [pk for pk in typed.answers if own is None or pk in own]
        if not answers:
            unsaved.append((typed, Refusal(_("Not saved: this answer is not in your sections."))))
            continue
        if typed.given.credit is None:
            unsaved.append((typed, Refusal(_("Not saved: a comment needs a mark. Choose one."))))
            continue
        try:
            added += mark_written(
                course_site().course,
                problem_set,
                typed.part,
                answers,
                typed.given.credit,
                comment=typed.given.comment,
                author=author(),
                shown=dict.fromkeys(typed.answers, typed.shown),
            )
        except StaleMark as stale:
            unsaved.append((typed, stale))
        except Refusal as refusal:  # such as a locked database, which each would wait for in turn
            return added, [*unsaved, *((each, refusal) for each in changes[k:])]
    return added, unsaved


def _own_answers(problem_set: ProblemSet) -> set[int]:
    """The answers that this marker may mark. A form can name others: a student may have moved."""
    return {pk for _, group in _entries(_queues(problem_set)) for pk in group.answers}


def _queues(problem_set: ProblemSet) -> list[GradingQueue]:
    students = shown_students(problem_set)
    return grading_queues(course_site().course, problem_set, students, again=True)


def _hand_back(problem_set: ProblemSet, unsaved: Sequence[tuple[Typed, Refusal]]) -> str:
    """A page of the unsaved groups alone: what was typed, beside the marks that they have now."""
    queues = _queues(problem_set)
    places: Mapping[tuple[str, int], int] = {
        (typed.part, pk): k for k, (typed, _) in enumerate(unsaved) for pk in typed.answers
    }
    cards, placed = [], set()
    for queue, group in _entries(queues):
        found = {places.get((queue.part.id, pk)) for pk in group.answers}
        for k in sorted(k for k in found if k is not None):
            typed, refusal = unsaved[k]
            answers = sorted(set(group.answers).intersection(typed.answers))
            own = AnswerGroup(group.text, group.credit, group.comment, answers)
            cards.append(Card(queue, own, typed.given, why=refusal))
            placed.add(k)
    unplaced = [typed.given for k, (typed, _) in enumerate(unsaved) if k not in placed]
    return _render(problem_set, queues, cards, share=None, elsewhere=0, unplaced=unplaced)


def _entries(queues: Sequence[GradingQueue]) -> list[Entry]:
    return [(queue, group) for queue in queues for group in queue.groups]


def _render(
    problem_set: ProblemSet, queues: Sequence[GradingQueue], cards: Sequence[Card], **more: object
) -> str:
    return render_page(
        "review",
        problem_set=problem_set,
        cards=cards,
        left=count_unmarked(queues),
        comments=dict.fromkeys(comment for queue in queues for comment in queue.comments),
        again=1 if "again" in request.args else None,
        start=request.args.get("start", type=int),
        as_json=lambda marking: _MARKING.dump_json(marking).decode(),
        shares=SHARES,
        **more,
    )
