"""Reading a folder or a zip of a class's work, one student at a time."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum
from pathlib import Path, PurePosixPath

from grader.lms.archives import is_junk, open_members, path_fault, read_members
from grader.lms.columns import fold
from grader.lms.file_groups import FileGroup, SentFile, bundle
from grader.lms.group_work import TeamFinder
from grader.lms.layouts import plain_text
from grader.lms.mapping import SETTLE, Assignments, leaves_out, path_key, read_mapping
from grader.lms.models import Download, ImportIssue, Student, StudentFiles
from grader.lms.nested_zips import with_class_zips_opened
from grader.lms.student_matching import Directory, Match
from grader.lms.worksheet import Participant, read_worksheet
from grader.translation import join, staff_translator

_ = staff_translator("staff")

Identify = Callable[[str, bytes], str | None]
"""Given a file's name and contents, the id that the file itself states, if any."""

AS_TEAMS = _(
    "To grade all its members, give the set `teams = true` and run `treegrade teams import`."
)


class _Evidence(IntEnum):
    """How a group of files was matched to a student, weakest evidence first."""

    CONTENTS = 1
    NAME = 2
    ID = 3
    MAPPING = 4


@dataclass(frozen=True, slots=True)
class _Claim:
    group: FileGroup
    evidence: _Evidence
    time: datetime | None


@contextmanager
def open_download(
    path: Path,
    students: Sequence[Student],
    *,
    worksheet: Path | None = None,
    mapping: Path | None = None,
    identify: Identify | None = None,
    teams: Mapping[str, Sequence[Student]] | None = None,
) -> Iterator[Download]:
    """Match every file to a student, then read the submissions one at a time, on demand.

    For work done in teams, `teams` has the members of each, by its name.
    """
    directory = Directory(students)
    mapped = read_mapping(mapping, directory)
    owners = _Owners(directory, mapped, worksheet, identify, teams)
    with open_members(path) as found, ExitStack() as stack:
        members = with_class_zips_opened(found, directory, mapped, stack)
        attention = [ImportIssue(m.path, m.fault) for m in members if path_fault(m.path)]
        file_groups = bundle([m for m in members if not path_fault(m.path)], directory, mapped)
        attention += owners.settle(file_groups)
        kept = {}
        for student, claims in owners.claims.items():
            kept[student] = _compatible(claims)
            attention += _conflicts(student, claims, kept[student])
            attention += owners.drafts(kept[student])
        entries = _entries(attention, kept, owners.unwanted)
        yield Download(sum(map(bool, kept.values())), entries, owners.extensions(kept))


class _Owners:
    """Matches groups of files to students, by mapping file, worksheet, path or contents."""

    def __init__(
        self,
        directory: Directory,
        mapped: Assignments,
        worksheet: Path | None,
        identify: Identify | None,
        teams: Mapping[str, Sequence[Student]] | None,
    ) -> None:
        self._for_teams, self._teams = teams is not None, TeamFinder(teams or {})
        self.claims: dict[str, list[_Claim]] = defaultdict(list)
        self.unwanted = [listed for listed, student in mapped.items() if student is None]
        self._directory, self._mapped, self._identify = directory, mapped, identify
        self._worksheet = read_worksheet(worksheet, directory, mapped) if worksheet else None
        self._times = self._worksheet.times() if self._worksheet else {}
        participants = self._worksheet.participants.values() if self._worksheet else ()
        self._participants = {each.match.student for each in participants}
        self._groups = self._worksheet.groups() if self._worksheet else {}

    def settle(self, file_groups: Sequence[FileGroup]) -> Iterator[ImportIssue]:
        """Add each group to its student's `claims`, and report the groups that match nobody."""
        uses = Counter(key for each in file_groups for key in self._mapping_keys(each))
        for each in file_groups:
            keys = [k for k in self._mapping_keys(each) if uses[k] == 1 or k == path_key(each.path)]
            if keys and (student := self._mapped[keys[0]]):
                self._claim(student, each, _Evidence.MAPPING)
            elif all(_is_left_out(file, self.unwanted) for file in each.files):
                continue
            elif not keys:
                yield from self._recognise(each)
            elif each.label and any(path_key(f.member.path) == keys[0] for f in each.files):
                # The row names the file by which the group is listed. If the others are a known
                # student's, it leaves out only that file; if they are nobody's, all of them.
                deque(self._recognise(each), maxlen=0)
        if not self._worksheet:  # with one, a row may name a participant who sent nothing
            for key in sorted(self._mapped.keys() - uses.keys() - set(self.unwanted)):
                yield ImportIssue(key, _("is in the mapping file, but not among these submissions"))

    def _mapping_keys(self, each: FileGroup) -> list[str]:
        """The keys of the mapping file that refer to this group, most exact first."""
        if not self._mapped:
            return []
        names = [each.path, each.path.rpartition("/")[2], each.label.name if each.label else ""]
        keys = [key for key in map(path_key, names) if key and key in self._mapped]
        # The path of an online text says whose the whole group is, but leaves out only that text.
        texts = (key for file in each.files for key in _text_keys(file))
        return list(dict.fromkeys([*keys, *filter(self._mapped.get, texts)]))

    def drafts(self, claims: Sequence[_Claim]) -> Iterator[ImportIssue]:
        for each in (claim.group for claim in claims):
            if self._worksheet and any(map(self._worksheet.is_draft, self._numbers(each))):
                yield ImportIssue(
                    each.path,
                    _(
                        "is a draft in Moodle, never submitted for grading; it was marked. If it "
                        "should not count, `void` it"
                    ),
                )

    def extensions(self, claims: Mapping[str, Sequence[_Claim]]) -> dict[str, datetime]:
        """By student, the extension in the worksheet. An anonymous one is known by their files."""
        if not self._worksheet:
            return {}
        participants = self._worksheet.participants.items()
        students = {n: s for s, own in claims.items() for c in own for n in self._numbers(c.group)}
        students |= {n: each.match.student.id for n, each in participants if each.match.student}
        granted = sorted(self._worksheet.extensions().items(), key=lambda pair: str(pair[1]))
        return {students[number]: until for number, until in granted if number in students}

    def _claim(self, student: Student, each: FileGroup, evidence: _Evidence) -> None:
        time = max((self._times[n] for n in self._numbers(each) if n in self._times), default=None)
        self.claims[student.id].append(_Claim(each, evidence, time))

    def _numbers(self, each: FileGroup) -> list[str]:
        """The numbers of the participants who sent these files."""
        # Moodle numbers groups and participants separately, so equal numbers mean nothing.
        numbers = [member.number for member in self._group(each)]
        return numbers or ([each.label.number] if each.label else [])

    def _group(self, each: FileGroup) -> Sequence[Participant]:
        """The members of the worksheet's group that sent these files, if one did."""
        from_moodle = each.label and each.label.lms == "moodle"
        return self._groups.get(fold(each.label.name), ()) if each.label and from_moodle else ()

    def _recognise_group(self, each: FileGroup) -> Iterator[ImportIssue]:
        members = tuple(filter(None, (member.match.student for member in self._group(each))))
        match = self._teams.as_one(Match(members)) if members else self._teams.by_name(each)
        if not self._for_teams:
            yield ImportIssue(
                each.path,
                _("was sent by a group. {settle} {as_teams}", settle=SETTLE, as_teams=AS_TEAMS),
            )
        elif match.student:
            self._claim(match.student, each, _Evidence.ID)
        else:
            ids = ", ".join(student.id for student in members)
            yield ImportIssue(
                each.path,
                _(
                    "was sent by a group whose members ({ids}) are not one team here. Give the "
                    "worksheet to `treegrade teams import`, and grade again.",
                    ids=ids,
                ),
            )

    def _recognise(self, each: FileGroup) -> Iterator[ImportIssue]:
        if self._group(each):
            yield from self._recognise_group(each)
            return
        match = (
            self._teams.as_one(each.match) if each.match.candidates else self._teams.by_name(each)
        )
        from_moodle = each.label is not None and each.label.lms == "moodle"
        if each.label and from_moodle and self._worksheet:
            if participant := self._worksheet.participants.get(each.label.number):
                match = participant.match
            elif match.student:
                yield ImportIssue(each.path, _("is not in the worksheet, so its time is unknown"))
        if match.warning:
            yield ImportIssue(each.path, match.warning)
        if match.student:
            self._claim(match.student, each, _Evidence.ID if match.certain else _Evidence.NAME)
            return
        stated = self._teams.as_one(self._stated(each))
        if stated.student and self._may_be(stated.student, each, match):
            self._claim(stated.student, each, _Evidence.CONTENTS)
            return
        doubt = (match if match.candidates or stated.student else stated).doubt
        reason = join(". ", [doubt, SETTLE])
        if from_moodle and not self._worksheet:
            reason = join(" ", [reason, _("Moodle's worksheet (--worksheet) may also settle it.")])
        yield ImportIssue(each.path, reason)

    def _may_be(self, student: Student, each: FileGroup, match: Match) -> bool:
        """Whether to trust the id in a file. A copy has its author's id, so the LMS's data wins."""
        if match.candidates:
            return student in match.candidates
        if each.label is None:
            return True
        if each.label.lms == "canvas":
            return not (student.canvas_id and each.label.number.isdecimal())
        return student not in self._participants

    def _stated(self, each: FileGroup) -> Match:
        """The students named in the files' headers, or no match if any of them is not enrolled."""
        if self._identify is None:
            return Match()
        files, _ = _read(each.files, each.path)
        ids = {stated for name, data in files.items() if (stated := self._identify(name, data))}
        found = [self._directory.by_id(stated) for stated in sorted(ids)]
        return Match(tuple(dict.fromkeys(sum(found, ()))) if all(found) else ())


def _clash(claims: Sequence[_Claim]) -> bool:
    """Whether these groups look like two people's work, or two versions of the same work."""
    if sum(claim.group.label is not None for claim in claims) > 1:
        return True
    by_type = any(claim.evidence == _Evidence.CONTENTS for claim in claims)

    def kind(name: str) -> str:
        return PurePosixPath(name).suffix if by_type else re.sub(r" ?\(\d+\)", "", name)

    kinds = [each for c in claims for each in {kind(sent.name.lower()) for sent in c.group.files}]
    return len(kinds) > len(set(kinds))


def _compatible(claims: list[_Claim]) -> list[_Claim]:
    """A student's groups that do not clash, after dropping those with the weakest evidence."""
    for least in _Evidence:
        claims = [claim for claim in claims if claim.evidence >= least]
        if len(claims) < 2 or not _clash(claims):
            break
    return claims


def _conflicts(
    student: str, claims: Sequence[_Claim], kept: Sequence[_Claim]
) -> Iterator[ImportIssue]:
    paths = {claim.group.path for claim in kept}
    for claim in claims:
        if (path := claim.group.path) not in paths:
            other = next(c.group.path for c in (*kept, *claims[:2]) if c is not claim)
            reason = _(
                "seems to be from {student}, but so does {other}. {settle}",
                student=student,
                other=other,
                settle=SETTLE,
            )
            yield ImportIssue(path, reason, student)


def _entries(
    attention: Sequence[ImportIssue], claims: dict[str, list[_Claim]], unwanted: Sequence[str]
) -> Iterator[StudentFiles | ImportIssue]:
    yield from attention
    for student, own in claims.items():
        if not own:
            continue
        path = own[0].group.path
        sent = [file for claim in own for file in claim.group.files]
        if any(file.label and file.label.late for file in sent):
            yield ImportIssue(
                path, _("is LATE according to Canvas, which gives no time; it was marked")
            )
        wanted = [file for file in sent if not _is_left_out(file, unwanted)]
        files, unread = _read(wanted, path)
        # Filter again, now that zips are open and the LMS's prefixes are off the names.
        files = {n: d for n, d in files.items() if not _is_unwanted(f"{path}/{n}", unwanted)}
        unread = [entry for entry in unread if not _is_unwanted(entry.path, unwanted)]
        yield from (replace(entry, student=student) for entry in unread)
        if files:
            time = next((claim.time for claim in own if claim.time), None)
            texts = {f.name: f.member.path for f in wanted if f.is_page and f.name in files}
            yield StudentFiles(student, path, files, time, texts)
        elif not unread:
            yield ImportIssue(path, _("holds no files to mark"), student)


def _text_keys(file: SentFile) -> list[str]:
    """The names that a mapping file may have for an online text's folder."""
    names = (file.labelled, file.labelled.rpartition("/")[2])
    return list(map(path_key, names)) if file.is_online_text else []


def _is_left_out(file: SentFile, unwanted: Sequence[str]) -> bool:
    paths = [file.member.path, *_text_keys(file)]
    if file.is_page:  # version 0.1.0 listed it as a .txt file, and mapping files may too
        paths.append(f"{file.member.path.removesuffix('.html')}.txt")
    return any(_is_unwanted(path, unwanted) for path in paths)


def _is_unwanted(path: str, unwanted: Sequence[str]) -> bool:
    return any(leaves_out(listed, path) for listed in unwanted)


def _read(sent: Sequence[SentFile], path: str) -> tuple[dict[str, bytes], list[ImportIssue]]:
    """The contents of some files, with the page of an online text turned into plain text."""
    members, pages = [], set()
    for file in sent:
        form, member = file.label.form if file.label else "file", file.member
        if form == "link":
            member = replace(member, fault=_("is a link to a site. Ask for the file itself"))
        if file.is_page:
            pages.add(file.name)
        if not is_junk(file.name):  # not recognisable earlier, behind the LMS's prefix
            members.append((file.name, member))
    files, unread = read_members(members, path)
    for page in pages & files.keys():
        if (text := plain_text(files.pop(page))).strip():
            files[page] = text
    return files, unread
