"""Stores parsed submissions, byte for byte, in one write transaction."""

import json
from collections.abc import Mapping, Sequence
from itertools import takewhile

from sqlalchemy import Connection, func, select

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from exercises.text import Text, joined
from grader.clock import now
from grader.course.course import Course
from grader.course.grades.late_penalty import FROM_STUDENTS
from grader.course.grades.queries import load_records
from grader.course.grades.records import Record
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.variant_codes import hand_over
from grader.course.problem_sets.variants import Variant
from grader.course.submissions.duplicates import (
    adds_to_the_record,
    find_duplicate,
    replaces_the_last,
    with_the_same_files,
)
from grader.course.submissions.imports import RunningImport
from grader.course.submissions.submission import ParsedAnswer, ParsedSubmission, StoredSubmission
from grader.marking.code.presence import renaming_advice
from grader.translation import translator

_ = translator("course")


def store(
    course: Course,
    problem_set: ProblemSet,
    chunk: Sequence[tuple[ParsedSubmission, Variant]],
    *,
    refuse_faults: bool,
    batch: RunningImport | None = None,
) -> list[StoredSubmission]:
    """Add an attempt for each submission that has anything new."""
    if refuse_faults:  # before waiting for the database
        _refuse_if_any([fault for parsed, _variant in chunk for fault in parsed.all_faults])
    every = [StoredSubmission(parsed, variant) for parsed, variant in chunk]
    with course.writing() as connection:
        records = load_records(connection, problem_set.id, [stored.student for stored in every])
        highest, fresh = _highest_numbers(connection, every), []
        for stored in every:
            whole = records[stored.student.pk]
            if not refuse_faults and (number := _voided_as(stored, whole)):
                stored.voided_as = number
                continue
            record = whole.without_void()
            imported = () if refuse_faults else (attempt.digests for attempt in record.attempts)
            _number_answers(problem_set, stored, record, frozenset[str]().union(*imported), highest)
            if refuse_faults:
                _refuse_if_any(
                    stored.parsed.all_faults or _why_useless(problem_set, stored, record)
                )
            if stored.new or (
                record.unread if refuse_faults else adds_to_the_record(stored, record)
            ):
                fresh.append((stored, whole))
        if fresh:
            _insert(connection, problem_set, fresh, batch.record(connection) if batch else None)
    return every


def _highest_numbers(connection: Connection, every: Sequence[StoredSubmission]) -> dict[int, int]:
    """By problem key, the highest number of any answer to it, whether void or not."""
    a, papers = db.answers.c, [stored.variant.pk for stored in every]
    query = select(a.problem_pk, func.max(a.number)).join(db.problems).group_by(a.problem_pk)
    return dict(connection.execute(query.where(db.problems.c.paper_pk.in_(papers))).all())


def _voided_as(stored: StoredSubmission, whole: Record) -> int | None:
    """An attempt that was voided by its number must not come back with the next download."""
    same = with_the_same_files(stored, whole)
    if all(attempt.void for attempt in same):
        return next((attempt.number for attempt in same if not attempt.void_with_import), None)
    return None


def _number_answers(
    problem_set: ProblemSet,
    stored: StoredSubmission,
    record: Record,
    imported: frozenset[str],
    highest: Mapping[int, int],
) -> None:
    """Give each answer the next number of its problem or, if it is a duplicate, the old one."""
    answers = stored.parsed.answers | _unrelated_code_answers(stored, record)
    submission, keep = stored.parsed.submission, policy_for(stored.student, problem_set).keep
    for item in problem_set.items:
        if answer := answers.get(item.id):
            earlier, problem = record.answers.get(item.id, []), stored.variant.problems[item.id]
            duplicate = earlier and find_duplicate(answer, problem.parts, earlier, imported)
            if duplicate and not (
                keep == "last" and replaces_the_last(submission, answer, problem.parts, earlier)
            ):
                stored.numbers[item.id] = duplicate.number
            else:
                stored.numbers[item.id] = highest.get(problem.pk, 0) + 1
                stored.new[item.id] = answer


def _unrelated_code_answers(stored: StoredSubmission, record: Record) -> dict[str, ParsedAnswer]:
    """Code with none of the functions counts as an answer to the items not answered before."""
    parsed = stored.parsed
    if not (code := parsed.unrelated_code):
        return {}
    answers = {
        item: code
        for item in parsed.absent
        if item not in record.answers
        or any(old.fingerprint == code.fingerprint for old in record.answers[item])
    }
    if not answers:
        similar = {stored.variant.problems[id].parts[0].id: x for id, x in parsed.absent.items()}
        fact = _("The code defines none of these functions: {names}.", names=", ".join(similar))
        advice = (line for pair in similar.items() for line in renaming_advice(*pair))
        parsed.faults.append(joined(" ", [fact, *advice]))
    return answers


def _why_useless(problem_set: ProblemSet, stored: StoredSubmission, record: Record) -> list[Text]:
    """Why a readable submission could earn nothing: it is empty, or past the attempt limit."""
    if not stored.numbers:
        return [_("There are no answers in what was sent. Fill some in, and save first.")]
    policy = policy_for(stored.student, problem_set)

    def was_spent(item: str) -> bool:
        earlier = record.answers.get(item, ())
        before = takewhile(lambda old: old.number != stored.numbers[item], earlier)
        return policy.attempts_left(item, (answer.readable for answer in before)) == 0

    spent = list(filter(was_spent, stored.numbers))
    if spent and set(stored.new) <= set(spent):
        return [
            _("No attempts are left for {items}: the limit is reached.", items=", ".join(spent))
        ]
    return []


def _refuse_if_any(faults: Sequence[Text]) -> None:
    if faults:
        raise Refusal(
            joined("\n", [*faults[:20], _("Nothing was stored, and no attempt was spent.")])
        )


def _insert(
    connection: Connection,
    problem_set: ProblemSet,
    fresh: Sequence[tuple[StoredSubmission, Record]],
    import_number: int | None,
) -> None:
    """Insert each submission as the next attempt of its record, with its files and answers."""
    answered = {
        stored.student.pk: stored.variant.variant for stored, _record in fresh if stored.new
    }
    if not hand_over(connection, problem_set.id, answered):
        raise Refusal(_("The paper changed hands while it was being read. Send it again."))
    common = {"set_id": problem_set.id, "received_at": now(), "import_number": import_number}
    attempts = [
        {"number": len(record.attempts) + 1, "student_pk": record.holder, **common}
        | _attempt_row(problem_set, stored)
        for stored, record in fresh
    ]
    adding = db.attempts.insert().returning(db.attempts.c.student_pk, db.attempts.c.pk)
    keys = {student: pk for student, pk in connection.execute(adding, attempts)}  # noqa: C416
    files, answers = [], []
    for stored, record in fresh:
        attempt, scripts = {"attempt_pk": keys[record.holder]}, stored.parsed.scripts
        files += [
            {**attempt, "name": name, "script": scripts.get(name), "content": data}
            for name, data in stored.parsed.files.items()
        ]
        answers += [
            {
                **attempt,
                "problem_pk": stored.variant.problems[item].pk,
                "number": stored.numbers[item],
                "fingerprint": answer.fingerprint,
                "readable": answer.readable,
                "typed": answer.typed,
            }
            for item, answer in stored.new.items()
        ]
    insert_rows(connection, db.files, files)
    insert_rows(connection, db.answers, answers)


def _attempt_row(problem_set: ProblemSet, stored: StoredSubmission) -> dict[str, object]:
    parsed, submission = stored.parsed, stored.parsed.submission
    is_released = policy_for(stored.student, problem_set).was_released_before(submission.sent_at)
    repeats = {item: number for item, number in stored.numbers.items() if item not in stored.new}
    return {
        "source": submission.source,
        "sent_at": submission.sent_at,
        "digests": " ".join(parsed.digests.values()),
        "faults": json.dumps(parsed.faults, default=vars) if parsed.faults else None,
        "saw_key": is_released and submission.source in FROM_STUDENTS,
        "section": problem_set.schedule.section_of_work(stored.student.pk, stored.student.section),
        "repeats": json.dumps(repeats) if repeats else None,
    }
