"""Decides which student an LMS account is, without ever guessing and without any I/O."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Literal

from exercises.text import Text
from grader.lms.models import Student
from grader.lms.student_matching import Directory, id_key
from grader.lti.people import Person
from grader.translation import translator

_ = translator("lti")

Doubt = Literal["several", "taken", "alike", "unnamed", "role"]


@dataclass(frozen=True)
class Finding:
    """With no doubt, there is one candidate, or none for a newcomer."""

    candidates: tuple[Student, ...] = ()
    doubt: Doubt | None = None


def find(person: Person, roster: Directory, taken: Container[str]) -> Finding:
    """Look by number, then by email. `taken` has the ids of students who have an account."""
    clues = [clue for clue in (roster.by_id(person.number), roster.by_id(person.email)) if clue]
    if clues:
        agreed = tuple(each for each in clues[0] if each in clues[-1])
        if len(agreed) != 1:
            return Finding(tuple(dict.fromkeys(sum(clues, ()))), "several")
        return Finding(agreed, "taken" if agreed[0].id in taken else None)
    namesakes = [each for each in roster.by_name(person.name) if not _differs(each, person)]
    alike = dict.fromkeys((*roster.by_number(person.number), *namesakes))
    if free := tuple(each for each in alike if each.id not in taken):
        return Finding(free, "alike")
    return Finding(doubt=None if person.number or person.email else "unnamed")


def _differs(student: Student, person: Person) -> bool:
    """Whether both have a number and both an email, none of which agree."""
    return bool(person.number and person.email and student.email and "@" not in student.id)


def section_of(person: Person, by_group: Mapping[str, str]) -> str | None:
    """The person's section, if the LMS gives exactly one. `by_group` names Moodle's groups."""
    mapped = {by_group[group] for group in person.groups or () if group in by_group}
    names = mapped or set(person.sections or ())
    return names.pop() if len(names) == 1 else None


def same_email(one: str, other: str) -> bool:
    return bool(one) and id_key(one) == id_key(other)


def explain(doubt: Doubt) -> Text:
    return {
        "several": _("The number and the email do not point to one student."),
        "taken": _("Another account of the LMS is already matched to this person."),
        "alike": _("Only the name, or the number without its zeros, is that of a student."),
        "unnamed": _("The LMS gives no number and no email that could be a student's id."),
        "role": _("Their role in the LMS does not fit their role here."),
    }[doubt]
