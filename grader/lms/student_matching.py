"""Finding the student that an id, an email or a name stands for, without ever guessing."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.file_names import portable_name
from grader.lms.columns import Identity, words
from grader.lms.models import Student
from grader.translation import one_of, staff_translator

_ = staff_translator("staff")


def id_key(text: str) -> str:
    """An id or an email normalised for comparing, as a case-insensitive file system would."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).strip().casefold())


def name_key(name: str) -> str:
    """A name's words in sorted order, for comparing, since some sites put the surname first."""
    return " ".join(sorted(words(name)))


def _unpadded(number: str) -> str:
    return (number.lstrip("0") or "0") if number.isdecimal() else ""


def _canvas_names(name: str) -> set[str]:
    """Every way that Canvas might join surname and given name: we cannot tell which is which."""
    parts = words(name)[:12]
    return {"".join(parts[at:] + parts[:at]) for at in range(len(parts))}


@dataclass(frozen=True, slots=True)
class Match:
    """The students that a name, a path or a row could mean. A name alone is not `certain`."""

    candidates: tuple[Student, ...] = ()
    certain: bool = False
    warning: str = ""

    @property
    def student(self) -> Student | None:
        return self.candidates[0] if len(self.candidates) == 1 else None

    @property
    def doubt(self) -> str:
        """Why no single student matches, as words for a message."""
        if not self.candidates:
            return _("matches no student on the roster")
        ids = one_of(student.id for student in self.candidates[:5])
        return (
            _("could be {ids} or others", ids=ids)
            if self.candidates[5:]
            else _("could be {ids}", ids=ids)
        )


Index = dict[str, tuple[Student, ...]]


class Directory:
    """A roster, indexed on first use so that each look-up takes constant time."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students

    def _index(self, keys: Callable[[Student], Iterable[str | None]]) -> Index:
        index = defaultdict(list)
        for student in self._students:
            for key in set(keys(student)):
                if key:
                    index[key].append(student)
        return {key: tuple(students) for key, students in index.items()}

    @cached_property
    def _ids(self) -> Index:
        return self._index(lambda student: [id_key(student.id)])

    @cached_property
    def _file_names(self) -> Index:
        """Each id as Windows spells it in the name of a student's folder."""
        return self._index(lambda student: [id_key(portable_name(student.id))])

    @cached_property
    def _emails(self) -> Index:
        return self._index(lambda student: [id_key(student.email or "")])

    @cached_property
    def _numbers(self) -> Index:
        return self._index(lambda student: [_unpadded(student.id)])

    @cached_property
    def _names(self) -> Index:
        return self._index(lambda student: [name_key(student.name)])

    @cached_property
    def _canvas_ids(self) -> Index:
        return self._index(lambda student: [student.canvas_id])

    @cached_property
    def _joined_names(self) -> Index:
        return self._index(lambda student: _canvas_names(student.name))

    def by_id(self, text: str) -> tuple[Student, ...]:
        """The students with this id, or else this email, in any letter case."""
        key = id_key(text)
        found = self._ids.get(key) or self._emails.get(key, ())
        return found or (self._file_names.get(key, ()) if "%" in key else ())

    def by_number(self, number: str) -> tuple[Student, ...]:
        """The students whose id is this number, ignoring leading zeros."""
        return self._numbers.get(_unpadded(number), ())

    def by_name(self, name: str) -> tuple[Student, ...]:
        return self._names.get(name_key(name), ())

    def by_canvas_id(self, number: str) -> tuple[Student, ...]:
        return self._canvas_ids.get(number, ())

    def by_canvas_name(self, joined: str) -> tuple[Student, ...]:
        """The students whose name Canvas would write as `joined` at the start of a file name."""
        return self._joined_names.get("".join(words(joined)), ())

    def find(self, who: Identity) -> Match:
        """The student that a row identifies. Cells that disagree give several candidates."""
        numbered = self.by_id(who.id) or self.by_number(who.id)
        clues = [numbered, self.by_id(who.email), self.by_canvas_id(who.canvas_id)]
        clues = [clue for clue in clues if clue] or [self.by_id(who.login)]
        named = self.by_name(who.name)
        if not clues[0]:
            return Match(named if len(named) > 1 else tuple(s for s in named if _fits(s, who)))
        agreed = tuple(
            student
            for student in clues[0]
            if all(student in clue for clue in clues)
            and (not named or name_key(student.name) == name_key(who.name))
        )
        if len(agreed) != 1:
            return Match(agreed or tuple(dict.fromkeys(sum(clues, ()) + named[:5])))
        padded = numbered and not self.by_id(who.id)
        warning = _(
            "{id} was taken for {other}: they differ only in leading zeros",
            id=who.id,
            other=agreed[0].id,
        )
        return Match(agreed, certain=True, warning=warning if padded else "")


def _fits(student: Student, who: Identity) -> bool:
    """Whether a match by name stands: not if the row's id or email differs from the student's."""
    other_number = who.id and "@" not in student.id
    other_email = who.email and student.email
    return not (other_number or other_email or (who.canvas_id and student.canvas_id))
