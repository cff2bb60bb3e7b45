"""A set as a Canvas quiz in QTI 1.2: a question group for each item, holding its variants."""

import hashlib
import io
import math
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from exercises.library import Library
from exercises.parts import Choice, Number, Order, Part, Threshold
from exercises.problem import Problem
from exercises.text import Language
from grader.export.bank import Bank, Exported, askable, exportable, shortfalls
from grader.export.responses import GRAIN, Response, ResponseBuilder, numeral, responses
from grader.export.statements import Passage, fill, own_words, passage, portable

LIMITS = (
    "Canvas cannot ask for several steps, carry an error forward (follow-through), "
    "verify a tree or run code."
)
DECIMAL_MARK = (
    "How Canvas reads a decimal comma is unverified. The questions tell students to use the mark "
    "of their Canvas's language. Before you publish, preview one with a comma and with a point."
)
_FOLDER = "%24IMS-CC-FILEBASE%24/images"
_TYPES = {
    "number": "numerical_question",
    "threshold": "numerical_question",
    "choice": "multiple_choice_question",
    "order": "short_answer_question",
    "text": "essay_question",
}


@dataclass(frozen=True)
class QtiQuestion:
    """One variant. `answers` has every option of a choice, and otherwise only right answers."""

    type: str
    text: Passage
    solution: Passage
    answers: list[Response]

    @property
    def passages(self) -> list[Passage]:
        return [self.text, self.solution, *(p for answer in self.answers for p in answer.passages)]


def qti_zip(bank: Bank, library: Library, lang: Language) -> Exported:
    """The zip for Canvas's "Import Course Content"."""
    groups = [
        (group, [_question(problem, library, lang) for problem in group.problems])
        for group in exportable(bank, "Canvas")
    ]
    questions = [question for _group, own in groups for question in own]
    instructions = own_words(bank.instructions, library, lang, _FOLDER)
    passages = [instructions, *(passage for q in questions for passage in q.passages)]
    pictures = {name: data for each in passages for name, data in each.pictures.items()}
    # Canvas overwrites the quiz that has the same identifier, so hash all the content into it.
    content = repr((bank.title, instructions, groups))
    quiz = "treegrade_" + hashlib.sha256(content.encode()).hexdigest()[:16]
    points = sum(group.points for group, _own in groups)
    values: dict[str, object] = {"quiz": quiz, "title": bank.title, "points": points}
    values |= {"groups": groups, "pictures": pictures, "instructions": instructions}
    values |= {"numeral": numeral, "bounds": _bounds}
    files = {
        "imsmanifest.xml": fill("qti-manifest.xml", lang, **values).encode(),
        f"{quiz}/{quiz}.xml": fill("qti-questions.xml", lang, **values).encode(),
        f"{quiz}/assessment_meta.xml": fill("qti-settings.xml", lang, **values).encode(),
    } | {f"images/{name}": data for name, data in pictures.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    notices = (LIMITS, *shortfalls(bank, _simplifications))
    if any(question.type == "numerical_question" for question in questions):
        notices += (DECIMAL_MARK,)
    return Exported(buffer.getvalue(), len(groups), len(questions), notices)


def _question(problem: Problem, library: Library, lang: Language) -> QtiQuestion:
    part, shortened = askable(problem)[-1], len(problem.parts) > 1
    text = passage(problem, library, "statement", lang, _FOLDER)
    asking = fill("asking.html", lang, parts=[part], gaps={}, shortened=shortened, lms="canvas")
    several = isinstance(part, Choice) and part.several
    return QtiQuestion(
        "multiple_answers_question" if several else _TYPES[part.type],
        text + portable(asking, library, _FOLDER),
        passage(problem, library, "solution", lang, _FOLDER),
        _answers(part, ResponseBuilder(problem.parts, library, lang, _FOLDER)),
    )


def _answers(part: Part, builder: ResponseBuilder) -> list[Response]:
    """Canvas counts every listed typed answer as right, so list only those with full credit."""
    if isinstance(part, Choice):
        return responses(part, builder)
    if isinstance(part, Number | Threshold | Order):
        return [answer for answer in responses(part, builder) if answer.credit == 1]
    return []


def _bounds(answer: Response) -> tuple[str, str]:
    """An answer's range, narrowed to the four decimals that Canvas keeps of a typed number."""
    middle, reach = float(answer.text) / GRAIN, answer.tolerance / GRAIN
    low = min(math.ceil(round(middle - reach, 4)), round(middle))
    high = max(math.floor(round(middle + reach, 4)), round(middle))
    return numeral(low * GRAIN, 4), numeral(high * GRAIN, 4)


def _simplifications(problem: Problem) -> Iterator[str]:
    *steps, part = askable(problem)
    if steps:
        yield "only the final part is asked, for all the points, with no follow-through"
    if isinstance(part, Number | Threshold | Order):
        yield "a wrong answer gets the worked solution, and its mistake is not named"
    if isinstance(part, Number) and isinstance(part.key, float):
        yield "fractions are not read, and coarse rounding earns nothing"
    elif isinstance(part, Threshold):
        yield f"a threshold is a range, which stops {GRAIN} short of the next value"
    elif isinstance(part, Order):
        yield "an order is typed as a run of letters, such as CAB"
    elif isinstance(part, Choice) and part.several:
        yield "a partly right selection earns part of the marks"
