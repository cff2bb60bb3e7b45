"""A set as Moodle XML: a category for each item, holding its variants."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from html import escape

from markupsafe import Markup

from exercises.library import Library
from exercises.parts import Choice, Number, Order, Part, Threshold, Written
from exercises.problem import Problem
from exercises.text import Language
from grader.export.bank import Bank, Exported, ItemVariants, askable, exportable, shortfalls
from grader.export.responses import GRAIN, Response, ResponseBuilder, numeral, responses
from grader.export.statements import Passage, fill, own_words, passage, portable, writable

LIMITS = "Moodle cannot carry an error forward (follow-through), verify a tree or run code."
_FOLDER = "@@PLUGINFILE@@"
_MOST_RIGHT = 10
"""The most right options in a multichoice: Moodle has a credit of 100 / n for each n up to this."""
_FAR = "1e30"  # a surely wrong answer, marked to get the feedback for the catch-all "*"
_TYPES = {
    "number": "numerical",
    "threshold": "numerical",
    "choice": "multichoice",
    "order": "shortanswer",
    "text": "essay",
}


@dataclass(frozen=True)
class MoodleQuestion:
    """One variant. Its answers' credits are Moodle's fractions, and their texts are plain."""

    type: str
    part: Part
    text: Passage
    solution: Passage
    answers: list[Response]


def moodle_xml(bank: Bank, library: Library, lang: Language) -> Exported:
    groups = [
        (group, [_question(problem, library, lang) for problem in group.problems])
        for group in exportable(bank, "Moodle")
    ]
    title = " ".join(bank.title.split()).lstrip("/ ").replace("/", "//")
    category = f"$course$/top/{title} ({bank.set})"
    values = {"bank": bank, "groups": groups, "category": category}
    values["instructions"] = own_words(bank.instructions, library, lang, _FOLDER)
    values["portable"] = partial(portable, library=library, folder=_FOLDER)
    xml = fill("moodle.xml", lang, **values, numeral=numeral, b64encode=b64encode, cdata=_cdata)
    notices = (LIMITS, *shortfalls(bank, _simplifications), *_marks_to_set(g for g, _ in groups))
    return Exported(xml.encode(), len(groups), sum(len(qs) for _, qs in groups), notices)


def _cdata(text: str) -> Markup:
    """Text as it is. Were it escaped, Moodle's importer would drop the spaces next to entities."""
    return Markup(f"<![CDATA[{writable(text).replace(']]>', ']]]]><![CDATA[>')}]]>")


def _marks_to_set(groups: Iterable[ItemVariants]) -> Iterator[str]:
    points = {group.id: group.points for group in groups}
    marks = ", ".join(f"{id} = {each:g}" for id, each in points.items())
    yield (
        "In a quiz, Moodle makes a random question worth 1, and a cloze question 1 for each gap. "
        f"On the quiz's Questions (Questões) page, set the marks to {marks}. 'Total of marks' "
        f"(Total de avaliações) should then be {sum(points.values()):g}."
    )


def _asked(problem: Problem) -> list[Part]:
    """The parts to ask. A cloze question has no gap for prose, so prose is only asked alone."""
    parts = askable(problem)
    return [part for part in parts if not isinstance(part, Written)] or parts[-1:]


def _is_cloze(parts: list[Part]) -> bool:
    part = parts[0]
    many = isinstance(part, Choice) and sum(o.right for o in part.options) > _MOST_RIGHT
    return len(parts) > 1 or many


def _question(problem: Problem, library: Library, lang: Language) -> MoodleQuestion:
    parts, builder = _asked(problem), ResponseBuilder(problem.parts, library, lang, _FOLDER)
    text = passage(problem, library, "statement", lang, _FOLDER)
    solution = passage(problem, library, "solution", lang, _FOLDER)
    cloze = _is_cloze(parts)
    gaps = {part.id: f"<gap {place}>" for place, part in enumerate(parts) if cloze}
    asking = fill("asking.html", lang, parts=parts, gaps=gaps, shortened=False, lms="moodle")
    if not cloze:
        type, answers = _TYPES[parts[0].type], _answers(parts[0], builder)
        return MoodleQuestion(
            type, parts[0], text + portable(asking, library, _FOLDER), solution, answers
        )
    # Moodle would read such text as a gap.
    html = re.sub(r"\{(?=\d*:|#)", "&#123;", text.html + asking)
    html = re.sub(r"<gap (\d+)>", lambda gap: _gap(parts[int(gap[1])], builder), html)
    return MoodleQuestion("cloze", parts[0], replace(text, html=html), solution, [])


def _answers(part: Part, builder: ResponseBuilder) -> list[Response]:
    if not isinstance(part, Number | Threshold | Choice | Order):
        return []
    answers = responses(part, builder)
    if isinstance(part, Number | Threshold):
        answers.append(Response("*", *builder.judge(part, _FAR)))
    elif isinstance(part, Choice) and part.several:
        share = 1 / sum(answer.credit for answer in answers)
        answers = [replace(a, credit=share if a.credit else -1) for a in answers]
    return answers


def _gap(part: Part, builder: ResponseBuilder) -> str:
    """A cloze gap. Every part weighs the same."""
    several = isinstance(part, Choice) and part.several
    types = {"choice": "MULTIRESPONSE" if several else "MULTICHOICE_V", "order": "SHORTANSWER"}
    alternatives = []
    for answer in _answers(part, builder):
        # Moodle shares the marks out among the right options of a MULTIRESPONSE by itself.
        right = answer.credit > 0 if several else answer.credit == 1
        prefix = "=" if right else f"%{round(100 * answer.credit)}%"
        ranged = part.type not in types and answer.text != "*"
        tolerance = f":{numeral(answer.tolerance)}" if ranged else ""
        feedback = f"#{_in_gap(answer.feedback)}" if answer.feedback else ""
        alternatives.append(f"{prefix}{_in_gap(answer.text)}{tolerance}{feedback}")
    return f"{{1:{types.get(part.type, 'NUMERICAL')}:{'~'.join(alternatives)}}}"


def _in_gap(text: str) -> str:
    """Moodle decodes a gap's entities and then shows it as HTML, so text is escaped twice."""
    safe = escape(escape(" ".join(text.split()), quote=False), quote=False)
    return safe.translate({ord("}"): r"\}", ord("#"): r"\#", ord("~"): "&#126;", 92: "&#92;"})


def _simplifications(problem: Problem) -> Iterator[str]:
    parts = _asked(problem)
    if len(parts) < len(askable(problem)):
        yield "a cloze question has no gap for prose, so the written part is not asked"
    if len(parts) > 1:
        yield "each step is marked against the key alone, with no follow-through"
    for part in parts:
        if isinstance(part, Number) and isinstance(part.key, float):
            yield "fractions are not read, and 0.050 counts as the coarse rounding 0.05"
        elif isinstance(part, Threshold):
            yield f"a threshold is a range, which stops {GRAIN} short of the next value"
        elif isinstance(part, Order):
            yield "an order is typed as a run of letters, such as CAB"
        elif isinstance(part, Choice) and part.several:
            yield "some of the right choices, and no wrong one, earn part of the marks"
