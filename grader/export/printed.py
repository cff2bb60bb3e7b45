"""A paper and its worked key, as the HTML that goes to print."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode
from typing import Any

from babel.dates import format_date
from markupsafe import Markup

from exercises.library import Library
from exercises.parts import Choice, Number, Part, Threshold, letters
from exercises.text import Language, Text, plain
from grader.export.answer_boxes import BUBBLE_PITCH, LINE_HEIGHT, NAME_BOX, answer_box, size
from grader.export.pdf_worker import PrintablePaper
from grader.export.statement_tables import fitted, in_columns
from grader.export.typesetting import placeholder
from grader.paper_layout import Box
from grader.render.environment import environment
from grader.render.images import with_images
from grader.render.paper import Paper
from grader.render.problems import Block, block
from grader.translation import translator

_ = translator("export")

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Stationery:
    """What all the papers of one printing have in common."""

    library: Library
    lang: Language
    institution: str
    formulas: bool


def printed_paper(paper: Paper, stationery: Stationery, seed: int) -> PrintablePaper:
    """The question paper that a student writes on. It contains no answers."""
    boxes: dict[str, Box] = {}

    def place(box: Box) -> str:
        """The address of the link that keeps a box's room."""
        boxes[address := f"box:{len(boxes)}"] = box
        return address

    tolerances = [_tolerance(question.problem.parts) for question in paper.questions]
    stated = [tolerance for tolerance in tolerances if tolerance is not None]
    locale = stationery.lang.replace("-", "_")
    page = _printable(
        "paper.html",
        paper,
        stationery,
        date=paper.due and format_date(paper.due, "long", locale),
        types={part.type for question in paper.questions for part in question.problem.parts},
        tolerances=tolerances,
        usual_tolerance=mode(stated) if stated else None,
        in_columns=in_columns,
        answer_box=answer_box,
        place=place,
        size=size,
        NAME_BOX=NAME_BOX,
        BUBBLE_PITCH=BUBBLE_PITCH,
        LINE_HEIGHT=LINE_HEIGHT,
    )
    return replace(page, boxes=boxes, seed=seed, decimal_mark=plain(0.5).to(stationery.lang)[1])


def printed_key(paper: Paper, stationery: Stationery) -> PrintablePaper:
    """A paper's answers at a glance, and then each worked solution."""
    solutions = _blocks(paper, stationery, "solution")
    return _printable("key.html", paper, stationery, accepted=_accepted, solutions=solutions)


def _printable(name: str, paper: Paper, stationery: Stationery, **more: object) -> PrintablePaper:
    # A reprint replaces the earlier sheet, so it has the corrected words and no erratum.
    paper = paper.without_errata()
    env = environment(stationery.lang, placeholder, TEMPLATES)
    statements = list(map(fitted, _blocks(paper, stationery, "statement")))
    statements, definitions = _without_definitions(statements, env.globals["work"])
    html = env.get_template(name).render(
        paper=paper,
        library=stationery.library,
        statements=statements,
        definitions=definitions if stationery.formulas else [],
        **more,
    )
    frame = env.get_template("frame.html").render(
        paper=paper, institution=stationery.institution, is_key=name == "key.html"
    )
    return PrintablePaper(with_images(html, stationery.library.folder), frame)


def _blocks(paper: Paper, stationery: Stationery, name: Block) -> list[Markup]:
    library, lang = stationery.library, stationery.lang
    return [
        block(question.problem, library, name, lang, placeholder) for question in paper.questions
    ]


def _without_definitions(statements: list[Markup], work: Any) -> tuple[list[Markup], list[Markup]]:
    """Take the formulas out of the statements, and list the fullest one of each criterion."""
    found = {}
    for criterion in ("entropy", "gini"):
        for with_gain in (False, True):
            definition = Markup(work.definition(criterion, with_gain))
            if any(definition in statement for statement in statements):
                found[criterion] = definition
                statements = [statement.replace(definition, "") for statement in statements]
    return statements, list(found.values())


def _tolerance(parts: tuple[Part, ...]) -> float | None:
    """That of an item's first number. A count is exact, and has none."""
    inexact = (p for p in parts if isinstance(p, Number) and isinstance(p.key, float))
    return next((part.tolerance for part in inexact), None)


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
