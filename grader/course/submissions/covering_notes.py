"""Tells a covering note, typed into an LMS beside the files, from text that may hold answers."""

import re
from collections.abc import Mapping, Sequence

from exercises.parts import Part, Written
from grader.course.submissions.submission import ParsedSubmission

MAX_NOTE = 300
"""In characters."""
# An equation, a rule, a number that is not whole, or a link to work that is elsewhere.
_SIGN_OF_WORK = re.compile(r"=|->|→|\d[.,/]\d|\d ?%|://|www\.")


def is_covering_note(
    text: str, parsed: ParsedSubmission, parts: Mapping[str, Sequence[Part]]
) -> bool:
    """Whether a text is only a remark, such as "Here is my homework", on work that was read.

    Any prose may be the answer to a written question, so none is a note while one is unanswered.
    """
    if not parsed.answers or len(text) > MAX_NOTE or _SIGN_OF_WORK.search(text):
        return False
    if any(re.search(rf"(?i)(?<!\w){re.escape(item)}(?!\w)", text) for item in parts):
        return False
    return not any(isinstance(part, Written) for part in unanswered(parsed, parts))


def unanswered(parsed: ParsedSubmission, parts: Mapping[str, Sequence[Part]]) -> list[Part]:
    """The parts, of these items, to which the submission gives no answer."""
    return [
        part
        for item, own in parts.items()
        for part in own
        if item not in parsed.answers or not parsed.answers[item].answers_part(part.id)
    ]
