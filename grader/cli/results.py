"""Shows marks in the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rich.console import Console

from exercises.mistakes import Mistake
from exercises.parts import Choice, Part
from exercises.text import Language, Text, plain
from grader.cli.terminal import console, print_json, styled
from grader.marking.marks import PartMark, Verdict
from grader.marking.results import (
    SIGNS,
    Explained,
    Result,
    message,
    part_labels,
    result_json,
    verdict_name,
)
from grader.translation import translator

_ = translator("marking")

_COLOURS = {"correct": "green", "follow-through": "cyan", "partial": "yellow", "wrong": "red"}


def print_result(
    result: Result, mistakes: Mapping[str, Mistake], lang: Language, *, as_json: bool
) -> None:
    """Print a result as JSON, or as text item by item."""
    if not as_json:
        items = (replace(i, marks=tuple(map(_as_text, i.parts, i.marks))) for i in result.items)
        result = replace(result, items=tuple(items))
    print_result_json(
        result_json(result, mistakes, lang), part_labels(result, lang), lang, as_json=as_json
    )


def print_result_json(
    data: Mapping[str, Any],
    labels: Mapping[str, Mapping[str, str]],
    lang: Language,
    *,
    as_json: bool,
) -> None:
    """Like `print_result`, for a result already in JSON form, such as one from the site's API."""
    if as_json:
        print_json(data)
        return
    out = console()
    for item in data["items"]:
        out.print(styled(f"{item['id']}  {_score(item, lang)}", "bold"))
        for part in item["parts"]:
            _print_mark(out, part["verdict"], labels[item["id"]][part["id"]], part["message"], lang)
        for note in item.get("notes", ()):
            _print_indented(out, note, 2, "italic")
    out.print(styled(_("Total: {score}", score=_score(data, lang)).to(lang), "bold"))


def print_marks(
    parts: Sequence[Part],
    marks: Sequence[PartMark],
    mistakes: Mapping[str, Mistake],
    lang: Language,
    *,
    released: bool,
) -> None:
    """Print the marks of one problem: a line for each part, with its explanation below."""
    out, explained = console(), Explained()
    for part, mark in zip(parts, marks, strict=True):
        text = message(
            part, _as_text(part, mark), mistakes, lang, released=released, explained=explained
        )
        _print_mark(out, mark.verdict, part.label.to(lang), text, lang)


def _as_text(part: Part, mark: PartMark) -> PartMark:
    """The mark with the reason for a choice, which may be Markdown, as plain text."""
    if not (isinstance(part, Choice) and part.markdown and mark.note):
        return mark
    from grader.render.terminal import words_text  # templates are slow to import

    return replace(mark, note=Text(words_text(mark.note.en, part), words_text(mark.note.pt, part)))


def _print_mark(out: Console, verdict: Verdict, label: str, text: str, lang: Language) -> None:
    name = verdict_name(verdict).to(lang)
    line = styled(f"  {SIGNS[verdict]} {name}", _COLOURS.get(verdict, "dim"))
    out.print(line, styled(f"· {label}"))
    if text != f"{name}.":
        _print_indented(out, text, 4)


def _print_indented(out: Console, text: str, spaces: int, style: str = "") -> None:
    for line in styled(text).wrap(out, max(out.width - spaces, 1)):
        out.print(styled(f"{' ' * spaces}{line.plain}".rstrip(), style))


def _score(data: Mapping[str, Any], lang: Language) -> str:
    points = "–" if data["points"] is None else plain(round(data["points"], 2)).to(lang)
    return f"{points}/{plain(data['max_points']).to(lang)}"
