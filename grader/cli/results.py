"""Shows marks in the terminal."""

from collections.abc import Mapping, Sequence

from rich.console import Console

from exercises.mistakes import Mistake
from exercises.parts import Part
from exercises.text import Language, plain
from grader.cli.terminal import console, print_json, styled
from grader.marking.marks import PartMark
from grader.marking.results import SIGNS, Result, message, result_json, verdict_name
from grader.translation import translator

_ = translator("marking")

_COLOURS = {"correct": "green", "follow-through": "cyan", "partial": "yellow", "wrong": "red"}


def print_result(
    result: Result, mistakes: Mapping[str, Mistake], lang: Language, *, as_json: bool
) -> None:
    """A whole result, as JSON or item by item."""
    if as_json:
        print_json(result_json(result, mistakes, lang))
        return
    out = console()
    for item in result.items:
        out.print(styled(f"{item.id}  {_score(item.points, item.max_points, lang)}", "bold"))
        print_marks(item.parts, item.marks, mistakes, lang, released=result.released)
        for note in item.notes:
            _print_indented(out, note.to(lang), 2, "italic")
    total = _("Total: {score}", score=_score(result.points, result.max_points, lang))
    out.print(styled(total.to(lang), "bold"))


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
        verdict = verdict_name(mark.verdict).to(lang)
        line = styled(f"  {SIGNS[mark.verdict]} {verdict}", _COLOURS.get(mark.verdict, "dim"))
        out.print(line, styled(f"· {part.label.to(lang)}"))
        text = message(part, mark, mistakes, lang, released=released)
        if text != f"{verdict}.":
            _print_indented(out, text, 4)


def _print_indented(out: Console, text: str, spaces: int, style: str = "") -> None:
    for line in styled(text).wrap(out, max(out.width - spaces, 1)):
        out.print(styled(f"{' ' * spaces}{line.plain}".rstrip(), style))


def _score(points: float, max_points: float, lang: Language) -> str:
    return f"{plain(round(points, 2)).to(lang)}/{plain(max_points).to(lang)}"
