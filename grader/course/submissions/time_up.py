"""Makes an attempt of the answers that a student had saved when their clock stopped.

Whichever program first finds a stopped clock does it. Two may do so at once, or one may die
halfway: the same answers are stored only once, and the sitting is noted as collected last.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.autograding.background import BackgroundMarker
from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import mark_jobs, pending_jobs
from grader.course.course import Course
from grader.course.grades.gradebook import class_grades
from grader.course.people.roster import EnrolledStudent, student_by_key
from grader.course.problem_sets.cache import ProblemSetCache
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.sittings import has_sittings
from grader.course.submissions.draft_store import CODE_PAGE, DraftStore
from grader.course.submissions.drafts import PASTED, Draft, Version
from grader.course.submissions.parsing import parse
from grader.course.submissions.storing import store
from grader.course.submissions.submission import Submission

_log = logging.getLogger(__name__)

WATCH_SECONDS = 2


def collect_stopped(
    course: Course, problem_set: ProblemSet, pool: BackgroundMarker | None = None
) -> None:
    """Collect from every student whose time is over. With no `pool`, code is marked at once."""
    refusals = []
    for key, ready_at in problem_set.schedule.uncollected.items():
        if ready_at < now() and (student := student_by_key(course, key)):
            try:
                collect(course, problem_set, student, pool)
            except Refusal as refusal:  # one student's trouble must not hold up the others
                refusals.append(refusal)
    if refusals:
        raise Refusal(f"Saved answers to {problem_set.id} are not in the grades yet. {refusals[0]}")


def collect(
    course: Course, problem_set: ProblemSet, student: EnrolledStudent, pool: BackgroundMarker | None
) -> None:
    """Store and mark a student's saved answers, if their clock has stopped."""
    policy = policy_for(student, problem_set)
    if policy.stage != "over" or not policy.clock:
        return
    if student.pk not in problem_set.schedule.uncollected:
        return
    moment = now()
    submission = _saved_answers(course, problem_set, student, policy.clock.ends)
    if submission.typed or submission.files:
        # The student can mend nothing now, so faults are stored, and so is code with no sandbox.
        parsed = parse(course, problem_set, [submission], check_sandbox=lambda: None)
        store(course, problem_set, parsed, refuse_faults=False)
    runner, typed = JobRunner(), db.answers.c.typed.is_not(None)
    mark_jobs(course, pending_jobs(course, problem_set.id, [student.pk], typed), runner)
    if pool:
        pool.mark(course, student.pk)
    elif jobs := pending_jobs(course, problem_set.id, [student.pk]):
        with suppress(Refusal):  # the code stays unmarked, and the grade provisional
            runner.check_sandbox()
            mark_jobs(course, jobs, runner)
    own = db.sittings.update().filter_by(student_pk=student.pk, set_id=problem_set.id)
    with course.writing() as connection:
        connection.execute(own.values(collected_at=moment))


@contextmanager
def collecting(course: Course, cache: ProblemSetCache, pool: BackgroundMarker) -> Iterator[None]:
    """Watch the clocks from a thread, for as long as a server runs."""
    closing = threading.Event()

    def watch() -> None:
        while not closing.wait(WATCH_SECONDS):
            with _logging_failure():
                for each in cache.sets().loaded.values() if has_sittings(course) else ():
                    with _logging_failure():
                        collect_stopped(course, each, pool)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        closing.set()


@contextmanager
def _logging_failure() -> Iterator[None]:
    """The drafts stay stored whatever goes wrong, and the next round tries again."""
    try:
        yield
    except Refusal as refusal:
        _log.warning("%s", refusal)
    except Exception:
        _log.exception("Saved answers could not be collected.")


def _saved_answers(
    course: Course, problem_set: ProblemSet, student: EnrolledStudent, sent_at: datetime
) -> Submission:
    """Each draft that is newer than its page's latest answer, where an attempt is left."""
    (grade,) = class_grades(course, problem_set, [student])
    typed, files = {}, {}
    for ids in problem_set.pages:
        if all(own.left == 0 for own in grade.items if own.item.id in ids):
            continue
        page = CODE_PAGE if problem_set.item(ids[0]).is_code else ids[0]
        latest = max((a.pk for id in ids for a in grade.record.answers.get(id, ())), default=0)
        drafts = DraftStore(course, student.pk, problem_set.id, page, Draft(latest, Version()))
        if not (saved := drafts.load().unsent):
            continue
        if page == CODE_PAGE:
            files = drafts.files(saved.files) if saved.files else {PASTED: saved.code.encode()}
        else:
            typed[page] = {id: "; ".join(filter(None, texts)) for id, texts in saved.values.items()}
    return Submission(student, "web", files, typed, sent_at=sent_at)
