"""The path of every submission, from the terminal, a batch or the site: parse, store, mark."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from db import models as db
from exercises.refusal import Refusal
from grader.batching import look_ahead
from grader.course.autograding.background import BackgroundMarker
from grader.course.autograding.executors import MAX_IN_FLIGHT, JobRunner, StartedJobs
from grader.course.autograding.jobs import pending_jobs, store_marks
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.grades.late_penalty import FROM_STUDENTS
from grader.course.grades.results import attempt_result
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.sittings import require_time
from grader.course.submissions.imports import RunningImport
from grader.course.submissions.parsing import parse
from grader.course.submissions.storing import store
from grader.course.submissions.submission import StoredSubmission, Submission
from grader.lms.archives import unpack
from grader.marking.results import Result
from grader.translation import translator

_ = translator("course")


def submit(
    course: Course,
    problem_set: ProblemSet,
    chunks: Iterable[Sequence[Submission]],
    runner: JobRunner,
    *,
    refuse_faults: bool,
    background: BackgroundMarker | None = None,
    batch: RunningImport | None = None,
) -> Iterator[list[StoredSubmission]]:
    """Parse, store and mark each chunk, in which no student or team may come twice.

    Work is committed before it is marked, and is read back to be marked, so a crash loses nothing.
    With `refuse_faults`, a submission with any fault is refused whole, so the student can mend it.
    Without, the fault is stored with the rest, and makes the grade provisional.
    With `background`, the runner marks only what was typed.
    """
    only = (db.answers.c.typed.is_not(None),) if background else ()
    check_sandbox = background.require_sandbox if background else runner.check_sandbox

    def start(chunk: Sequence[Submission]) -> tuple[list[StoredSubmission], StartedJobs]:
        parsed = parse(course, problem_set, chunk, check_sandbox)
        stored = store(course, problem_set, parsed, refuse_faults=refuse_faults, batch=batch)
        students = [submission.student.pk for submission in chunk]
        return stored, runner.start(pending_jobs(course, problem_set.id, students, *only))

    # The spare chunks keep other workers busy while one waits out an endless loop.
    for stored, started in look_ahead(map(start, chunks), min(2 * runner.count, MAX_IN_FLIGHT)):
        store_marks(course, runner.collect(started))
        yield stored


def submit_one(
    course: Course,
    problem_set: ProblemSet,
    submission: Submission,
    marker: JobRunner | BackgroundMarker,
) -> StoredSubmission:
    """Take one submission, or refuse it. With a `BackgroundMarker`, its code is marked later."""
    policy = policy_for(submission.student, problem_set)
    if policy.opens and not policy.has_opened(submission.sent_at):
        time = course.clock(policy.opens)
        raise Refusal(_("This set opens on {time}. Send your work then.", time=time))
    if submission.source in FROM_STUDENTS and submission.sent_at:
        require_time(policy, submission.sent_at)
        if policy.clock:  # work that arrives in the grace was sent in time
            submission = replace(submission, sent_at=min(submission.sent_at, policy.clock.ends))
    if isinstance(marker, JobRunner):
        [[stored]] = submit(course, problem_set, [[submission]], marker, refuse_faults=True)
        return stored
    [[stored]] = submit(
        course, problem_set, [[submission]], JobRunner(), refuse_faults=True, background=marker
    )
    if submission.files:
        marker.mark(course, submission.student.pk)
    return stored


def results(
    course: Course,
    problem_set: ProblemSet,
    chunk: Sequence[StoredSubmission],
    *,
    as_issued: bool = False,
) -> Iterator[tuple[SetGrade, Result]]:
    """For each submission, its student's grade as it now is, and the marks to show for it."""
    grades = class_grades(course, problem_set, [stored.student for stored in chunk])
    for stored, grade in zip(chunk, grades, strict=True):
        sent = stored.variant, stored.numbers, stored.parsed.absent
        yield grade, attempt_result(problem_set, grade, *sent, as_issued=as_issued)


def open_files(sent: Mapping[str, bytes]) -> dict[str, bytes]:
    """A student's files with any zip unpacked, or a refusal that names what cannot be read."""
    files, unread = unpack(sent)
    if unread:
        raise Refusal("\n".join(f"{entry.path} {entry.reason}." for entry in unread))
    return files
