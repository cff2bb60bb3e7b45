"""The schema of a question in the bank's TOML files."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import StringConstraints, field_validator, model_validator

from exercises.kind import Model
from exercises.mistakes import MISTAKES
from exercises.quiz.numbers import DRAWERS, field_names
from exercises.text import LANGUAGES, Language, Text, write
from exercises.validation import suggest

MAX_CHOICES = 12
FIELD = re.compile(r"\{([\w-]+)\}")

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
FormType = Literal["single", "several", "true-false", "order"]


class Wording(Model):
    """Words in one language or in both. A bare string, or a lone language, serves for both."""

    en: Words | None = None
    pt: Words | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, given: object) -> object:
        if not isinstance(given, str | dict):
            raise ValueError("put the text in double quotes")
        if isinstance(given, str):
            return {"en": given, "pt": given}
        if any(key.lower() in ("pt-br", "pt_br") for key in given):
            raise ValueError("the key for Portuguese is `pt`")
        return given

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not (self.en or self.pt):
            raise ValueError("give its text as `en`, `pt` or both")
        return self

    @property
    def text(self) -> Text:
        """The words in both languages, with their `{fields}` not yet filled in."""
        return Text(self.en or self.pt or "", self.pt or self.en or "")

    def filled(self, numbers: Mapping[str, object]) -> Text:
        """The words with drawn numbers in their `{fields}`. Other braces are only text."""

        def fill(lang: Language) -> str:
            return FIELD.sub(lambda m: write(numbers.get(m[1], m[0]), lang), self.text.to(lang))

        return Text(en=fill("en"), pt=fill("pt-BR"))


class Statement(Wording):
    """A choice, a claim to judge, or a thing to put in order."""

    why: Wording | None = None
    mistake: str | None = None

    @field_validator("mistake")
    @classmethod
    def _is_named(cls, name: str) -> str:
        if name not in MISTAKES:
            raise ValueError(f"no mistake has that name. {suggest(name, MISTAKES)}")
        return name


class ClosedForm(Model):
    """One way to ask a question so that a program can mark it. Its lists are pools to draw from."""

    type: FormType = "single"
    ask: Wording | None = None
    numbers: str | None = None
    right: tuple[Statement, ...] = ()
    wrong: tuple[Statement, ...] = ()
    order: tuple[Statement, ...] = ()  # in the right order

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.right + self.wrong + self.order

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if fault := next(self._faults(), None):
            raise ValueError(fault)
        return self

    def _faults(self) -> Iterator[str]:
        if self.type == "order":
            if len(self.order) < 2 or self.right or self.wrong or not self.ask:
                yield "an ordering needs `ask` and an `order` of two or more; no `right` or `wrong`"
        elif self.order:
            yield 'a list called `order` needs `type = "order"`'
        elif not (self.right and self.wrong) and not (
            self.type == "true-false" and self.statements
        ):
            yield "give at least one `right` choice and one `wrong` choice"
        if len(self.order) > MAX_CHOICES:
            yield f"an ordering may have at most {MAX_CHOICES} entries"
        for lang in LANGUAGES:
            said = [" ".join(s.text.to(lang).casefold().split()) for s in self.statements]
            yield from (f"“{x}” is listed twice. Keep one" for x in said if said.count(x) > 1)
        if self.numbers is not None:
            yield from self._number_faults(self.numbers)

    def _number_faults(self, numbers: str) -> Iterator[str]:
        if numbers not in DRAWERS:
            yield f"there are no numbers called `{numbers}`. {suggest(numbers, DRAWERS)}"
            return
        known = field_names(numbers)
        wordings = (self.ask, *self.statements, *(s.why for s in self.statements))
        for text in (wording.text for wording in wordings if wording):
            for name in FIELD.findall(f"{text.en} {text.pt}"):
                if name not in known:
                    yield f"`{numbers}` has no number `{name}`. {suggest(name, known)}"


class Question(Model):
    """An open question with its model answer, and the closed forms that test the same idea."""

    section: str
    ask: Wording
    answer: Wording
    hint: Wording | None = None
    rubric: tuple[Wording, ...] = ()
    closed: dict[str, ClosedForm] = {}  # noqa: RUF012 (pydantic copies a default)

    @field_validator("section", mode="before")
    @classmethod
    def _is_quoted(cls, section: object) -> object:
        if not isinstance(section, str):
            raise ValueError('put it in quotes, as in "3.10", since the number 3.10 is also 3.1')
        return section.strip("§ ")
