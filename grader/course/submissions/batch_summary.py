"""What grading a batch came to, in a few figures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.course.submissions.batch import Graded


@dataclass
class BatchSummary:
    """Counts of submissions."""

    graded: int = 0
    stored_before: int = 0
    """Those of the graded ones that an earlier import had brought."""
    untouched: int = 0
    """Those with no answers."""
    pending: int = 0
    provisional: int = 0
    mean: float | None = None
    """Of the grades that are final."""
    mistakes: Counter[str] = field(default_factory=Counter)


def summarise(graded: Iterable[Graded]) -> BatchSummary:
    summary, points = BatchSummary(), {}
    for stored, grade, result in graded:
        if stored.numbers:
            marks = (mark for item in result.items for mark in item.marks)
            summary.mistakes.update({name for mark in marks for name in mark.mistakes})
            summary.graded += 1
            summary.stored_before += not stored.new
        elif not (stored.parsed.all_faults or stored.voided_as):
            summary.untouched += 1
        if grade.points is not None and not grade.provisional:
            points[grade.record.student.pk] = grade.points
        summary.pending += grade.pending
        summary.provisional += grade.provisional
    if points:
        summary.mean = sum(points.values()) / len(points)
    return summary
