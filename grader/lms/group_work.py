"""Finds the team that sent a folder of an LMS's download. Its first member stands for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.lms.columns import fold
from grader.lms.file_groups import FileGroup
from grader.lms.models import Student
from grader.lms.student_matching import Match, name_key


class TeamFinder:
    def __init__(self, teams: Mapping[str, Sequence[Student]]) -> None:
        """`teams` has each team's members, by its name."""
        self._first = {member.id: members[0] for members in teams.values() for member in members}
        self._named = defaultdict(list)
        for name, members in teams.items():
            self._named[fold(name)].append(members)  # an LMS drops punctuation from names

    def as_one(self, match: Match) -> Match:
        """A match of several students, if they are all one team, as a match of that team."""
        firsts = {self._first.get(student.id, student) for student in match.candidates}
        return Match(tuple(firsts)) if len(firsts) == 1 < len(match.candidates) else match

    def by_name(self, files: FileGroup) -> Match:
        """The team that Moodle's label names, or else the file, the folder or the one around it."""
        if files.label:
            return self._by_label(files.label.name)
        path = PurePosixPath(files.path)
        for name in filter(None, map(fold, (path.name, path.stem, path.parent.name))):
            if name in self._named:
                return Match(tuple(members[0] for members in self._named[name]))
        return Match()

    def _by_label(self, label: str) -> Match:
        if teams := self._named.get(fold(label)):
            return Match(tuple(members[0] for members in teams))
        # Before 4.1, Moodle gives each member a copy, under "Team-Full name".
        cuts = (at for at, sign in enumerate(label) if sign == "-")
        return Match(
            tuple(
                member
                for at in cuts
                for members in self._named.get(fold(label[:at]), ())
                for member in members
                if name_key(member.name) == name_key(label[at + 1 :])
            )
        )
