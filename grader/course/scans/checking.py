"""The boxes that a person must read, shared out among markers. Nothing here reveals a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, or_, select

from db import models as db
from db.amended import SCAN_IS_VOID
from exercises.parts import Part
from exercises.refusal import Refusal
from exercises.text import fold
from grader.clock import now
from grader.course.adjustments.claims import HELD_FOR
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import holder
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variant_codes import check_claims, free_spare_papers
from grader.course.problem_sets.variants import load_papers
from grader.course.scans.submitting import submit_changed, withdraw
from grader.files import digest
from grader.marking.marks import Unreadable
from grader.marking.on_paper import stand_in
from grader.marking.parse_answer import parse_typed
from grader.translation import translator

_ = translator("scans")

_box, _sheet = db.scanned_boxes.c, db.scanned_papers.c
_OPEN = _box.text.is_(None)


@dataclass(frozen=True)
class ShownBox:
    pk: int
    item: str
    part: Part | None
    """None for the name on an unnamed paper."""
    kind: str
    """One of "name", "typed", or "drawn", which comes here only if it looks blank."""
    text: str | None
    """What is stored, or None while it awaits a person."""
    value: str
    """What its field holds at first."""
    has_second_picture: bool


@dataclass(frozen=True)
class Typed:
    """What a person says that a box holds, and its `text` when it was shown to them."""

    shown: str | None
    text: str


def name_label(student: EnrolledStudent) -> str:
    return f"{student.name} ({student.id})"


@dataclass(frozen=True)
class Checking:
    """The scanned boxes of some students."""

    course: Course
    problem_set: ProblemSet
    students: Sequence[EnrolledStudent]
    with_unnamed: bool
    """Whether this marker also gets the papers that are nobody's yet, and so in no section."""

    def count_open(self) -> int:
        with self.course.reading() as connection:
            return connection.scalar(self._select(func.count()).where(_OPEN)) or 0

    def claim(self, marker: str, size: int, *, take_over: bool = False) -> list[ShownBox]:
        """Give a marker up to `size` open boxes that nobody has: names first, then by paper."""
        with self.course.writing() as connection:
            lapsed = db.scanned_boxes.update().where((_box.marker == marker) | (_box.until < now()))
            connection.execute(lapsed.values(marker=None, until=None))
            free = self._select(_box.pk).where(_OPEN)
            free = free if take_over else free.where(_box.marker.is_(None))
            free = free.order_by(_box.kind != "name", _sheet.pk, _box.pk).limit(size)
            keys = connection.scalars(free).all()
            taken = db.scanned_boxes.update().where(_box.pk.in_(keys))
            connection.execute(taken.values(marker=marker, until=now() + HELD_FOR))
        return self.boxes(keys)

    def settled(self, *, by_people: bool) -> Sequence[int]:
        """The keys of the boxes that were accepted unseen or else checked, question by question."""
        who = _box.checked_by.is_not(None) if by_people else _box.checked_by.is_(None)
        query = self._select(_box.pk).where(~_OPEN, who)
        with self.course.reading() as connection:
            return connection.scalars(query.order_by(_box.item_id, _box.part_id, _box.pk)).all()

    def boxes(self, keys: Sequence[int]) -> list[ShownBox]:
        names = {str(student.pk): name_label(student) for student in self.students}
        with self.course.reading() as connection:
            found = self._load(connection, keys)
        shown = []
        for row, part in (found[key] for key in keys if key in found):
            text = row.proposed if row.text is None else row.text
            value = text if part else names.get(text, "")
            shown.append(ShownBox(row.pk, row.item_id, part, row.kind, row.text, value, row.two))
        return shown

    def confirm(self, typed: Mapping[int, Typed], author: str) -> dict[int, Refusal]:
        """Store what a person read, and submit each paper that is done. Returns the refusals."""
        refused = {}
        with self.course.writing() as connection:
            found = self._load(connection, list(typed))
            for key, given in typed.items():
                try:
                    if key not in found:
                        raise Refusal(_("This box is no longer yours to check."))
                    self._confirm(connection, *found[key], given, author)
                except Refusal as refusal:
                    refused[key] = refusal
        submit_changed(self.course, self.problem_set)
        return refused

    def _confirm(
        self, connection: Connection, row: Row[Any], part: Part | None, given: Typed, author: str
    ) -> None:
        text = given.text.strip()
        student = self._named(text) if text and not part else None
        if student:
            text = str(student.pk)
        elif text and row.kind == "drawn":  # it only looked blank
            text = stand_in(digest(f"box {row.pk}".encode()))
        elif part and isinstance(
            fault := parse_typed([part], {part.id: text}).get(part.id), Unreadable
        ):
            raise fault
        if text == row.text:
            return
        if given.shown != row.text:
            if part and row.text:
                raise Refusal(_("Someone else has just read this as {text}.", text=row.text))
            raise Refusal(_("Someone else has just checked this, and read it differently."))
        if not part:
            self._give_paper(connection, row, student)
        change = db.scanned_boxes.update().filter_by(pk=row.pk)
        connection.execute(change.values(text=text, checked_by=author, marker=None, until=None))
        left = select(_box.pk).filter_by(scanned_paper_pk=row.sheet).where(_OPEN).limit(1)
        if not part or row.text is not None or not connection.scalar(left):
            sheet = db.scanned_papers.update().filter_by(pk=row.sheet)
            connection.execute(sheet.values(revision=_sheet.revision + 1))

    def _named(self, text: str) -> EnrolledStudent:
        """The student with this id, or the only one whose name and id have all of these words."""
        words = [fold(word) for word in text.split()]
        found = [each for each in self.students if text in (each.id, name_label(each))] or [
            each for each in self.students if all(word in fold(name_label(each)) for word in words)
        ]
        if not found:
            raise Refusal(_("No student has this name or id. Pick one from the list."))
        if len(found) > 1:
            raise Refusal(_("Several students fit this. Pick one from the list."))
        return found[0]

    def _give_paper(
        self, connection: Connection, row: Row[Any], student: EnrolledStudent | None
    ) -> None:
        """Give an unnamed paper to a student or to nobody, and take it from whoever had it."""
        set_id, key = self.problem_set.id, student and holder(self.problem_set.teams, student.pk)
        sheet = connection.execute(db.scanned_papers.select().filter_by(pk=row.sheet)).one()
        if student:
            written = select(_sheet.pk).join(db.scanned_boxes).where(~_box.blank, ~SCAN_IS_VOID)
            other = _sheet.set_id == set_id, _sheet.student_pk == key, _sheet.pk != row.sheet
            if connection.scalar(written.where(*other, _box.text.is_distinct_from("")).limit(1)):
                raise Refusal(_("{name} already has a scanned paper.", name=name_label(student)))
        with connection.begin_nested():  # a refusal leaves the paper where it was
            withdraw(connection, sheet.attempt_pk)
            free_spare_papers(connection, set_id)
            code = connection.scalar(select(db.papers.c.variant).filter_by(pk=sheet.paper_pk))
            claims = check_claims(connection, set_id, {student.pk: str(code)} if student else {})
            for why in claims.refused.values():
                raise Refusal(why)
        change = db.scanned_papers.update().filter_by(pk=row.sheet)
        connection.execute(change.values(student_pk=key, attempt_pk=None))

    def _select(self, *columns: ColumnElement[Any]) -> Select[Any]:
        """A query over this marker's boxes. An unnamed paper's answers wait for its name."""
        holders = {holder(self.problem_set.teams, student.pk) for student in self.students}
        whose: list[ColumnElement[bool]] = [_sheet.student_pk.in_(holders)]
        if self.with_unnamed:
            whose.append(_sheet.student_pk.is_(None) & (_box.kind == "name"))
        return (
            select(*columns)
            .select_from(db.scanned_boxes.join(db.scanned_papers))
            .where(_sheet.set_id == self.problem_set.id, (_box.kind != "drawn") | _box.blank)
            .where(or_(*whose), ~SCAN_IS_VOID)
        )

    def _load(
        self, connection: Connection, keys: Sequence[int]
    ) -> dict[int, tuple[Row[Any], Part | None]]:
        query = self._select(_box.pk, _box.item_id, _box.part_id, _box.proposed, _box.text)
        query = query.add_columns(_box.kind, _sheet.paper_pk, _sheet.pk.label("sheet"))
        query = query.add_columns(_box.second_picture.is_not(None).label("two"))
        rows = connection.execute(query.where(_box.pk.in_(keys))).all()
        which = db.papers.c.pk.in_({row.paper_pk for row in rows})
        parts = {
            (paper.pk, item, part.id): part
            for paper in load_papers(connection, self.problem_set, which)
            for item, problem in paper.problems.items()
            for part in problem.shown_parts
        }
        return {row.pk: (row, parts.get((row.paper_pk, row.item_id, row.part_id))) for row in rows}
