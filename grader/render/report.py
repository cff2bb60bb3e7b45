"""The class report as a page, as the body of a page, and as JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from exercises.library import Library, section_order
from exercises.parts import TOLERANCE, Code
from exercises.tasks.display import with_values
from exercises.text import Language
from grader.marking.marks import Verdict
from grader.render.environment import FOLDER, environment
from grader.render.images import with_images
from grader.render.problems import block
from grader.render.report_data import CommonMistake, Example, Report

REPORT_STYLESHEET = FOLDER / "report.css"
MOST_LISTED = 30
MOST_MISTAKES = 12


class ExampleRow(NamedTuple):
    """One part of an example. For code, it is the call that shows the mistake."""

    part: str
    label: str
    typed: str | None
    key: str
    verdict: Verdict


def report_page(report: Report, library: Library, lang: Language) -> str:
    """One self-contained page."""
    return (
        environment(lang)
        .get_template("report.html")
        .render(
            report=report,
            body=Markup(with_images(report_body(report, library, lang, lang), library.folder)),
            report_style=Markup(REPORT_STYLESHEET.read_text(encoding="utf-8")),
        )
    )


def report_body(
    report: Report,
    library: Library,
    lang: Language,
    course_lang: Language,
    cite: Callable[[str], str] = str,
) -> Markup:
    """What goes in `<main>`. It needs style.css and report.css, and has no inline style.

    It is in `lang`, but quotes problems in `course_lang`, as the students got them.
    `cite` may turn a heading such as §3.7 into a link.
    """
    body = (
        environment(lang)
        .get_template("report_body.html")
        .render(
            report=report,
            library=library,
            course_lang=course_lang,
            cite=cite,
            sections=_by_section(report.mistakes[:MOST_MISTAKES]),
            lines=partial(_lines, lang=course_lang),
            statement=partial(block, library=library, name="statement", lang=course_lang),
            most_listed=MOST_LISTED,
            most_mistakes=MOST_MISTAKES,
            tolerance=TOLERANCE,
        )
    )
    return Markup(body)


def report_json(report: Report, lang: Language) -> dict[str, Any]:
    """The whole report, with no list cut short."""

    def mistake_json(common: CommonMistake) -> dict[str, Any]:
        example = common.example
        return {
            "name": common.mistake.name,
            "section": common.mistake.section,
            "explanation": common.mistake.explanation.to(lang),
            "students": common.students,
            "items": common.items,
            "example": example.problem.describe(example.item, lang, key=False)
            | {"parts": [line._asdict() for line in _lines(example, lang)]},
        }

    return {
        "set": report.set,
        "title": report.title,
        "made_at": report.made_at.isoformat(timespec="seconds"),
        "enrolled": report.enrolled,
        "max_points": report.max_points,
        "grades": asdict(report.spread),
        "items": [asdict(item) for item in report.items],
        "mistakes": [mistake_json(common) for common in report.mistakes],
        "missing": [asdict(person) for person in report.missing],
        "provisional": [asdict(person) for person in report.provisional],
        "stuck": [asdict(person) for person in report.stuck],
        "leads": [asdict(suspected) for suspected in report.suspected_copies],
        "numbers_for_a_lead": report.numbers_for_a_lead,
    }


def _by_section(mistakes: Sequence[CommonMistake]) -> list[tuple[str, list[CommonMistake]]]:
    ordered = sorted(mistakes, key=lambda common: section_order(common.mistake.section))
    return [(name, list(own)) for name, own in groupby(ordered, lambda c: c.mistake.section)]


def _lines(example: Example, lang: Language) -> Iterator[ExampleRow]:
    """An example's rows. They show parsed answers, since raw text could identify its author."""
    for part, mark in zip(example.problem.parts, example.marks, strict=False):
        if not isinstance(part, Code):
            typed = mark.read.to(lang) if mark.read else None
            yield ExampleRow(
                part.id, part.label.to(lang), typed, part.answer.to(lang), mark.verdict
            )
        elif case := mark.counterexample:
            call = with_values(part.spec, list(map(repr, case["args"])))
            got, expected = (_returned(case[side]) for side in ("got", "expected"))
            yield ExampleRow(part.id, call, got, expected, mark.verdict)


def _returned(value: object) -> str:
    if value is None:
        return "no value"
    return f"{value:z.3f}" if isinstance(value, float) else str(value)
