"""The one way in for all work: check it, then commit it byte for byte. Marking comes afterwards."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, select

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from exercises.text import Text, joined
from grader.course.autograding.executors import JobRunner
from grader.course.config import now
from grader.course.course import Course
from grader.course.grades.queries import load_records
from grader.course.grades.records import Answer, Record
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.variant_codes import bind_variants
from grader.course.problem_sets.variants import Variant, issue
from grader.course.submissions.parsing import Offer, Reading, read_delivery
from grader.course.submissions.sent_files import Contents, Delivery, sort_files
from grader.translation import translator

_ = translator("course")


@dataclass
class Receipt:
    """What became of a delivery."""

    delivery: Delivery
    paper: Variant
    faults: list[Text]
    """All that could not be read. `accept_one` refuses instead."""
    absent: Mapping[str, str]
    """Code items whose function was not in the code, each with any similar name that was."""
    answers: dict[str, int] = field(default_factory=dict)
    """For each item that it answers, the number of that answer in the record."""
    new: dict[str, Offer] = field(default_factory=dict)
    """The answers that were not there before."""
    beyond: list[str] = field(default_factory=list)
    """Items whose answer is past the limit: stored, but not counted."""
    attempt: int | None = None
    """The number of the attempt, if one was added."""


def accept_one(
    course: Course, problem_set: ProblemSet, delivery: Delivery, runner: JobRunner
) -> Receipt:
    """Store what a student sends now, or refuse it whole and spend nothing."""
    if problem_set.opens and (delivery.sent_at or now()) < problem_set.opens:
        time = course.clock(problem_set.opens)
        raise Refusal(_("This set opens on {time}. Send your work then.", time=time))
    (reading,) = _read(course, problem_set, [delivery], runner)
    if faults := reading.faults + reading.unreadable:
        raise _refusal(faults)
    with course.writing() as connection:
        (record,) = load_records(connection, problem_set.id, [delivery.student]).values()
        receipt = _weigh(problem_set, reading, record, imported=frozenset())
        _check_worth(receipt)
        if receipt.new or record.unread:
            _store(connection, problem_set.id, [(reading, receipt, record)])
    return receipt


def accept_many(
    course: Course, problem_set: ProblemSet, deliveries: Sequence[Delivery], runner: JobRunner
) -> list[Receipt]:
    """Store a chunk of a batch, one delivery a student. Faults are stored, not refused."""
    readings = _read(course, problem_set, deliveries, runner)
    receipts, fresh = [], []
    with course.writing() as connection:
        records = load_records(connection, problem_set.id, [d.student for d in deliveries])
        for reading in readings:
            record = records[reading.delivery.student.pk]
            imported = frozenset[str]().union(*(attempt.digests for attempt in record.attempts))
            receipts.append(receipt := _weigh(problem_set, reading, record, imported))
            if receipt.new or _is_news(reading, receipt, record):
                fresh.append((reading, receipt, record))
        _store(connection, problem_set.id, fresh)
    return receipts


def _read(
    course: Course, problem_set: ProblemSet, deliveries: Sequence[Delivery], runner: JobRunner
) -> list[Reading]:
    sorted_ = [(delivery, sort_files(problem_set, delivery)) for delivery in deliveries]
    if any(contents.scripts for _delivery, contents in sorted_):
        runner.check_sandbox()
    claims = [(d.student.pk, contents.variant) for d, contents in sorted_ if contents.variant]
    refused = bind_variants(course, problem_set.id, claims)
    # A drawn problem that nobody was handed cannot have been answered, so it is not issued here.
    shared = [item for item in problem_set.items if item.shared]
    papers = issue(course, problem_set, [delivery.student for delivery in deliveries], shared)

    def read(delivery: Delivery, contents: Contents) -> Reading:
        if fault := refused.get((delivery.student.pk, contents.variant or "")):
            delivery = replace(delivery, typed={})
            contents = replace(contents, sheets={}, faults=[*contents.faults, fault])
        return read_delivery(problem_set, delivery, contents, papers[delivery.student.pk])

    return [read(delivery, contents) for delivery, contents in sorted_]


def _weigh(
    problem_set: ProblemSet, reading: Reading, record: Record, imported: frozenset[str]
) -> Receipt:
    """Tell new answers from repeated ones, and from those of files `imported` before."""
    offers = reading.offers | _aimless_offers(reading, record)
    faults = reading.faults + reading.unreadable
    receipt = Receipt(reading.delivery, reading.paper, faults, reading.absent)
    for item in problem_set.items:
        if offer := offers.get(item.id):
            earlier = record.answers.get(item.id, [])
            if repeated := _repeated(offer, earlier, imported):
                number = repeated.number
            else:
                number, receipt.new[item.id] = len(earlier) + 1, offer
            receipt.answers[item.id] = number
            if _is_beyond(item, earlier[: number - 1]):
                receipt.beyond.append(item.id)
    return receipt


def _repeated(offer: Offer, earlier: Sequence[Answer], imported: frozenset[str]) -> Answer | None:
    same = [answer for answer in earlier if answer.fingerprint == offer.fingerprint]
    if offer.origin <= imported:
        known = [answer for answer in earlier if offer.origin <= answer.attempt.digests]
        # The file alone will do, since a later version of the grader may read it differently.
        if found := [a for a in known if a in same] or same or known:
            return found[-1]
    return same[-1] if same and same[-1] is earlier[-1] else None


def _is_beyond(item: Item, before: Sequence[Answer]) -> bool:
    return item.attempts is not None and sum(a.readable for a in before) >= item.attempts


def _aimless_offers(reading: Reading, record: Record) -> dict[str, Offer]:
    """Code with none of the functions answers the items that have no other answer."""
    if not (offer := reading.aimless):
        return {}
    offers = {
        item: offer
        for item in reading.absent
        if item not in record.answers
        or any(answer.fingerprint == offer.fingerprint for answer in record.answers[item])
    }
    if not offers:
        names = ", ".join(reading.paper.problems[item].parts[0].id for item in reading.absent)
        reading.faults.append(_("The code defines none of these functions: {names}.", names=names))
    return offers


def _check_worth(receipt: Receipt) -> None:
    if receipt.faults:
        raise _refusal(receipt.faults)
    if not receipt.answers:
        raise _refusal([_("There are no answers in what was sent. Fill some in, and save first.")])
    if receipt.beyond and set(receipt.new) <= set(receipt.beyond):
        items = ", ".join(receipt.beyond)
        raise _refusal([_("No attempts are left for {items}: the limit is reached.", items=items)])


def _refusal(faults: Sequence[Text]) -> Refusal:
    lines = [*faults[:20], _("Nothing was stored, and no attempt was spent.")]
    return Refusal(joined("\n", lines))


def _is_news(reading: Reading, receipt: Receipt, record: Record) -> bool:
    """Whether a delivery with no new answer still belongs on record."""
    digests, faults = frozenset(reading.contents.digests.values()), tuple(reading.faults)
    if not (receipt.answers or faults):
        return False  # an untouched starter
    if all(
        (each.digests, bool(each.faults)) != (digests, bool(faults)) for each in record.attempts
    ):
        return True
    delivery = reading.delivery
    if delivery.timed and record.attempts[-1].is_dated_by(digests, delivery.sent_at):
        return True
    # The same work again, now without the stray file.
    return record.unread and not faults and digests <= record.attempts[-1].digests


def _store(
    connection: Connection, set_id: str, fresh: Sequence[tuple[Reading, Receipt, Record]]
) -> None:
    if not fresh:
        return
    p, received = db.papers.c, now()
    held = {(reading.paper.pk, record.student.pk) for reading, _receipt, record in fresh}
    holding = select(p.pk, p.holder).where(p.pk.in_([paper for paper, _student in held]))
    if held != set(map(tuple, connection.execute(holding))):
        raise Refusal(_("The paper changed hands while it was being read. Send it again."))
    attempts = []
    for reading, receipt, record in fresh:
        receipt.attempt = len(record.attempts) + 1
        attempts.append(
            {
                "student_pk": record.student.pk,
                "set_id": set_id,
                "number": receipt.attempt,
                "source": reading.delivery.source,
                "sent_at": reading.delivery.sent_at,
                "received_at": received,
                "digests": " ".join(reading.contents.digests.values()),
                "faults": json.dumps(reading.faults, default=vars) if reading.faults else None,
            }
        )
    adding = db.attempts.insert().returning(db.attempts.c.student_pk, db.attempts.c.pk)
    keys = {student: pk for student, pk in connection.execute(adding, attempts)}  # noqa: C416
    files, answers = [], []
    for reading, receipt, record in fresh:
        files += _file_rows(keys[record.student.pk], reading.contents)
        answers += _answer_rows(keys[record.student.pk], receipt)
    insert_rows(connection, db.files, files)
    insert_rows(connection, db.answers, answers)


def _file_rows(attempt: int, contents: Contents) -> list[dict[str, Any]]:
    return [
        {"attempt_pk": attempt, "name": name, "script": contents.scripts.get(name), "content": data}
        for name, data in contents.files.items()
    ]


def _answer_rows(attempt: int, receipt: Receipt) -> list[dict[str, Any]]:
    return [
        {
            "attempt_pk": attempt,
            "problem_pk": receipt.paper.problems[item].pk,
            "number": receipt.answers[item],
            "fingerprint": offer.fingerprint,
            "readable": offer.readable,
            "typed": offer.typed,
        }
        for item, offer in receipt.new.items()
    ]
