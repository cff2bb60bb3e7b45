"""What is still lacking from a set's scanned papers, for the instructor's attention."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import select

from db import models as db
from db.amended import IS_VOID, SCAN_IS_VOID
from exercises.text import Text
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.people.teams import holder
from grader.course.problem_sets.audience import taking
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variant_codes import check_claims
from grader.translation import translator

_ = translator("scans")

Attention = tuple[Text, Text]
"""A page, a paper or some students, and what is wrong."""


def gaps(course: Course, problem_set: ProblemSet) -> Iterator[Attention]:
    """Missing pages, papers that are nobody's, and students of whom nothing has come."""
    s, a, pages = db.scanned_papers.c, db.attempts.c, defaultdict(set)
    live = s.set_id == problem_set.id, ~SCAN_IS_VOID
    students = taking(enrolled(course), problem_set)
    owners = {holder(problem_set.teams, student.pk): student for student in students}
    with course.reading() as connection:
        query = select(db.scanned_papers, db.papers.c.variant).join(db.papers).where(*live)
        sheets = connection.execute(query.order_by(s.pk)).all()
        numbers = select(s.pk, db.scanned_pages.c.number).join(db.scanned_pages).where(*live)
        for key, number in connection.execute(numbers):
            pages[key].add(number)
        sent = select(a.student_pk).filter_by(set_id=problem_set.id).where(~IS_VOID)
        heard = {*connection.scalars(sent), *(sheet.student_pk for sheet in sheets)}
        answered = [x for x in sheets if x.attempt_pk and x.student_pk in owners]
        codes = {owners[sheet.student_pk].pk: sheet.variant for sheet in answered}
        refused = check_claims(connection, problem_set.id, codes).refused
    for sheet in sheets:
        owner = owners.get(sheet.student_pk)
        name = _("Paper {code}", code=sheet.variant)
        if owner:
            name = _("Paper {code}, of {student}", code=sheet.variant, student=owner.id)
        for number in sorted(set(range(1, sheet.printed_pages + 1)) - pages[sheet.pk]):
            yield name, _("Page {number} is missing. Scan it.", number=number)
        if sheet.student_pk is None:
            yield name, _("It is nobody's until its name is read on the checking screen.")
        elif owner and owner.pk in refused and codes[owner.pk] == sheet.variant:
            yield name, refused[owner.pk]
    if sheets and (
        absent := [s.id for s in students if holder(problem_set.teams, s.pk) not in heard]
    ):
        yield Text.same(", ".join(absent)), _("No page has come, so there is no grade.")
