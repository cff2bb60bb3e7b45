"""Shows marks in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console

from exercises.mistakes import Mistake
from exercises.parts import Part
from exercises.text import Language, plain
from grader.cli.terminal import console, print_json, styled
from grader.marking.marks import PartMark, Verdict
from grader.marking.results import SIGNS, Result, message, part_labels, result_json, verdict_name
from grader.translation import translator

_ = translator("marking")

_COLOURS = {"correct": "green", "follow-through": "cyan", "partial": "yellow", "wrong": "red"}


def print_result(
    result: Result, mistakes: Mapping[str, Mistake], lang: Language, *, as_json: bool
) -> None:
    """A whole result, as JSON or item by item."""
    print_told(
        result_json(result, mistakes, lang), part_labels(result, lang), lang, as_json=as_json
    )


def print_told(
    told: Mapping[str, Any],
    labels: Mapping[str, Mapping[str, str]],
    lang: Language,
    *,
    as_json: bool,
) -> None:
    """The same for a result that is already JSON, as a site's is."""
    if as_json:
        print_json(told)
        return
    out = console()
    for item in told["items"]:
        out.print(styled(f"{item['id']}  {_score(item, lang)}", "bold"))
        for part in item["parts"]:
            _print_mark(out, part["verdict"], labels[item["id"]][part["id"]], part["message"], lang)
        for note in item.get("notes", ()):
            _print_indented(out, note, 2, "italic")
    out.print(styled(_("Total: {score}", score=_score(told, lang)).to(lang), "bold"))


def print_marks(
    parts: Sequence[Part],
    marks: Sequence[PartMark],
    mistakes: Mapping[str, Mistake],
    lang: Language,
    *,
    released: bool,
) -> None:
    """The marks of one problem: a line for each part, and under it the explanation."""
    out = console()
    for part, mark in zip(parts, marks, strict=True):
        text = message(part, mark, mistakes, lang, released=released)
        _print_mark(out, mark.verdict, part.label.to(lang), text, lang)


def _print_mark(out: Console, verdict: Verdict, label: str, text: str, lang: Language) -> None:
    name = verdict_name(verdict).to(lang)
    line = styled(f"  {SIGNS[verdict]} {name}", _COLOURS.get(verdict, "dim"))
    out.print(line, styled(f"· {label}"))
    if text != f"{name}.":
        _print_indented(out, text, 4)


def _print_indented(out: Console, text: str, spaces: int, style: str = "") -> None:
    for line in styled(text).wrap(out, max(out.width - spaces, 1)):
        out.print(styled(f"{' ' * spaces}{line.plain}".rstrip(), style))


def _score(told: Mapping[str, Any], lang: Language) -> str:
    return f"{plain(round(told['points'], 2)).to(lang)}/{plain(told['max_points']).to(lang)}"
