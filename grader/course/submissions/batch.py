"""Grades a whole class, and lists whatever the instructor should look at."""

from collections import deque
from collections.abc import Iterable, Iterator

from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import mark_pending, pending_attempts
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.problem_sets.loading import ProblemSet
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
    entries: Iterable[Submission | ImportIssue],
    runner: JobRunner,
    issues: list[ImportIssue],
) -> Iterator[Graded]:
    """Store and mark every submission, then whatever an earlier run left unmarked.

    What needs the instructor's attention is added to `issues` on the way.
    """
    left_over = pending_attempts(course, problem_set.id)
    for chunk in submit(course, problem_set, _chunks(entries, issues), runner, refuse_faults=False):
        for stored, (grade, result) in zip(chunk, results(course, problem_set, chunk), strict=True):
            for reason in _reasons(course, stored, grade):
                issues.append(
                    ImportIssue(stored.parsed.submission.source, reason, stored.student.id)
                )
            yield stored, grade, result
    deque(mark_pending(course, left_over, runner), maxlen=0)


def _chunks(
    entries: Iterable[Submission | ImportIssue], issues: list[ImportIssue]
) -> Iterator[list[Submission]]:
    """Split the submissions into chunks in which no student comes twice."""
    chunk: dict[int, Submission] = {}
    size = 0
    for entry in entries:
        if isinstance(entry, ImportIssue):
            issues.append(entry)
            continue
        if entry.student.pk in chunk or len(chunk) == CHUNK_SUBMISSIONS or size > CHUNK_BYTES:
            yield list(chunk.values())
            chunk, size = {}, 0
        chunk[entry.student.pk] = entry
        size += sum(map(len, entry.files.values()))
    if chunk:
        yield list(chunk.values())


def _reasons(course: Course, stored: StoredSubmission, grade: SetGrade) -> Iterator[str]:
    """Notices for the instructor about a submission, beyond those from opening its files."""
    submission, opens = stored.parsed.submission, grade.policy.opens
    yield from (fault.en for fault in stored.parsed.all_faults if fault not in submission.faults)
    if items := ", ".join(grade.past_the_limit(stored.numbers)):
        yield f"is past the attempt limit for {items}: stored, but not counted"
    if opens and submission.sent_at and not grade.policy.has_opened(submission.sent_at):
        yield f"was sent before the set opened ({course.clock(opens).en}), and marked"
    for item, number in stored.numbers.items():
        mark = grade.record.answers[item][number - 1].mark
        if mark and mark.state == "error":
            cause = mark.reason or next((p.note.en for p in mark.parts if p.note), "")
            yield f"we failed to mark {item} ({cause}). Grade again to retry"
