"""One student's problem set, as a page, a printed paper or a starter file needs it."""

from dataclasses import dataclass, replace
from datetime import datetime

from exercises.problem import Problem
from exercises.prose import Erratum
from exercises.text import Text


@dataclass(frozen=True)
class PaperItem:
    """An item of the set, with this student's variant."""

    id: str
    points: float
    problem: Problem


@dataclass(frozen=True)
class Paper:
    """A set as issued to one student, or to an anonymous variant code."""

    set: str
    title: str
    questions: tuple[PaperItem, ...]
    student: str | None = None
    name: str = ""
    variant: str = ""
    course: str = ""
    due: datetime | None = None
    """In the course's time zone, with any extension."""
    instructions: Text | None = None
    errata: tuple[Erratum, ...] = ()
    """Of the instructions. Each problem has its own."""
    team: str = ""
    members: tuple[tuple[str, str], ...] = ()
    """The id and name of each member of the team, if it is a team's paper."""

    @property
    def names(self) -> str:
        """Whose it is: "Student 01 (001), Student 02 (002)"."""
        people = self.members or [(self.student or "", self.name)]
        return ", ".join(f"{name} ({id})" for id, name in people)

    def without_errata(self) -> "Paper":
        questions = (replace(q, problem=replace(q.problem, errata=())) for q in self.questions)
        return replace(self, questions=tuple(questions), errata=())


@dataclass(frozen=True)
class Starter:
    """The instructor's own script or notebook, which students get in place of our stubs."""

    content: bytes
    is_notebook: bool
    code: str
    """The script's text, or the text of the notebook's code cells."""
