"""The schema of a question in the bank's TOML files."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from exercises.kind import Model
from exercises.mistakes import MISTAKES
from exercises.parts import TOLERANCE
from exercises.prose import FORMULA
from exercises.quiz.numbers import DRAWERS, Numbers, sample_numbers
from exercises.text import LANGUAGES, Language, Text, write
from exercises.validation import suggest

MAX_CHOICES = 12
MAX_LAST = 2
FIELD = re.compile(r"\{([\w-]+)\}")
_FORMULA_OR_FIELD = re.compile(rf"{FORMULA.pattern}|\{{(?P<field>[\w-]+)\}}", re.DOTALL)
_WORD_OR_FIELD = re.compile(rf"\\(?:text|math|operatorname)\w*\{{[\w-]+\}}|{FIELD.pattern}")
_ROUNDING = 0.0005  # keys are shown to three decimals

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
FormType = Literal["single", "several", "true-false", "order", "number"]


def _is_quantity(given: object) -> object:
    is_number = isinstance(given, int | float) and not isinstance(given, bool) and abs(given) <= 1e9
    if not (is_number or isinstance(given, str)):
        raise ValueError("write one number, such as 0.25, no larger than 1e9")
    return given


Quantity = Annotated[float | str, BeforeValidator(_is_quantity)]
"""A number, or the `{field}` of a drawn one."""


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
        r"""The words with drawn numbers in their `{fields}`. Other braces are only text.

        In a formula a field keeps its braces, as `\frac{positives}{size}` needs.
        """

        def fill(lang: Language) -> str:
            def in_formula(m: re.Match[str]) -> str:
                return f"{{{write(numbers[m[1]], lang)}}}" if m[1] in numbers else m[0]

            def in_text(m: re.Match[str]) -> str:
                if m["field"]:
                    return write(numbers.get(m["field"], m[0]), lang)
                return _WORD_OR_FIELD.sub(in_formula, m[0])

            return _FORMULA_OR_FIELD.sub(in_text, self.text.to(lang))

        return Text(en=fill("en"), pt=fill("pt-BR"))


class Statement(Wording):
    """A choice, a claim to judge, or a thing to put in order."""

    why: Wording | None = None
    mistake: str | None = None
    last: bool = False
    """Whether it comes after the shuffled choices, as "none of the above" must."""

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
    value: Quantity | None = None  # the key of a `number` form
    tolerance: float = Field(TOLERANCE, ge=0)
    mistakes: dict[str, Quantity] = {}  # noqa: RUF012 (pydantic copies a default)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.right + self.wrong + self.order

    def key(self, numbers: Numbers) -> float:
        """The right answer to a `number` form."""
        assert self.value is not None
        return _quantity(self.value, numbers)

    def wrong_values(self, numbers: Numbers) -> dict[str, float]:
        return {name: _quantity(value, numbers) for name, value in self.mistakes.items()}

    def passing_mistakes(self, numbers: Numbers) -> list[str]:
        """The mistakes whose values would be marked right, or could be after rounding."""
        key, wrong = self.key(numbers), self.wrong_values(numbers)
        return [name for name in wrong if abs(wrong[name] - key) <= self.tolerance + _ROUNDING]

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if fault := next(self._faults(), None):
            raise ValueError(fault)
        return self

    def _faults(self) -> Iterator[str]:
        if self.numbers is not None:
            yield from self._field_faults(self.numbers)
        yield from self._value_faults() if self.type == "number" else self._list_faults()

    def _value_faults(self) -> Iterator[str]:
        if self.value is None or not self.ask or self.statements:
            yield "a `number` form needs `ask` and a `value`; no `right`, `wrong` or `order`"
        for name in self.mistakes.keys() - MISTAKES.keys():
            yield f"`mistakes`: no mistake is named `{name}`. {suggest(name, MISTAKES)}"
        numbers = sample_numbers(self.numbers) if self.numbers else {}
        known = [f"{{{name}}}" for name, x in numbers.items() if isinstance(x, int | float)]
        values = {"value": self.value} | {f"mistakes.{k}": v for k, v in self.mistakes.items()}
        for key, value in values.items():
            if isinstance(value, str) and value not in known:
                other = f", or name a drawn one. {suggest(value, known)}" if known else ""
                yield f"`{key}` is {value!r}. Write a number such as 0.25, with no quotes{other}"
        right = self.key(numbers)
        rounding = _ROUNDING if self.numbers else round(abs(right - round(right, 3)), 9)
        if self.tolerance < rounding:
            yield f"students work to three decimals, so raise `tolerance` to {_ROUNDING}"
        for name in self.passing_mistakes(numbers):
            if not isinstance(self.value, str) or self.mistakes[name] == self.value:
                yield f"`mistakes.{name}` would be marked right. Remove it, or lower `tolerance`"

    def _list_faults(self) -> Iterator[str]:
        for key in sorted(self.model_fields_set & {"value", "tolerance", "mistakes"}):
            yield f'`{key}` needs `type = "number"`'
        last = [statement for statement in self.statements if statement.last]
        if last and self.type in ("order", "true-false"):
            yield "`last` is for a choice of a `single` or `several` form. Remove it"
        if len(last) > MAX_LAST:
            yield f"at most {MAX_LAST} choices may have `last`. Remove it from the others"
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

    def _field_faults(self, numbers: str) -> Iterator[str]:
        if numbers not in DRAWERS:
            yield f"there are no numbers called `{numbers}`. {suggest(numbers, DRAWERS)}"
            return
        known = sample_numbers(numbers)
        wordings = (self.ask, *self.statements, *(s.why for s in self.statements))
        for text in (wording.text for wording in wordings if wording):
            for name in FIELD.findall(" ".join(FORMULA.sub("", x) for x in (text.en, text.pt))):
                if name not in known:
                    yield f"`{numbers}` has no number `{name}`. {suggest(name, known)}"


def _quantity(value: float | str, numbers: Numbers) -> float:
    drawn = numbers[value.strip("{}")] if isinstance(value, str) else value
    assert isinstance(drawn, int | float)
    return float(drawn)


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
