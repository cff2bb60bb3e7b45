"""What a column holds, going by its header in English or Portuguese."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from grader.lms.tables import Row

# Where a table has several headers for one meaning, the earlier spelling here wins.
_SPELLINGS = {
    "id": "SIS User ID, ID number, número de identificação, matrícula, número de matrícula, "
    "número da matrícula, nº de matrícula, nº matrícula, nº USP, número USP, NUSP, RA, "
    "registro acadêmico, DRE, student id, student number, student no, registration number, "
    "enrollment number, enrolment number, prontuário, código do aluno, id do aluno, id",
    "code": "código, code, registration, registro",  # an id, in a roster that has no other
    "email": "email, email address, endereço de email, email institucional, student email, "
    "email do aluno",
    "login": "SIS Login ID, username, nome de usuário, identificação de usuário, login",
    "name": "full name, nome completo, student name, nome do aluno, nome do estudante, "
    "nome do discente, name, nome, student, aluno, aluno(a), estudante, discente",
    "first": "first name, given name, primeiro nome",
    "last": "last name, surname, family name, sobrenome, último nome",
    "participant": "identifier, identificador",
    "section": "section, turma, seção, sections, turmas, class, groups, grupos",
    "group": "group, grupo",
    "grade": "grade, nota",
    "maximum": "maximum grade, nota máxima",
    "changeable": "grade can be changed, nota pode ser alterada",
    "submitted": "last modified (submission), última modificação (envio)",
    "graded": "last modified (grade), última modificação (nota)",
    "status": "status",
    "comment": "feedback comments, comentários de feedback",
    "variant": "variant, variante, version, versão, paper, prova, código da prova",
    "time": "timestamp, time, submitted at, completion time, date",
    "time_pt": "carimbo de data/hora, data/hora, data e hora, hora de conclusão, horário, data",
}
IDENTITY = ("id", "email", "login", "name", "first", "last")
# These sets of headers mark a Canvas export, where "ID" is Canvas's user id, not the student's.
_CANVAS_SIGNS = ({"id", "sisloginid"}, {"id", "sisuserid"}, {"id", "student", "section"})


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends. A combining mark, such as a Hindi vowel, is part of one."""

    def stand_in(sign: re.Match[str]) -> str:  # `re` has no class for marks
        return "\u0300" if unicodedata.category(sign[0]).startswith("M") else " "

    masked = re.sub(r"[^\w\0-\x7f]", stand_in, text)
    return [word.span() for word in re.finditer(r"[^\W_]+(?:\u0300+[^\W_]*)*", masked)]


def words(text: str) -> list[str]:
    """The words of a text, without letter case, accents or punctuation."""
    letters = re.sub(r"[\u0300-\u036f'’`]", "", unicodedata.normalize("NFKD", text).casefold())
    return [letters[start:end] for start, end in word_spans(letters)]


def fold(text: str) -> str:
    """A header or a title without case, accents, spaces or punctuation, for comparing."""
    return "".join(words(text))


@dataclass(frozen=True, slots=True)
class Identity:
    """The cells of a row that identify a student. Any of them may be empty."""

    id: str = ""
    email: str = ""
    name: str = ""
    login: str = ""
    canvas_id: str = ""


_MEANINGS = {
    fold(spelling): (rank, meaning)
    for meaning, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split(", "))
}


class Columns:
    """Finds the known columns of a header. `at` maps each meaning to its column's position."""

    def __init__(self, header: Sequence[str]) -> None:
        folded = [fold(cell) for cell in header]
        self.at: dict[str, int] = {}
        if any(set(folded) >= signs for signs in _CANVAS_SIGNS):
            self.at["canvas_id"] = folded.index("id")
            folded[self.at["canvas_id"]] = ""
        known = sorted((_MEANINGS[cell], at) for at, cell in enumerate(folded) if cell in _MEANINGS)
        for (_, meaning), at in known:
            self.at.setdefault(meaning, at)
        if self.has("last") and self.has("name") and folded[self.at["name"]] in ("nome", "name"):
            self.at.setdefault("first", self.at.pop("name"))  # beside a surname, it is a first name

    def has(self, *meanings: str) -> bool:
        return any(meaning in self.at for meaning in meanings)

    def get(self, row: Row, meaning: str) -> str:
        """A row's cell with its whitespace collapsed, or "" if there is no such column."""
        return " ".join(row.cells[self.at[meaning]].split()) if meaning in self.at else ""

    def identity(self, row: Row) -> Identity:
        login, canvas_id = self.get(row, "login"), self.get(row, "canvas_id")
        name = self.get(row, "name") or f"{self.get(row, 'first')} {self.get(row, 'last')}"
        if canvas_id:
            surname, _, given = name.partition(", ")
            name = f"{given} {surname}"
        email = next((cell for cell in (self.get(row, "email"), login) if "@" in cell), "")
        # A table that went through pandas has whole numbers such as 123.0.
        typed = row.cells[self.at["id"]].strip() if self.has("id") else ""
        number = re.sub(r"^(\d+)[.,]0$", r"\1", typed)
        return Identity(number, email, name.strip(), login, canvas_id)
