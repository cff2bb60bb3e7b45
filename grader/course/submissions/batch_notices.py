"""What the instructor should know about a batch, beyond the files that could not be opened."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from exercises.text import grouped
from grader.course.autograding.executors import JobRunner
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade
from grader.course.grades.late_penalty import late_credit
from grader.course.grades.records import Attempt
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.duplicates import with_the_same_files
from grader.course.submissions.imports import RunningImport
from grader.course.submissions.other_sets import SAMPLE, better_set, mean_credit
from grader.course.submissions.submission import StoredSubmission, Submission
from grader.lms.models import ImportIssue
from grader.translation import staff_translator

_ = staff_translator("staff")


@dataclass
class BatchNotices:
    """Sees each submission once it is marked, and sums up at the end."""

    course: Course
    problem_set: ProblemSet
    _sample: list[tuple[Submission, float]] = field(default_factory=list)
    _mistimed: Counter[int] = field(default_factory=Counter)
    """By earlier import, how much of its work came again with another --at."""
    _senders: dict[int, Submission] = field(default_factory=dict)
    """By team, the first submission with new answers."""

    def about(self, stored: StoredSubmission, grade: SetGrade) -> Iterator[ImportIssue]:
        submission = stored.parsed.submission
        if len(self._sample) < SAMPLE and (stored.numbers or stored.parsed.faults):
            self._sample.append((submission, mean_credit(stored, grade)))
        reasons = [*_reasons(self.course, stored, grade), *_order_notices(stored, grade)]
        if (team := grade.record.team) and stored.new:
            first = self._senders.setdefault(team.pk, replace(submission, files={}, typed={}))
            if first.student != submission.student:
                reasons.append(
                    _(
                        "differs from {source}, and both are from team {team}. Each is an "
                        "attempt of "
                        "the team, so `void` one if it should not count",
                        source=first.source,
                        team=team,
                    )
                )
        if old := mistimed(stored, grade):
            if old.import_number and not submission.timed:
                self._mistimed[old.import_number] += 1
            else:
                reasons.append(time_notice(self.course, old))
        return (ImportIssue(_path(submission, why), why, stored.student.id) for why in reasons)

    def about_the_whole(self, batch: RunningImport, runner: JobRunner) -> Iterator[ImportIssue]:
        id = self.problem_set.id
        if other := better_set(self.course, self.problem_set, self._sample, runner):
            yield ImportIssue(
                str(batch.path),
                _(
                    "looks like work for {other}, where it would earn much more. Once stored, it "
                    "can be taken back: `treegrade void {id} --import {number} --reason TEXT`",
                    other=other,
                    id=id,
                    number=batch.number,
                ),
            )
        for number, count in sorted(self._mistimed.items()):
            yield ImportIssue(
                str(batch.path),
                _(
                    "--at does not change the time of work that import {number} stored "
                    "(submissions: {count}). If that time is wrong, run `treegrade retime {id} "
                    "--import {number} --at TIME --reason TEXT`",
                    number=number,
                    count=grouped(count),
                    id=id,
                ),
            )


def _path(submission: Submission, reason: str) -> str:
    """What is said of an online text is listed under its own path, which --map can leave out."""
    own = (path for name, path in submission.online_texts.items() if reason.startswith(name))
    return next(own, submission.source)


def mistimed(stored: StoredSubmission, grade: SetGrade) -> Attempt | None:
    """The attempt that holds these same files under another time, if there is one."""
    sent_at, same = stored.parsed.submission.sent_at, with_the_same_files(stored, grade.record)
    if sent_at and same and all(attempt.sent_at != sent_at for attempt in same):
        return same[-1]
    return None


def time_notice(course: Course, old: Attempt) -> str:
    time = _("sent on {time}", time=course.clock(old.sent_at)) if old.sent_at else _("with no time")
    return _(
        "is stored as attempt {number}, {time}. To change that time, use `retime`",
        number=old.number,
        time=time,
    )


def _order_notices(stored: StoredSubmission, grade: SetGrade) -> Iterator[str]:
    """Where a missing time may decide which answer counts."""
    submission = stored.parsed.submission
    items = [own for own in grade.items if own.item.id in stored.numbers and own.counting]
    if doubtful := _ids([own for own in items if own.rivals]):
        yield (
            _(
                "may or may not be the last answer to {doubtful}, since an attempt has no "
                "time. The grade is provisional until you `retime` or `void` that attempt",
                doubtful=doubtful,
            )
        )
    if submission.sent_at:
        return
    counts = [
        own for own in items if own.counting and own.counting.number == stored.numbers[own.item.id]
    ]
    new = [own for own in counts if own.item.id in stored.new and not own.rivals]
    if displaced := _ids([own for own in new if _displaces_dated_work(own, grade)]):
        yield (
            _(
                "has no time, and counts for {displaced} in place of work that has one. If "
                "that is wrong, `retime` or `void` it",
                displaced=displaced,
            )
        )
    passed = [own for own in items if own not in counts and own.item.id not in stored.new]
    if grade.policy.keep == "last" and not submission.typed and passed:
        yield (
            _(
                "repeats an older answer to {passed}, and a later one counts. If the student "
                "went back to it, grade it with --at",
                passed=_ids(passed),
            )
        )


def _displaces_dated_work(own: ItemGrade, grade: SetGrade) -> bool:
    dated = [answer.attempt for answer in own.eligible if answer.attempt.sent_at]
    return any(grade.policy.keep == "last" or late_credit(grade.policy, old) < 1 for old in dated)


def _ids(items: list[ItemGrade]) -> str:
    return ", ".join(own.item.id for own in items)


def _reasons(course: Course, stored: StoredSubmission, grade: SetGrade) -> Iterator[str]:
    submission, opens = stored.parsed.submission, grade.policy.opens
    if stored.voided_as:
        yield _(
            "is the same as attempt {voided_as}, which is void, so it was passed over",
            voided_as=stored.voided_as,
        )
        return
    yield from (fault.en for fault in stored.parsed.all_faults if fault not in submission.faults)
    for name, text in stored.parsed.notes.items():
        yield _(
            "{name} was taken for a note, and not for a missing answer: “{text}”",
            name=name,
            text=text,
        )
    if not grade.policy.assigned:
        yield _(
            "is from a student whose section does not get this set. It counts unless you void it"
        )
    if items := ", ".join(grade.past_the_limit(stored.numbers)):
        yield _("is past the attempt limit for {items}: stored, but not counted", items=items)
    if opens and submission.sent_at and not grade.policy.has_opened(submission.sent_at):
        yield _("was sent before the set opened ({time}), and marked", time=course.clock(opens))
    for item, number in stored.numbers.items():
        answer = grade.record.answer(item, number)
        if answer and (mark := answer.mark) and mark.state == "error":
            cause = mark.reason or next((p.note.en for p in mark.parts if p.note), "")
            yield _(
                "we failed to mark {item} ({cause}). Grade again to retry", item=item, cause=cause
            )
