"""An issued review problem beside today's bank: its corrected words, and its mended key.

Which choices a student got, their order and their numbers never change.
"""

import re
from dataclasses import dataclass, replace

from exercises.kinds.review import Data, Note, NumberKey, Origin, ReviewKey
from exercises.parts import Choice, Order, Part, Written
from exercises.problem import Problem
from exercises.prose import errata
from exercises.quiz.bank import Bank
from exercises.quiz.former_words import caught_up, unless_ours, updated
from exercises.quiz.numbers import Numbers
from exercises.quiz.question import FIELD, ClosedForm, Statement
from exercises.quiz.rewording import successors
from exercises.text import LANGUAGES, Text

_VALUES = r"[-\d.,;() ]+"  # what a field may hold, such as 0,940 or (9, 5)


@dataclass(frozen=True)
class _Traced:
    """Today's form of an issued problem, with its numbers and each statement that it shows."""

    form: ClosedForm
    numbers: Numbers
    shown: tuple[Statement | None, ...]  # None for one that has left the bank


def reworded(problem: Problem, bank: Bank) -> Problem:
    """The problem in the bank's current words, with an erratum for each that was read otherwise."""
    old = Data.model_validate(problem.data)
    new = _in_todays_words(old, bank)
    read = [(old.prompt, new.prompt), (old.claim, new.claim)]
    read += zip(old.choices, new.choices, strict=True)
    if old.shows_ask or new.shows_ask:
        read.insert(0, (old.ask, new.ask))
    return replace(
        problem,
        data=new.model_dump(mode="json", exclude_none=True),
        parts=tuple(_relabelled(part, new) for part in problem.parts),
        errata=errata((caught_up(before, after), after) for before, after in read),
    )


def todays_key(data: Data, bank: Bank) -> ReviewKey:
    """The bank's current key. What the bank no longer has keeps the key that it was issued with.

    So do the words that only we have reworded, or a regrade would store new keys and marks.
    """
    issued, today = data.key, _banks_key(data, bank)
    rubric = today.rubric
    if len(issued.rubric) == len(rubric):
        rubric = tuple(map(unless_ours, issued.rubric, rubric))
    notes = tuple(
        new.model_copy(update={"why": unless_ours(old.why, new.why)})
        for old, new in zip(issued.notes, today.notes, strict=True)
    )
    answer = unless_ours(issued.answer, today.answer)
    return today.model_copy(update={"answer": answer, "rubric": rubric, "notes": notes})


def _banks_key(data: Data, bank: Bank) -> ReviewKey:
    key = _in_todays_words(data, bank).key
    if (traced := _trace(data, bank)) is None:
        return key
    form, numbers = traced.form, traced.numbers
    if data.type == "number":
        return key.model_copy(update={"number": NumberKey.of(form, numbers)})
    if data.claim:
        if (claim := traced.shown[0]) is None:
            return key
        holds = claim in form.right
        notes = [_note(traced, claim, right) for right in (holds, not holds)]
    elif data.type == "order" and None in traced.shown:
        return key  # old and new places cannot be compared
    else:
        notes = [
            _note(traced, statement, statement in form.right) if statement else note
            for statement, note in zip(traced.shown, key.notes, strict=True)
        ]
        if data.type == "order":  # an entry that was added since leaves no gap
            places = sorted(note.place for note in notes)
            notes = [n.model_copy(update={"place": places.index(n.place)}) for n in notes]
    return key.model_copy(update={"notes": tuple(notes)})


def is_replaced(data: Data, bank: Bank) -> bool:
    """Whether the form that was issued is gone, or was edited in a way that cannot be followed."""
    if data.closed_form is None:
        return data.question not in bank
    if (form := _form(data, bank)) is None or form.type != data.type:
        return True
    if data.drawn_from:
        return form.numbers != data.drawn_from.drawer
    return form.numbers is not None and not _could_give(form, data)


def _could_give(form: ClosedForm, data: Data) -> bool:
    """Whether each issued text is one of the form's, with some values in its fields."""
    texts = [each.text for each in (form.ask, *form.statements) if each]
    read = [data.prompt, *([data.claim] if data.claim else data.choices)]

    def fits(text: Text, issued: Text) -> bool:
        pieces = ((FIELD.split(text.to(lang))[::2], issued.to(lang)) for lang in LANGUAGES)
        return all(re.fullmatch(_VALUES.join(map(re.escape, fixed)), s) for fixed, s in pieces)

    return all(
        any(fits(updated(text), updated(issued)) for text in texts) for issued in read if issued
    )


def _form(data: Data, bank: Bank) -> ClosedForm | None:
    question = bank.get(data.question)
    return question.closed.get(data.closed_form or "") if question else None


def _trace(data: Data, bank: Bank) -> _Traced | None:
    if (form := _form(data, bank)) is None or is_replaced(data, bank):
        return None
    if data.drawn_from is None and form.numbers:  # version 0.1 kept no numbers apart from the words
        return None
    origin = data.drawn_from or _origin_as_shown(data)
    today = successors(origin.entries, form)
    return _Traced(form, origin.numbers, tuple(today.get(place) for place in origin.shown))


def _origin_as_shown(data: Data) -> Origin:
    """Version 0.1 kept no record of a form's entries, so those that were shown stand for them."""
    texts = [data.claim] if data.claim else data.choices
    rows = sorted(enumerate(zip(texts, data.key.notes, strict=False)), key=lambda r: r[1][1].place)
    places = [place for place, _row in rows]
    return Origin(
        entries=tuple(
            ("order" if data.type == "order" else "right" if note.right else "wrong", text)
            for _place, (text, note) in rows
        ),
        shown=tuple(map(places.index, range(len(places)))),
    )


def _in_todays_words(data: Data, bank: Bank) -> Data:
    if (question := bank.get(data.question)) is None:
        return data
    rubric = tuple(point.text for point in question.rubric)
    words: dict[str, object] = {
        "ask": question.ask.text,
        "hint": question.hint and question.hint.text,
        "key": data.key.model_copy(update={"answer": question.answer.text, "rubric": rubric}),
    }
    if traced := _trace(data, bank):
        words["prompt"] = traced.form.ask and traced.form.ask.filled(traced.numbers)
        texts = tuple(
            statement.filled(traced.numbers) if statement else text
            for statement, text in zip(
                traced.shown, [data.claim] if data.claim else data.choices, strict=True
            )
        )
        words |= {"claim": texts[0]} if data.claim else {"choices": texts}
    return data.model_copy(update=words)


def _relabelled(part: Part, data: Data) -> Part:
    if isinstance(part, Written):
        return replace(part, answer=data.key.answer, rubric=data.key.rubric, markdown=True)
    if isinstance(part, Choice | Order):
        pairs = zip(part.options, data.choices, strict=True)
        options = tuple(replace(option, label=label) for option, label in pairs)
        return replace(part, options=options, markdown=True)
    return part


def _note(traced: _Traced, statement: Statement, right: bool) -> Note:
    order = traced.form.order
    return Note(
        right=right,
        place=order.index(statement) if order else 0,
        why=statement.why.filled(traced.numbers) if statement.why else None,
        mistakes=(statement.mistake,) if statement.mistake and not right else (),
    )
