"""A question of the quiz bank, in a closed form that a program marks or as a written answer."""

import re
from dataclasses import replace
from typing import Literal, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.kind import Kind, Model, template_beside
from exercises.parts import Choice, Number, Option, Order, Part, Written, letters
from exercises.quiz.bank import Bank, load_bank
from exercises.quiz.generators import draw_form
from exercises.quiz.numbers import Numbers
from exercises.quiz.question import MAX_CHOICES, ClosedForm, FormType
from exercises.quiz.rewording import Entry, entries
from exercises.text import Text
from exercises.validation import suggest

ANSWER = Text("Answer", "Resposta")
_SCENE = re.compile(r"\n|!\[|[.?!:]\s+\S")  # a second line, an image or a second sentence


class Options(Model):
    """Which question is asked, and in which form. An option that is left out is drawn."""

    question: str | None = None
    form: Literal["closed", "written"] = "closed"
    closed_form: str | None = None

    @classmethod
    def bank(cls) -> Bank:
        """The bank to draw from. A method, so that the built-in bank is read only on first use."""
        return load_bank()

    @model_validator(mode="after")
    def _are_in_the_bank(self) -> Self:
        id, name = self.question, self.closed_form
        if name is not None and (id is None or self.form == "written"):
            raise ValueError('`closed_form` needs a `question`, and `form = "closed"`')
        if id is None:
            return self
        if id not in self.bank():
            raise ValueError(f"there is no question `{id}`. {suggest(id, self.bank())}")
        forms = self.bank()[id].closed
        if self.form == "closed" and not forms:
            raise ValueError(f'`{id}` has no closed form. Add one, or set `form = "written"`')
        if name is not None and name not in forms:
            raise ValueError(f"`{id}` has no form `{name}`. {suggest(name, forms)}")
        return self


class Note(Model):
    """The answer key's entry for one choice."""

    right: bool = False
    place: int = 0  # the choice's right position, in an ordering
    why: Text | None = None
    mistakes: tuple[str, ...] = ()


class NumberKey(Model):
    """The answer key of a `number` form."""

    value: float
    tolerance: float
    wrong: dict[str, float]

    @classmethod
    def of(cls, form: ClosedForm, numbers: Numbers) -> Self:
        wrong = form.wrong_values(numbers)
        return cls(value=form.key(numbers), tolerance=form.tolerance, wrong=wrong)


class Origin(Model):
    """How a closed form was drawn, so that a later correction of its words can be followed."""

    entries: tuple[Entry, ...]
    shown: tuple[int, ...]  # for each choice or the claim, its place in `entries`
    drawer: str | None = None
    numbers: dict[str, int | float | str | Text] = {}  # noqa: RUF012 (pydantic copies a default)


class ReviewKey(Model):
    """Everything that would give the answer away, kept in one field so that it can be hidden."""

    answer: Text
    rubric: tuple[Text, ...] = ()
    notes: tuple[Note, ...] = ()
    number: NumberKey | None = None


class Data(Model):
    """A question as it was drawn. Its texts are Markdown."""

    question: str
    section: str
    ask: Text
    hint: Text | None = None
    closed_form: str | None = None
    type: FormType | Literal["written"] = "written"
    prompt: Text | None = None
    claim: Text | None = None
    choices: tuple[Text, ...] = Field((), max_length=MAX_CHOICES)
    key: ReviewKey
    drawn_from: Origin | None = None

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if len(self.key.notes) != len(self.choices):
            raise ValueError("`key.notes` needs one entry for each of `choices`")
        if self.type == "number":
            if self.key.number is None:
                raise ValueError("a `number` form needs `key.number`")
            return self
        if self.type != "written" and len(self.choices) < 2:
            raise ValueError("a closed form needs at least two `choices`")
        if self.type not in ("written", "order") and not any(n.right for n in self.key.notes):
            raise ValueError("one of `key.notes` must be `right`")
        return self

    @property
    def shows_ask(self) -> bool:
        """Whether the open question is shown.

        A closed form with words of its own replaces it, unless it is more than one sentence, and
        so may set a scene that the form refers to.
        """
        if not (self.prompt or self.claim):
            return True
        return any(_SCENE.search(words) for words in (self.ask.en, self.ask.pt))

    def explained(self, part: Choice | Order) -> list[tuple[str, Option]]:
        """Each option with its letter, for the solution. An ordering comes in its right order."""
        rows = zip(self.key.notes, letters(part.options), part.options, strict=True)
        return [(letter, option) for _, letter, option in sorted(rows, key=lambda r: r[0].place)]


def solve(data: Data) -> list[Part]:
    if data.type == "written":
        return [Written("answer", ANSWER, data.key.answer, data.key.rubric, markdown=True)]
    if key := data.key.number:
        wrong: dict[str, tuple[float, ...]] = {name: (x,) for name, x in key.wrong.items()}
        return [Number("answer", ANSWER, key.value, wrong, tolerance=key.tolerance, screened=False)]
    options = tuple(
        Option(label, note.right, mistakes=note.mistakes, why=note.why)
        for label, note in zip(data.choices, data.key.notes, strict=True)
    )
    if data.type == "order":
        ranks = tuple(note.place for note in data.key.notes)
        return [Order("answer", ANSWER, options, ranks, markdown=True)]
    return [Choice("answer", ANSWER, options, several=data.type == "several", markdown=True)]


def draw(rng: Generator, options: Options) -> Data | None:
    """Draw a question and, unless the answer is to be written, one of its closed forms."""
    bank, written = options.bank(), options.form == "written"
    id = options.question or _one_of([id for id in bank if written or bank[id].closed], rng)
    question = bank[id]
    key = ReviewKey(
        answer=question.answer.text, rubric=tuple(point.text for point in question.rubric)
    )
    hint = question.hint.text if question.hint else None
    data = Data(question=id, section=question.section, ask=question.ask.text, hint=hint, key=key)
    if written:
        return data
    name = options.closed_form or _one_of(list(question.closed), rng)
    form = question.closed[name]
    if (drawn := draw_form(form, rng)) is None:
        return None
    notes = tuple(
        Note(right=option.right, place=place, why=option.why, mistakes=option.mistakes)
        for option, place in zip(drawn.options, drawn.ranks or [0] * MAX_CHOICES, strict=False)
    )
    number = NumberKey.of(form, drawn.numbers) if form.type == "number" else None
    closed = {
        "closed_form": name,
        "type": form.type,
        "prompt": drawn.prompt,
        "claim": drawn.claim,
        "choices": tuple(option.label for option in drawn.options),
        "key": key.model_copy(update={"notes": notes, "number": number}),
        "drawn_from": Origin(
            entries=entries(form),
            shown=tuple(map(form.statements.index, drawn.shown)),
            drawer=form.numbers,
            numbers=dict(drawn.numbers),
        ),
    }
    return data.model_copy(update=closed)


def _one_of(names: list[str], rng: Generator) -> str:
    return names[rng.integers(len(names))]


KIND = Kind(
    name="review",
    version=1,
    section="all",
    title=Text("Review question", "Questão de revisão"),
    options=Options,
    data=Data,
    draw=draw,
    solve=solve,
    template=template_beside(__file__),
    shape=lambda data: {"type": data.type},
    work=lambda data: len(data.choices) or 1,
)


def review_kind(bank: Bank) -> Kind[Options, Data]:
    """The `review` kind, drawing from a course's own bank."""

    class CourseOptions(Options):
        @classmethod
        def bank(cls) -> Bank:
            return bank

    return replace(KIND, options=CourseOptions)
