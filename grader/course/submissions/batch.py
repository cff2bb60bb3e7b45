"""Grades a whole class, as one import."""

from collections import deque
from collections.abc import Iterable, Iterator

from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import mark_pending, pending_attempts
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.people.teams import Teams, holder
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.batch_notices import BatchNotices
from grader.course.submissions.imports import RunningImport
from grader.course.submissions.submission import StoredSubmission, Submission
from grader.course.submissions.submit import results, submit
from grader.lms.models import ImportIssue
from grader.marking.results import Result

CHUNK_SUBMISSIONS = 100
CHUNK_BYTES = 16_000_000

Graded = tuple[StoredSubmission, SetGrade, Result]


def grade_batch(
    course: Course,
    problem_set: ProblemSet,
    batch: RunningImport,
    entries: Iterable[Submission | ImportIssue],
    runner: JobRunner,
    issues: list[ImportIssue],
) -> Iterator[Graded]:
    """Store and mark every submission, then whatever an earlier run left unmarked.

    What needs the instructor's attention is added to `issues` on the way. The results are for
    JSON or a summary: their options and model answers are not in today's words.
    """
    left_over, notices = pending_attempts(course, problem_set.id), BatchNotices(course, problem_set)
    chunks = _chunks(entries, issues, problem_set.teams)
    for chunk in submit(course, problem_set, chunks, runner, refuse_faults=False, batch=batch):
        marked = results(course, problem_set, chunk, as_issued=True)
        for stored, (grade, result) in zip(chunk, marked, strict=True):
            issues.extend(notices.about(stored, grade))
            yield stored, grade, result
    deque(mark_pending(course, left_over, runner), maxlen=0)
    batch.finish(course)
    issues[:0] = notices.about_the_whole(batch, runner)


def _chunks(
    entries: Iterable[Submission | ImportIssue], issues: list[ImportIssue], teams: Teams
) -> Iterator[list[Submission]]:
    """Split the submissions into chunks in which no student or team comes twice."""
    chunk: dict[int, Submission] = {}
    size = 0
    for entry in entries:
        if isinstance(entry, ImportIssue):
            issues.append(entry)
            continue
        key = holder(teams, entry.student.pk)
        if key in chunk or len(chunk) == CHUNK_SUBMISSIONS or size > CHUNK_BYTES:
            yield list(chunk.values())
            chunk, size = {}, 0
        chunk[key] = entry
        size += sum(map(len, entry.files.values()))
    if chunk:
        yield list(chunk.values())
