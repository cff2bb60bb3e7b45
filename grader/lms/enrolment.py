"""Matching an imported roster against the students who are already enrolled."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from exercises.refusal import Refusal
from exercises.text import fold
from grader.lms.models import RosterChanges, Student
from grader.lms.student_matching import Directory, id_key, name_key
from grader.translation import staff_translator

_ = staff_translator("staff")


def merge_roster(enrolled: Sequence[Student], imported: Sequence[Student]) -> RosterChanges:
    """The students that an import adds or updates. None is dropped, or matched by name alone."""
    known, imported = Directory(enrolled), _respelt(enrolled, imported)
    pairs = dict(_pairs(enrolled, known, imported))
    added, updated, notices = [], {}, []
    for new in imported:
        if old := pairs.get(new):
            merged = _merged(old, new)
            if merged != old:
                updated[old.id] = merged
            notices += _id_notices(old, new, merged)
            if old.section and merged.section != old.section:
                notices.append(
                    _(
                        "{id} moves from section {section} to {other}, and keeps their work.",
                        id=merged.id,
                        section=old.section,
                        other=merged.section,
                    )
                )
        elif owners := known.by_id(new.id):
            notices.append(
                _(
                    "Left out {id}: that is the email of {owners}.",
                    id=new.id,
                    owners=_listed(owners),
                )
            )
        else:
            added.append(new)
            if alike := known.by_number(new.id) or known.by_name(new.name):
                notices.append(
                    _(
                        "Added {id} ({name}) as a new student, apart from {alike}.",
                        id=new.id,
                        name=new.name,
                        alike=_listed(alike),
                    )
                )
    return RosterChanges(tuple(added), updated, tuple(notices))


def section_key(name: str | None) -> str:
    """What two spellings of a section's name share. It is empty for no section."""
    return fold(name or "")


def _respelt(enrolled: Sequence[Student], imported: Sequence[Student]) -> list[Student]:
    """The imported students, with each section spelt as it was the first time."""
    first = {section_key(each.section): each.section for each in reversed([*enrolled, *imported])}
    return [replace(each, section=first[section_key(each.section)]) for each in imported]


def _pairs(
    enrolled: Sequence[Student], known: Directory, imported: Sequence[Student]
) -> Iterator[tuple[Student, Student]]:
    """Pairs of an imported student and their enrolled record, trying the strongest clue first."""
    ids = {id_key(student.id): (student,) for student in enrolled}
    clues: tuple[Callable[[Student], tuple[Student, ...]], ...] = (
        lambda new: ids.get(id_key(new.id), ()),
        lambda new: known.by_canvas_id(new.canvas_id or ""),
        lambda new: known.by_id(new.email or new.id),
        lambda new: _lost_zeros(known, new),
    )
    waiting, taken = list(imported), set[str]()
    for clue in clues:
        found = {new: olds[0] for new in waiting if len(olds := clue(new)) == 1}
        claims = Counter(old.id for old in found.values())
        found = {new: old for new, old in found.items() if claims[old.id] == 1}
        found = {new: old for new, old in found.items() if old.id not in taken}
        yield from found.items()
        taken.update(old.id for old in found.values())
        waiting = [new for new in waiting if new not in found]


def _lost_zeros(known: Directory, new: Student) -> tuple[Student, ...]:
    olds = known.by_number(new.id)
    other_name = len(olds) == 1 and name_key(new.name) not in (name_key(olds[0].name), new.id)
    return () if other_name else olds


def _merged(old: Student, new: Student) -> Student:
    """A student's record with the imported details, keeping old ones where the import has none."""
    same_email = old.email and id_key(old.email) == id_key(new.email or "")
    if old.id != new.id and id_key(old.id) == id_key(new.id) and not ("@" in new.id or same_email):
        raise Refusal(
            _(
                "The id {id} differs only in letter case from the enrolled {other}, so they "
                "would share a folder. Spell it as enrolled, or give another id.",
                id=repr(new.id),
                other=repr(old.id),
            )
        )
    provisional_id = "@" in old.id or old.id == old.canvas_id
    numbered = provisional_id and "@" not in new.id and new.id != new.canvas_id
    padded = new.id.isdecimal() and new.id == old.id.zfill(len(new.id))
    return Student(
        id=new.id if numbered or padded else old.id,
        name=old.name if new.name == new.id else new.name,
        email=new.email or old.email or (old.id if "@" in old.id else None),
        canvas_id=new.canvas_id or old.canvas_id,
        section=new.section or old.section,
    )


def _id_notices(old: Student, new: Student, merged: Student) -> list[str]:
    if merged.id != old.id:
        return [_("{id} now has the id {other}, and keeps their work.", id=old.id, other=merged.id)]
    if id_key(new.id) == id_key(old.id) or "@" in new.id:
        return []
    if new.id.lstrip("0") == old.id.lstrip("0"):
        return [
            _(
                "Took {id} for {other}: a spreadsheet seems to have lost the leading zeros.",
                id=new.id,
                other=old.id,
            )
        ]
    return [
        _(
            "Took {id} for {other}, who has the same email or Canvas id and keeps that id.",
            id=new.id,
            other=old.id,
        )
    ]


def _listed(students: Sequence[Student]) -> str:
    return ", ".join(f"{student.id} ({student.name})" for student in students[:3])
