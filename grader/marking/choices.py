"""Reads and marks choices and orderings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from exercises.parts import Choice, Option, Order, letters
from exercises.text import Text, fold, joined
from grader.marking.marks import PartMark, Unreadable
from grader.marking.numbers import EarlierSteps, Step, followed_through
from grader.translation import translator

_ = translator("marking")

_SEPARATORS = re.compile(r"->|[;,<>→/&+\-–\n]")
_WRAPPING = "()[].\"'“”‘’"
_FILLERS = {"and", "letter", "letra", "option", "opcao", "alternativa"}
_PORTUGUESE_AND = re.compile(r"(?<=[\w)]),? e (?=\S+$)")
_ABBREVIATED = ("true", "false", "verdadeiro", "falso", "yes", "no", "sim", "nao")


@dataclass(frozen=True)
class Picks:
    """The positions of the options that a student chose, and their letters to show back."""

    places: tuple[int, ...]
    echo: Text


def read_picks(part: Choice | Order, text: str) -> Picks:
    """Read `B`, `c; a; b`, `CAB`, `letra B` or the options' own names, in either language."""
    known = letters(part.options)
    places = _places(part.options, text, conjunction=True)
    listed = ", ".join(known)
    if isinstance(part, Order):
        if len(places or ()) != len(known):
            places = _places(part.options, text, conjunction=False)
        if places is None or sorted(places) != list(range(len(known))):
            raise Unreadable(
                _("List each of {letters} once, with semicolons between them.", letters=listed)
            )
    elif part.several:
        if not places:
            raise Unreadable(
                _("List your choices from {letters}, with semicolons between them.", letters=listed)
            )
        places = sorted(set(places))
    elif not places or len(set(places)) > 1:
        raise Unreadable(_("Answer with just one of the letters {letters}.", letters=listed))
    places = list(dict.fromkeys(places))
    return Picks(tuple(places), Text.same("; ".join(known[place] for place in places)))


def mark_choice(part: Choice, picks: Picks, earlier: EarlierSteps) -> PartMark:
    """Mark a choice. Where several options are right, all of them and no others are needed."""
    chosen = [part.options[place] for place in picks.places]
    wrong = [option for option in chosen if not option.right]
    missing = part.several and sum(option.right for option in part.options) > len(chosen)
    if not wrong and not missing:
        return PartMark(part.id, "correct", 1.0, read=picks.echo, note=_reasons(chosen))
    key = next(option.carries for option in part.options if option.right)
    if key is not None and chosen[0].carries is not None:
        earlier.steps[part.id] = Step(chosen[0].carries, key)
    if not part.several and _is_own_best(chosen[0], part.options, earlier):
        return followed_through(part.id, picks.echo)
    mistakes = _narrow([m for option in wrong for m in option.mistakes], earlier)
    note = _reasons(wrong) if wrong else _("What you chose is right, but something is missing.")
    return PartMark(part.id, "wrong", mistakes=mistakes, read=picks.echo, note=note)


def mark_order(part: Order, picks: Picks) -> PartMark:
    def ascends(ranks: Sequence[float]) -> bool:
        return all(ranks[a] <= ranks[b] for a, b in pairwise(picks.places))

    if ascends(part.ranks):
        return PartMark(part.id, "correct", 1.0, read=picks.echo)
    wrong = {"reversed-order": tuple(-rank for rank in part.ranks)} | part.wrong
    mistakes = tuple(mistake for mistake, ranks in wrong.items() if ascends(ranks))
    note = None if mistakes else _("At least one pair is out of order.")
    return PartMark(part.id, "wrong", mistakes=mistakes, read=picks.echo, note=note)


def _places(options: tuple[Option, ...], text: str, *, conjunction: bool) -> list[int] | None:
    """The typed options' positions. With `conjunction`, the e of `B e D` means "and", not E."""
    by_letter = {letter.lower(): place for place, letter in enumerate(letters(options))}
    by_name = {
        fold(name).strip(_WRAPPING): place
        for place, option in enumerate(options)
        for name in (option.name, option.label.en, option.label.pt)
        if name
    }
    by_name |= {word[0]: by_name[word] for word in _ABBREVIATED if word in by_name} | by_letter
    listed = _PORTUGUESE_AND.sub(" ", text) if conjunction else text
    words = [word for word in _SEPARATORS.sub(" ", listed).split() if fold(word) not in _FILLERS]
    readings = [
        ([text], by_name),
        (_SEPARATORS.split(text), by_name),
        (words, by_name),
        (list(text), by_letter),
    ]
    for pieces, names in readings:
        tokens = [token for piece in pieces if (token := fold(piece).strip(_WRAPPING))]
        if all(token in names for token in tokens):
            return [names[token] for token in tokens]
    return None


def _is_own_best(chosen: Option, options: tuple[Option, ...], earlier: EarlierSteps) -> bool:
    scores = [option.score for option in options]
    typed = {part.id for part, _value in earlier.typed}
    if not typed.issuperset(scores) or not earlier.carries(scores):
        return False
    return earlier.steps[chosen.score].value == max(earlier.steps[id].value for id in scores)


def _narrow(mistakes: list[str], earlier: EarlierSteps) -> tuple[str, ...]:
    """Drop the mistakes that would have changed an earlier number which the student got right."""
    ruled_out = {
        mistake
        for part, _value in earlier.typed
        if not earlier.steps[part.id].astray
        for mistake in part.wrong
    }
    return tuple(dict.fromkeys(m for m in mistakes if m not in ruled_out))


def _reasons(options: Sequence[Option]) -> Text | None:
    whys = [option.why for option in options if option.why]
    return joined(" ", whys) if whys else None
