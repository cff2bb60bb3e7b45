"""A paper and its worked key, as the HTML that goes to print."""

from functools import partial
from pathlib import Path

from exercises.library import Library
from exercises.parts import Choice, Code, Part, Threshold, Tree, letters
from exercises.problem import Problem
from exercises.text import Language, Text, plain
from grader.export.pdf_worker import PrintablePage
from grader.export.typesetting import printable_page, typeset
from grader.render.environment import environment
from grader.render.images import with_images
from grader.render.paper import Paper
from grader.render.problems import block
from grader.translation import translator

_ = translator("export")

TEMPLATES = Path(__file__).parent / "templates"
_ROOM_MM = {"number": 9, "threshold": 30, "tree": 20, "choice": 14, "order": 10}
_MOST_ROOM_MM = 70


def printed_paper(paper: Paper, library: Library, lang: Language) -> PrintablePage:
    """The question paper that a student writes on. It contains no answers."""
    return _printable("paper.html", paper, library, lang, room_for=_working_room, lines_for=_lines)


def printed_key(paper: Paper, library: Library, lang: Language) -> PrintablePage:
    """A paper's answers at a glance, and then each worked solution."""
    return _printable("key.html", paper, library, lang, accepted=_accepted)


def _printable(
    name: str, paper: Paper, library: Library, lang: Language, **more: object
) -> PrintablePage:
    template = environment(lang, typeset, TEMPLATES).get_template(name)
    text_of = partial(block, library=library, lang=lang, typeset=typeset)
    # A reprint replaces the earlier sheet, so it has the corrected words and no erratum.
    html = template.render(paper=paper.without_errata(), library=library, text_of=text_of, **more)
    return printable_page(with_images(html, library.folder))


def _working_room(problem: Problem) -> int:
    """The height in mm of the space for working. Quiz choices and code need none."""
    needed = sum(_ROOM_MM.get(part.type, 0) for part in problem.parts)
    is_quiz_choice = problem.kind == "review" and problem.parts[0].type != "number"
    return min(needed + 14, _MOST_ROOM_MM) if needed and not is_quiz_choice else 0


def _lines(part: Part) -> int:
    """How many ruled lines a long answer gets. Fixed for a tree, so as not to reveal its size."""
    if isinstance(part, Tree):
        return 8
    if isinstance(part, Code):
        return min(len(part.answer.en.splitlines()) + 4, 24)
    return 6


def _accepted(part: Part) -> Text:
    """The answer for marking by hand, with every tied choice and each threshold's full range."""
    if isinstance(part, Choice) and not part.several:
        options = zip(letters(part.options), part.options, strict=True)
        right = [letter for letter, option in options if option.right]
        return _either([Text.same(letter) for letter in right])
    if isinstance(part, Threshold):
        span = Text.same("{middle} ({low} ≤ t < {high})")
        return _either(
            [
                span.format(middle=plain(cut.middle), low=plain(cut.low), high=plain(cut.high))
                for cut in part.cuts
                if cut.right
            ]
        )
    return part.answer


def _either(texts: list[Text]) -> Text:
    first, *others = texts
    return _("{one} or {another}", one=first, another=_either(others)) if others else first
