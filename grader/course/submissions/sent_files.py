"""What a student sent, sorted into answer sheets, code and what is neither."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from exercises.text import Text, fold
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.decoding import decode
from grader.lms.student_matching import id_key
from grader.marking.code.presence import is_code
from grader.marking.parse_sheet import Header, is_sheet, read_header
from grader.translation import translator

_ = translator("course")

Typed = Mapping[str, Mapping[str, str]]
"""The text for each part of each item."""

FORM = "(form).json"
"""The file name under which the fields of a web form or a class table's row are stored."""

_OUR_PAGE = re.compile(r"(problems|feedback)[^/]*\.html?", re.IGNORECASE)
_DEFINITION = re.compile(r"^def \w+ *\(", re.MULTILINE)


@dataclass(frozen=True)
class Delivery:
    """Work as it arrives: files, fields of a form, or both. With no time it is on time."""

    student: EnrolledStudent
    source: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    typed: Typed = field(default_factory=dict)
    sent_at: datetime | None = None
    variant: str | None = None
    faults: tuple[Text, ...] = ()
    """Whatever of this student's could not even be opened."""
    timed: bool = False
    """Whether `sent_at` came with the work itself, from a worksheet or a table."""


@dataclass
class Contents:
    """A delivery's files by what they are."""

    files: dict[str, bytes]
    """All that is stored."""
    digests: dict[str, str]
    faults: list[Text]
    variant: str | None
    sheets: dict[str, str] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)
    """For each file of code, the name under which it runs."""
    empty: list[str] = field(default_factory=list)


def digest(data: bytes) -> str:
    """What tells one file or answer from another."""
    return hashlib.sha256(data).hexdigest()[:32]


def sort_files(problem_set: ProblemSet, delivery: Delivery) -> Contents:
    """Tell sheets from code by name or else by content, and check whose each sheet says it is."""
    files = {
        name: data
        for name, data in delivery.files.items()
        if not _OUR_PAGE.fullmatch(PurePosixPath(name).name)
    }
    contents = Contents(dict(files), {}, list(delivery.faults), delivery.variant)
    takes_code = any(item.is_code for item in problem_set.items)
    for name, data in files.items():
        if not data.strip():
            contents.empty.append(name)
        elif takes_code and is_code(name):
            contents.scripts[name] = name
        elif is_sheet(text := decode(data)) and "\0" not in text and not is_code(name):
            _add_sheet(contents, name, text, problem_set.id, delivery.student)
        elif takes_code and name.lower().endswith(".txt") and _DEFINITION.search(text):
            contents.scripts[name] = f"{name[:-4].removesuffix('.py')}.py"
        else:
            contents.faults.append(_not_work(name, takes_code))
    if delivery.typed:
        form = {"variant": delivery.variant, "answers": delivery.typed}
        contents.files[FORM] = json.dumps(form, sort_keys=True).encode()
    contents.digests = {name: digest(data) for name, data in contents.files.items()}
    return contents


def _not_work(name: str, takes_code: bool) -> Text:
    if takes_code:
        return _(
            "{file} is neither an answer sheet nor code. Send answers.txt as plain text, "
            "with headings such as [q1], and code as a .py file or a notebook.",
            file=name,
        )
    return _(
        "{file} is not an answer sheet. "
        "Send answers.txt as plain text, with headings such as [q1].",
        file=name,
    )


def _add_sheet(
    contents: Contents, name: str, text: str, set_id: str, student: EnrolledStudent
) -> None:
    header = read_header(text)
    if line := _contradiction(header, set_id, student, contents.variant):
        contents.faults.append(
            _(
                "{file} says “{line}”, but came as the work of {student} for {set}, so it was not "
                "marked. Correct that line, or send the right file.",
                file=name,
                line=line[:100],
                student=student.id,
                set=set_id,
            )
        )
    else:
        contents.sheets[name] = text
        contents.variant = contents.variant or header.variant


def _contradiction(
    header: Header, set_id: str, student: EnrolledStudent, variant: str | None
) -> str:
    if header.set and fold(header.set) != fold(set_id):
        return f"set = {header.set}"
    if header.variant and variant and fold(header.variant) != fold(variant):
        return f"variant = {header.variant}"
    if header.student and fold(header.student) != fold(student.name):
        own = (student.id, student.email, student.canvas_id)
        if id_key(header.student).lstrip("0") not in {id_key(x).lstrip("0") for x in own if x}:
            return f"student = {header.student}"
    return ""
