"""Grades a class: while workers mark one chunk, the next is read and stored."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.course.autograding.executors import MAX_IN_FLIGHT, Bundle, JobRunner
from grader.course.autograding.jobs import mark_pending, pending_attempts, pending_jobs, store_marks
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.results import attempt_result, receipt_grades
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.sent_files import Delivery
from grader.course.submissions.storing import Receipt, accept_many
from grader.lms.models import ImportIssue
from grader.marking.results import Result

CHUNK_DELIVERIES = 100
CHUNK_BYTES = 16_000_000


@dataclass(frozen=True)
class Graded:
    """One delivery, stored and marked. It has no result if it answers nothing."""

    receipt: Receipt
    grade: SetGrade
    result: Result | None


def grade_batch(
    course: Course,
    problem_set: ProblemSet,
    entries: Iterable[Delivery | ImportIssue],
    runner: JobRunner,
) -> Iterator[Graded | ImportIssue]:
    """Store and mark every delivery, then whatever an earlier run left unmarked."""
    left_over = pending_attempts(course, problem_set.id)
    in_flight: deque[tuple[list[Receipt], list[Bundle]]] = deque()
    for chunk in _chunks(entries):
        if isinstance(chunk, ImportIssue):
            yield chunk
            continue
        receipts = accept_many(course, problem_set, chunk, runner)
        jobs = pending_jobs(course, problem_set.id, [delivery.student.pk for delivery in chunk])
        in_flight.append((receipts, runner.start(jobs)))
        # The spare chunks keep other workers busy while one waits out an endless loop.
        if len(in_flight) > min(2 * runner.count, MAX_IN_FLIGHT):
            yield from _finish(course, problem_set, *in_flight.popleft(), runner)
    while in_flight:
        yield from _finish(course, problem_set, *in_flight.popleft(), runner)
    deque(mark_pending(course, left_over, runner), maxlen=0)


def _chunks(entries: Iterable[Delivery | ImportIssue]) -> Iterator[list[Delivery] | ImportIssue]:
    """Lists of deliveries in which no student comes twice."""
    chunk: dict[int, Delivery] = {}
    size = 0
    for entry in entries:
        if isinstance(entry, ImportIssue):
            yield entry
            continue
        if entry.student.pk in chunk or len(chunk) == CHUNK_DELIVERIES or size > CHUNK_BYTES:
            yield list(chunk.values())
            chunk, size = {}, 0
        chunk[entry.student.pk] = entry
        size += sum(map(len, entry.files.values()))
    if chunk:
        yield list(chunk.values())


def _finish(
    course: Course,
    problem_set: ProblemSet,
    receipts: Sequence[Receipt],
    bundles: Sequence[Bundle],
    runner: JobRunner,
) -> Iterator[Graded | ImportIssue]:
    store_marks(course, runner.collect(bundles))
    for receipt, grade in zip(receipts, receipt_grades(course, problem_set, receipts), strict=True):
        for reason in _reasons(course, problem_set, receipt, grade):
            yield ImportIssue(receipt.delivery.source, reason, receipt.delivery.student.id)
        result = attempt_result(problem_set, grade, receipt) if receipt.answers else None
        yield Graded(receipt, grade, result)


def _reasons(
    course: Course, problem_set: ProblemSet, receipt: Receipt, grade: SetGrade
) -> Iterator[str]:
    """What a person should know of a delivery, beyond what its source has already listed."""
    delivery = receipt.delivery
    yield from (fault.en for fault in receipt.faults if fault not in delivery.faults)
    if receipt.beyond:
        items = ", ".join(receipt.beyond)
        yield f"is past the attempt limit for {items}: stored, but not counted"
    if problem_set.opens and delivery.sent_at and delivery.sent_at < problem_set.opens:
        yield f"was sent before the set opened ({course.clock(problem_set.opens).en}), and marked"
    for item, number in receipt.answers.items():
        mark = grade.record.answers[item][number - 1].mark
        if mark and mark.state == "error":
            cause = mark.reason or next((p.note.en for p in mark.parts if p.note), "")
            yield f"we failed to mark {item} ({cause}). Grade again to retry"
