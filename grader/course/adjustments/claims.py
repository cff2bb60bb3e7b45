"""Shares written answers out among markers, so that two people do not mark the same ones.

A claim only decides what a marker is offered. `mark_written` is what refuses a second mark.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from db import models as db
from db.database import insert_rows
from grader.clock import now
from grader.course.adjustments.manual_grading import AnswerGroup, GradingQueue
from grader.course.course import Course

HELD_FOR = timedelta(minutes=30)
"""After this long, the answers of a marker who has walked away are offered to the others."""

Entry = tuple[GradingQueue, AnswerGroup]


@dataclass(frozen=True)
class Share:
    """One marker's page of a list of entries. Each number is a place in that list."""

    places: Sequence[int]
    previous: int | None
    next: int | None
    elsewhere: frozenset[int]
    """The unmarked entries that other markers have open."""


def claim(
    course: Course,
    marker: str,
    entries: Sequence[Entry],
    *,
    start: int = 0,
    size: int = 1,
    again: bool = False,
    take_over: bool = False,
) -> Share:
    """Give a marker up to `size` entries from `start` on, in place of those that they had.

    These are unmarked ones that nobody else has open or, with `take_over`, that somebody may have.
    `again` offers every entry. Past the last entry, the list starts over.
    """
    own, moment = db.claims.c, now()
    with course.writing() as connection:
        connection.execute(db.claims.delete().where((own.marker == marker) | (own.until < moment)))
        held = {(pk, part) for pk, part in connection.execute(select(own.answer_pk, own.part_id))}
        unmarked = {k for k, (_, group) in enumerate(entries) if group.credit is None}
        elsewhere = {k for k in unmarked if not held.isdisjoint(_keys(entries[k]))}
        free = unmarked if take_over else unmarked - elsewhere
        offered = list(range(len(entries))) if again else sorted(free)
        first = next((n for n, place in enumerate(offered) if place >= start), 0)
        places = offered[first : first + size]
        claimed, rows = free.intersection(places), []
        for place in claimed:
            pk, part = min(_keys(entries[place]))  # one answer stands for its group
            if place in elsewhere:
                connection.execute(db.claims.delete().filter_by(answer_pk=pk, part_id=part))
            until = moment + HELD_FOR
            rows.append({"answer_pk": pk, "part_id": part, "marker": marker, "until": until})
        insert_rows(connection, db.claims, rows)
    return Share(
        places,
        previous=offered[max(first - size, 0)] if first else None,
        next=offered[first + size] if first + size < len(offered) else None,
        elsewhere=frozenset(elsewhere - claimed),
    )


def give_back(course: Course, marker: str) -> None:
    """Offer the answers that this marker has open to the others."""
    with course.writing() as connection:
        connection.execute(db.claims.delete().filter_by(marker=marker))


def _keys(entry: Entry) -> list[tuple[int, str]]:
    queue, group = entry
    return [(pk, queue.part.id) for pk in group.answers]
