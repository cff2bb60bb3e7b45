"""Groups the files of an LMS download by who sent them, going by their paths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from grader.lms.archives import Member, common_folder
from grader.lms.columns import word_spans
from grader.lms.layouts import Label, canvas_label, moodle_label
from grader.lms.mapping import Assignments, path_key
from grader.lms.models import Student
from grader.lms.student_matching import Directory, Match

_ID_TOKENS = 8


@dataclass(frozen=True, slots=True)
class SentFile:
    """A file, under the name that the student gave it."""

    name: str
    member: Member
    label: Label | None = None
    labelled: str = ""
    """The path of the folder or file that carries the label."""

    @property
    def is_online_text(self) -> bool:
        return self.label is not None and self.label.form == "text"

    @property
    def is_page(self) -> bool:
        """Whether it is an online text itself, and not a picture in one."""
        return self.is_online_text and self.name.endswith(".html")


@dataclass(frozen=True, slots=True)
class FileGroup:
    """A folder, a lone file, or one LMS user's files. `match` is the student named by the path."""

    path: str
    label: Label | None
    match: Match
    files: list[SentFile] = field(default_factory=list)


def bundle(members: Sequence[Member], directory: Directory, mapped: Assignments) -> list[FileGroup]:
    """Group files under the outermost part of their path that names a student.

    The folders above that part are wrappers. Any other file or folder directly inside a wrapper
    becomes a group with no student.
    """
    top = common_folder(member.path for member in members).split("/")[:-1]
    readings = [_match_name(part, False, directory) for part in top]
    if any(match.candidates and not (label or match.certain) for label, match in readings):
        # The folder around a whole class may hold a number that happens to be a student's.
        inner = _group(members, directory, mapped, top, skip=len(top))
        if len({each.match.student for each in inner} - {None}) > 1:
            return inner
    return _group(members, directory, mapped, top, skip=0)


def _group(
    members: Sequence[Member], directory: Directory, mapped: Assignments, top: list[str], skip: int
) -> list[FileGroup]:
    groups: dict[object, FileGroup] = {}
    wrappers = {"", "/".join(top)}
    strays = []
    for member in members:
        parts = member.path.split("/")
        for depth, part in enumerate(parts[skip:], start=skip):
            folder, path = "/".join(parts[:depth]), "/".join(parts[: depth + 1])
            is_file = depth == len(parts) - 1
            known = groups.get(path)
            label, match = (
                (known.label, known.match) if known else _match_name(part, is_file, directory)
            )
            if label or match.candidates or path_key(path) in mapped:
                wrappers.update("/".join(parts[:at]) for at in range(1, depth + 1))
                key = (folder, label.lms, label.number or label.name) if label else path
                name = "/".join(parts[depth + 1 :]) or (label and label.file) or part
                owner = groups.setdefault(key, FileGroup(path, label, match))
                owner.files.append(SentFile(name, member, label, path))
                break
        else:
            strays.append(member)
    for member in strays:
        path, name = _below_wrappers(member.path, wrappers)
        groups.setdefault(path, FileGroup(path, None, Match())).files.append(SentFile(name, member))
    return [_named_for_its_files(group) for group in groups.values()]


def _named_for_its_files(group: FileGroup) -> FileGroup:
    """Online text has a path of its own, which must not stand for the files sent beside it."""
    uploaded = (file.labelled for file in group.files if not file.is_online_text)
    return replace(group, path=next(uploaded, group.path)) if group.label else group


def _below_wrappers(path: str, wrappers: set[str]) -> tuple[str, str]:
    """For a file whose path names no student: its group's path, and its name within the group."""
    parts = path.split("/")
    depth = max(at for at in range(len(parts)) if "/".join(parts[:at]) in wrappers)
    return "/".join(parts[: depth + 1]), "/".join(parts[depth + 1 :]) or parts[-1]


def _match_name(part: str, is_file: bool, directory: Directory) -> tuple[Label | None, Match]:
    """The LMS label in one folder or file name, if any, and the students that the name matches."""
    stem = PurePosixPath(part).stem if is_file else part
    if students := directory.by_id(part) or directory.by_id(stem):
        return None, Match(students, certain=True)
    if label := moodle_label(part):
        return label, Match(directory.by_name(label.name))
    label = canvas_label(part) if is_file else None
    if label and not directory.by_id(label.name):
        return label, _canvas_user(label, directory)
    return None, _match_within(stem, directory)


def _canvas_user(label: Label, directory: Directory) -> Match:
    if students := directory.by_canvas_id(label.number):
        return Match(students, certain=True)
    named = directory.by_canvas_name(label.name)
    numbered = tuple(student for student in named if student.id == label.number)
    return Match(numbered or tuple(student for student in named if not student.canvas_id))


def _match_within(stem: str, directory: Directory) -> Match:
    """Match a name that holds an id (`hw1_00123`) or a student's full name (`hw1 - Student 01`)."""
    tokens = word_spans(stem)
    students: list[Student] = []
    reached = 0
    for at, (start, _) in enumerate(tokens):
        # The longest run wins, so that the id "a.b" is not also read as the id "b".
        for _, end in reversed(tokens[at : at + _ID_TOKENS]):
            text = stem[start:end]
            # A short number in a name is more often an exercise or a copy than a student.
            long_enough = len(text) >= (5 if text.isdecimal() else 3)
            if long_enough and end > reached and (found := directory.by_id(text)):
                students += found
                reached = end
    for piece in re.sub(r"\s*\(\d+\)$", "", stem).split(" - "):
        named = directory.by_name(piece)
        if not set(students) & set(named):
            students += named
    return Match(tuple(dict.fromkeys(students)))
