"""Detects work that was sent before, so that sending it again spends no attempt."""

import json
from collections.abc import Mapping, Sequence

from exercises.parts import Number, Part, Tree
from exercises.rules import write_rules
from grader.course.grades.grade import last_sent
from grader.course.grades.records import Answer, Attempt, Record
from grader.course.submissions.submission import ParsedAnswer, StoredSubmission, Submission
from grader.files import digest
from grader.marking.choices import Picks
from grader.marking.code.fingerprint import same_function
from grader.marking.marks import Unreadable
from grader.marking.numbers import is_rounded_too_far
from grader.marking.numerals import TypedNumber
from grader.marking.parse_answer import ParsedPart, parse_typed


def typed_fingerprint(
    parts: Sequence[Part], typed: Mapping[str, str], parsed: Mapping[str, ParsedPart]
) -> str:
    """A hash of the values that were typed, so that `0,5` and `1/2` are the same answer."""

    def plain(part: Part) -> object:
        match value := parsed.get(part.id):
            case TypedNumber():
                coarse = isinstance(part, Number) and is_rounded_too_far(part, value)
                return round(value.value, 12) + 0.0, coarse  # adding 0 turns -0.0 into 0.0
            case Picks():
                return value.places
            case Unreadable():
                return [typed[part.id]]
            case str() | None:
                return value
        assert isinstance(part, Tree)
        return write_rules(value, part.names).en

    return digest(json.dumps(list(map(plain, parts))).encode())


def files_fingerprint(files: Mapping[str, bytes]) -> str:
    """A hash of all the code but its line ends. Names count only if there are several files."""
    hashes = [
        (name if len(files) > 1 else "", digest(data.replace(b"\r\n", b"\n").strip()))
        for name, data in sorted(files.items())
    ]
    return digest(json.dumps(hashes).encode())


def find_duplicate(
    answer: ParsedAnswer, parts: Sequence[Part], earlier: Sequence[Answer], imported: frozenset[str]
) -> Answer | None:
    """The earlier answer that this one repeats, if any.

    A student repeats only their latest answer, since going back to an older one is a new attempt.
    A batch repeats any answer from a file that was `imported` before, even if that file now parses
    differently, so that importing it again after an upgrade costs no attempt.
    """
    if answer.origin <= imported:
        same = [old for old in earlier if _says_the_same(answer, old, parts)]
        same_files = [old for old in earlier if answer.origin <= old.attempt.digests]
        # With one of its files taken away, such as a rival, the rest may say something else.
        all_files = [old for old in same_files if old.attempt.digests <= answer.sent_with]
        if found := [old for old in same_files if old in same] or same or all_files:
            return found[-1]
    return earlier[-1] if earlier and _says_the_same(answer, earlier[-1], parts) else None


def replaces_the_last(
    submission: Submission, answer: ParsedAnswer, parts: Sequence[Part], earlier: Sequence[Answer]
) -> bool:
    """Whether a duplicate is known to come after the last answer, and differs from it.

    Where the last answer counts, going back to an older one is then a new attempt.
    """
    last, sent_at = last_sent(earlier), submission.sent_at
    if _says_the_same(answer, last, parts) or answer.origin <= last.attempt.digests:
        return False
    if submission.is_last_row and sent_at == last.attempt.sent_at:
        return True  # a class table's cell was corrected back
    times = (old.attempt.sent_at for old in earlier)
    return sent_at is not None and all(time < sent_at for time in times if time)


def with_the_same_files(stored: StoredSubmission, record: Record) -> list[Attempt]:
    digests = frozenset(stored.parsed.digests.values())
    return [attempt for attempt in record.attempts if digests and attempt.digests == digests]


def _says_the_same(answer: ParsedAnswer, old: Answer, parts: Sequence[Part]) -> bool:
    if old.fingerprint in (answer.fingerprint, answer.whole_files):
        return True
    if old.typed is None:
        return same_function(
            answer.fingerprint, old.fingerprint, old.mark.parts if old.mark else ()
        )
    if old.state == "unreadable" and answer.readable:
        return False
    typed = json.loads(old.typed)  # an earlier version may have hashed it in another way
    return answer.fingerprint == typed_fingerprint(parts, typed, parse_typed(parts, typed))


def adds_to_the_record(stored: StoredSubmission, record: Record) -> bool:
    """Whether a batch's submission with no new answer should still be stored as an attempt."""
    parsed, submission = stored.parsed, stored.parsed.submission
    digests, has_faults = frozenset(parsed.digests.values()), bool(parsed.faults)
    if not (stored.numbers or has_faults):
        return False  # an untouched starter
    if all((old.digests, bool(old.faults)) != (digests, has_faults) for old in record.attempts):
        return True
    if submission.timed and record.attempts[-1].is_dated_by(digests, submission.sent_at):
        return True
    # The same work again, now without the stray file that made its grade provisional.
    return record.unread and not has_faults and digests <= record.attempts[-1].digests
