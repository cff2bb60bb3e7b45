"""Sorts a student's files into answer sheets, code, and files that are neither."""

import json
import re
from pathlib import PurePosixPath

from exercises.text import Text, fold
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.submission import FORM, ParsedSubmission, Submission
from grader.decoding import decode
from grader.files import digest
from grader.lms.student_matching import id_key
from grader.marking.code.presence import is_code
from grader.marking.parse_sheet import Header, is_sheet, read_header
from grader.translation import translator

_ = translator("course")


_OUR_PAGE = re.compile(r"(problems|feedback)[^/]*\.html?", re.IGNORECASE)
_DEFINITION = re.compile(r"^def \w+ *\(", re.MULTILINE)


def sort_files(problem_set: ProblemSet, submission: Submission) -> ParsedSubmission:
    """Tell sheets from code by name or content, and check the student and set in each header."""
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
        if takes_code and is_code(name):
            parsed.scripts[name] = name
        elif is_sheet(text := decode(data)) and "\0" not in text and not is_code(name):
            _add_sheet(parsed, name, text, problem_set.id, submission.student)
        elif takes_code and name.lower().endswith(".txt") and _DEFINITION.search(text):
            parsed.scripts[name] = f"{name[:-4].removesuffix('.py')}.py"
        else:
            parsed.faults.append(_not_work(name, takes_code))
    if submission.typed:
        form = {"variant": submission.variant_code, "answers": submission.typed}
        parsed.files[FORM] = json.dumps(form, sort_keys=True).encode()
    parsed.digests = {name: digest(data) for name, data in parsed.files.items()}
    return parsed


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
    parsed: ParsedSubmission, name: str, text: str, set_id: str, student: EnrolledStudent
) -> None:
    header = read_header(text)
    if line := _contradiction(header, set_id, student, parsed.variant_code):
        parsed.faults.append(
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
        parsed.sheets[name] = text
        parsed.variant_code = parsed.variant_code or header.variant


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
