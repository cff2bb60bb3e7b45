"""Reading a table that says which team each student is in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.columns import IDENTITY, Columns, Identity, fold, words
from grader.lms.models import Student
from grader.lms.student_matching import Directory, Match
from grader.lms.tables import OVERFLOW, Row, read_table
from grader.translation import join, staff_translator

_ = staff_translator("staff")

MAX_NAME = 100
MOST_FAULTS = 20
# Where a table has several, the earlier wins: "Grupos" may be the sections.
_HEADERS = [
    fold(name)
    for name in (
        *("team", "team name", "equipe", "nome da equipe", "dupla", "trio", "pair"),
        *("group", "group name", "grupo", "nome do grupo", "teams", "equipes", "groups", "grupos"),
        "time",  # Portuguese for team
    )
]
_NO_TEAM = {"default group", "grupo padrao", "no group", "sem grupo", "n a", "nan"}


@dataclass(frozen=True)
class TeamTable:
    teams: Mapping[str, str]
    """The name of each student's team, by the student's id."""
    notices: tuple[str, ...]


def team_key(name: str) -> str:
    """A team's name without case, accents or punctuation, for comparing."""
    return " ".join(words(name)) or name


def read_teams(path: Path, students: Sequence[Student]) -> TeamTable:
    """A student a row. An empty team cell means no team; a row that fits nobody is refused."""
    table = read_table(
        path,
        lambda cells: _team_column(cells) is not None and Columns(cells).has(*IDENTITY),
        _("a student's id (or email, or name) and their team, such as id,team"),
    )
    columns, directory, at = Columns(table.header), Directory(students), _team_column(table.header)
    assert at is not None
    names: dict[str, str] = {}
    found: dict[str, tuple[str, Row]] = {}
    faults, notices = [], []
    for row in table.rows:
        who, name, place = columns.identity(row), _name(row.cells[at]), table.place(row)
        label = who.id or who.email or who.name or who.login
        if row.cells == table.header or not name:
            continue
        match = _find(directory, who)
        if table.overflows(row):
            faults.append(join("", [place, " ", OVERFLOW, "."]))
        elif len(name) > MAX_NAME or not name.isprintable():
            faults.append(
                _(
                    "{place}: name the team with up to {max_name} visible characters.",
                    place=place,
                    max_name=MAX_NAME,
                )
            )
        elif not match.student:
            faults.append(
                _(
                    "{place}: {label} {doubt}. Correct or delete the row.",
                    place=place,
                    label=repr(label[:60]),
                    doubt=match.doubt,
                )
            )
        else:
            name = names.setdefault(team_key(name), name)
            first, first_row = found.setdefault(match.student.id, (name, row))
            if first != name:
                faults.append(
                    _(
                        "{place}: {id} is in team {name}, and in team {first} on row "
                        "{number}. Keep one.",
                        place=place,
                        id=match.student.id,
                        name=name,
                        first=first,
                        number=first_row.number,
                    )
                )
            if match.warning:
                notices.append(join("", [place, ": ", match.warning, "."]))
    if not table.rows:
        faults.append(_("{file} has a header but no students.", file=table.name))
    if faults:
        raise Refusal(join("\n", [*faults[:MOST_FAULTS], _("No team was changed.")]))
    return TeamTable({id: name for id, (name, _row) in found.items()}, tuple(notices))


def _find(directory: Directory, who: Identity) -> Match:
    """A column headed `id` may hold names, and one headed `student` may hold ids."""
    if (match := directory.find(who)).candidates:
        return match
    return Match(directory.by_name(who.id) if who.id else directory.by_id(who.name))


def _team_column(header: Sequence[str]) -> int | None:
    folded = [fold(cell) for cell in header]
    return next((folded.index(name) for name in _HEADERS if name in folded), None)


def _name(cell: str) -> str:
    """The team that a cell names, or "". A table that went through pandas has numbers like 1.0."""
    name = re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(cell.split()))
    return "" if name in ("-", "–", "—") or team_key(name) in _NO_TEAM else name
