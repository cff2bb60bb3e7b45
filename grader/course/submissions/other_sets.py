"""Tells whether a batch that did badly is really the work of another set, by trying it there."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from exercises.refusal import Refusal
from grader.course.autograding.executors import JobRunner
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.problem_sets.loading import ProblemSet, load_set
from grader.course.problem_sets.set_files import set_paths
from grader.course.submissions.submission import StoredSubmission, Submission
from grader.course.submissions.submit import results, submit

SAMPLE = 5
"""How many of a batch's first submissions are tried."""
POOR, MUCH_MORE = 0.5, 0.25
_UNMARKED_PROSE = 0.5


def mean_credit(stored: StoredSubmission, grade: SetGrade) -> float:
    """What a submission's own answers earn, from 0 to 1, with no regard to times and limits."""
    answers = (grade.record.answer(item, number) for item, number in stored.numbers.items())
    marks = [answer.mark for answer in answers if answer and answer.mark]
    return fmean([_UNMARKED_PROSE if m.state == "pending" else m.credit for m in marks] or [0])


def better_set(
    course: Course,
    problem_set: ProblemSet,
    sample: Sequence[tuple[Submission, float]],
    runner: JobRunner,
) -> str | None:
    """The set in which the submissions would earn much more than the credit given beside each."""
    others = sorted(set_paths(course.folder).keys() - {problem_set.id})
    if not (sample and others) or (own := fmean(credit for _, credit in sample)) > POOR:
        return None
    submissions = list({each.student.pk: each for each, _credit in sample}.values())
    earned = {}
    with suppress(Refusal, OSError), course.scratch_copy() as scratch:  # this is only advice
        for id in others:
            with suppress(Refusal):
                other = load_set(scratch, id)
                [stored] = submit(scratch, other, [submissions], runner, refuse_faults=False)
                grades = (grade for grade, _result in results(scratch, other, stored))
                earned[id] = fmean(map(mean_credit, stored, grades))
    best = max(earned, key=earned.__getitem__, default=None)
    return best if best and earned[best] > own + MUCH_MORE else None
