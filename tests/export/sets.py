"""Banks for these tests, and what our own marking says of an answer to one part."""

from functools import cache

from exercises.parts import Choice, Option, Threshold
from exercises.problem import Problem
from exercises.text import Text
from grader.export.bank import Bank, ItemVariants
from grader.marking.results import remarks
from grader.marking.typed import mark_typed
from tests.problems import LIBRARY, drawn, pinned

AWKWARD = "a < b & <i>c</i> ~ {1:NUMERICAL:=1} #2 \\"
EVERY_KIND = "".join(f'[[item]]\nid = "{kind}"\nkind = "{kind}"\n' for kind in LIBRARY.kinds)
EVERY_KIND += '[[item]]\nid = "written"\nkind = "review"\nform = "written"\n'


def bank_of(title="Quiz", **problems):
    return Bank(
        "hw1", title, tuple(ItemVariants(id, 2, tuple(own)) for id, own in problems.items())
    )


def with_parts(*parts):
    """A problem that asks for other parts, as an instructor's own kind might."""
    base = pinned("entropy", counts=[9, 5])
    return Problem(base.kind, base.version, base.data, parts)


def choice(rights, id="pick", several=True, why=None):
    options = (Option(Text.same(f"option {k}"), bool(r), why=why) for k, r in enumerate(rights))
    return Choice(id, Text.same("Pick"), tuple(options), several)


@cache
def full_bank():
    """Every kind that an LMS can ask, every form of the quiz, ties, and pinned data."""
    kinds = [kind for kind in LIBRARY.kinds if kind not in ("tree", "code", "review")]
    cut = pinned("threshold", values=[1, 2, 3.5, 4, 8, 9], labels=list("abbbba")).parts[0]
    assert isinstance(cut, Threshold)
    return bank_of(
        **{kind: [drawn(kind, seed) for seed in range(2)] for kind in kinds},
        review=[drawn("review", seed) for seed in range(40)],
        written=[drawn("review", form="written")],
        tennis=[pinned("gain", children=[[6, 2], [3, 3]])],
        tied=[pinned("purity", nodes=[[1, 3], [3, 1], [2, 2], [4, 0]])],
        tied_choice=[with_parts(choice([0, 1, 1, 1], several=False))],
        cut=[with_parts(cut)],
        mixed=[with_parts(choice([1, 0, 1]), drawn("purity").parts[0])],
        thirds=[with_parts(choice([1] * n + [0])) for n in range(1, 12)],
    )


def ours(problem, part, typed, lang="en"):
    """Our credit and explanation when this part alone is answered."""
    (mark,) = (m for m in mark_typed(problem.parts, {part.id: typed}) if m.id == part.id)
    said = remarks(part, mark, LIBRARY.mistakes, released=False)
    return mark.credit, " ".join(sentence.to(lang) for sentence in said)


def likely_numbers(part):
    """What students type: the key and each wrong value, a little off, and at the very edges."""
    if isinstance(part, Threshold):
        values = [v for c in part.cuts for v in (c.low - 1, c.low, c.middle, c.high - 0.001)]
        values += [cut.high for cut in part.cuts if cut.right]
    else:
        steps = [k * part.tolerance / 2 for k in range(-3, 4)]
        known = {part.key, *(value for values in part.wrong.values() for value in values)}
        values = [0, *(value + step for value in known for step in steps)]
        values += [part.key + step for step in (-0.01, 0.01)]
    # Without trailing zeros, which no LMS can tell from coarse rounding.
    return {f"{round(value, places) + 0.0:.10g}" for value in values for places in (2, 3)}
