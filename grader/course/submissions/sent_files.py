"""Sorts a student's files into answer sheets, code, and files that are neither."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from exercises.text import Text, fold
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.submission import FORM, ParsedSubmission, Submission
from grader.decoding import decode
from grader.files import digest
from grader.lms.documents import read_document
from grader.lms.student_matching import id_key
from grader.marking.code.presence import is_code
from grader.marking.parse_sheet import Header, is_sheet, read_header
from grader.marking.sheet_headings import Headings
from grader.sandbox.file_formats import format_fault
from grader.sandbox.program import DEFINITION, NOTEBOOK_START
from grader.translation import translator

_ = translator("course")


_OUR_PAGE = re.compile(r"(problems|feedback)[^/]*\.html?", re.IGNORECASE)


def sort_files(problem_set: ProblemSet, submission: Submission) -> ParsedSubmission:
    """Tell sheets from code by what they hold, and check the student and set in each header."""
    files = {
        name: data
        for name, data in submission.files.items()
        if not _OUR_PAGE.fullmatch(PurePosixPath(name).name)
    }
    parsed = ParsedSubmission(
        submission, dict(files), list(submission.faults), submission.variant_code
    )
    takes_code = any(item.is_code for item in problem_set.items)
    for name, data in files.items():
        if not data.strip():
            continue
        document = read_document(data)
        plain = document.text.encode(errors="replace") if document else data
        if sheet := _as_sheet(name, plain, problem_set):
            if document and document.has_extras:
                parsed.faults.append(_more_than_text(name))
            else:
                _add_sheet(parsed, name, sheet, problem_set, submission.student)
        elif takes_code and _holds_code(name, data):
            parsed.scripts[name] = _script_name(name, [*files, *parsed.scripts.values()])
        elif name in submission.online_texts:
            parsed.prose[name] = " ".join(decode(data).split())
        else:
            fault = None if document and document.text.strip() else format_fault(name, data)
            parsed.faults.append(fault or not_work(name, takes_code))
    if submission.typed:
        form = {"variant": submission.variant_code, "answers": submission.typed}
        parsed.files[FORM] = json.dumps(form, sort_keys=True).encode()
    parsed.files |= submission.attachments
    parsed.digests = {name: digest(data) for name, data in parsed.files.items()}
    return parsed


def code_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that hold code, each by the name under which it runs."""
    found: dict[str, bytes] = {}
    for name, data in files.items():
        if _holds_code(name, data):
            found[_script_name(name, [*files, *found])] = data
    return found


def _as_sheet(name: str, data: bytes, problem_set: ProblemSet) -> str | None:
    """A file's text, if it is an answer sheet."""
    if format_fault(name, data) or "\0" in (text := decode(data)) or NOTEBOOK_START.match(text):
        return None
    if not (is_code(name) or DEFINITION.search(text)):
        return text if is_sheet(text, (item.id for item in problem_set.items)) else None
    # In Python `[1, 2]` may stand alone on a line, so here a heading must name a typed item.
    headings = Headings(item.id for item in problem_set.items if not item.is_code)
    found = map(headings.read, re.findall(r"(?m)^\[ *[^\W\d].*", text))
    if any(heading and heading.item for heading in found):
        return text
    if DEFINITION.search(text):
        return None
    names_the_set = problem_set.is_named(read_header(text).set or "")
    return text if names_the_set else None


def _holds_code(name: str, data: bytes) -> bool:
    """Whether a file is to be run.

    A file that is named as code always is: if it cannot be read then no code is marked, since
    the rest may need it.
    """
    if is_code(name):
        return True
    if format_fault(name, data) or "\0" in (text := decode(data)):
        return False
    return bool(NOTEBOOK_START.match(text) or DEFINITION.search(text))


def _script_name(name: str, taken: Collection[str]) -> str:
    """The name under which a file runs: `solution.py` for `solution.txt`, if that is free."""
    if is_code(name):
        return name
    script = re.sub(r"(?:\.py)?(?:\.\w+)?$", "", name, count=1) + ".py"
    while script in taken:
        name = script = f"{name}.py"
    return script


def _more_than_text(name: str) -> Text:
    return _(
        "{file} holds a picture, an equation, or raised or struck-out text, which we could "
        "misread, so it was not marked. Type everything as plain text, with ^ for a power.",
        file=name,
    )


def not_work(name: str, takes_code: bool) -> Text:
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
    parsed: ParsedSubmission,
    name: str,
    text: str,
    problem_set: ProblemSet,
    student: EnrolledStudent,
) -> None:
    header = read_header(text)
    if line := _contradiction(header, problem_set, student, parsed.variant_code):
        parsed.faults.append(
            _(
                "{file} says “{line}”, but came as the work of {student} for {set}, so it was not "
                "marked. Correct that line, or send the right file.",
                file=name,
                line=line[:100],
                student=student.id,
                set=problem_set.id,
            )
        )
    else:
        parsed.sheets[name] = text
        parsed.variant_code = parsed.variant_code or header.variant


def _contradiction(
    header: Header, problem_set: ProblemSet, student: EnrolledStudent, variant: str | None
) -> str:
    if header.set and not problem_set.is_named(header.set):
        return f"set = {header.set}"
    if header.variant and variant and fold(header.variant) != fold(variant):
        return f"variant = {header.variant}"
    if header.student and not named_member(header.student, problem_set, student):
        return f"student = {header.student}"
    return ""


def named_member(
    stated: str, problem_set: ProblemSet, sender: EnrolledStudent
) -> EnrolledStudent | None:
    """Whom a sheet's header names, if it is the sender or a team mate, or a list of them."""
    team = problem_set.teams.get(sender.pk)

    def find(text: str) -> EnrolledStudent | None:
        for each in team.members if team else (sender,):
            ids = {id_key(x).lstrip("0") for x in (each.id, each.email, each.canvas_id) if x}
            if fold(text) == fold(each.name) or id_key(text).lstrip("0") in ids:
                return each
        return None

    if (found := find(stated)) or not team:
        return found
    listed = [find(text) for text in re.split(r"[,;/&+]| (?:and|e) ", stated) if text.strip()]
    return listed[0] if listed and all(listed) else None
