"""The blank `answers.txt` that a student fills in."""

from collections.abc import Iterator

from exercises.parts import Choice, Code, Order, Part, Tree, Written
from exercises.text import Language, Text
from grader.render.paper import Paper
from grader.translation import translator

_ = translator("pages")


def answer_sheet(paper: Paper, lang: Language) -> str:
    """A line for each part that is typed; code goes in a file of its own."""
    advice = _("Write each answer after its = sign. What follows a # is a comment.")
    lines = [f"# {_one_line(paper.title)}", f"# {advice.to(lang)}", f"set = {paper.set}"]
    lines.append(f"student = {paper.student}" if paper.student else f"variant = {paper.variant}")
    if paper.team:  # with its code, a sheet is never marked against another team's paper
        lines += [f"variant = {paper.variant}", f"# {_one_line(f'{paper.team}: {paper.names}')}"]
    for question in paper.questions:
        if parts := [part for part in question.problem.parts if not isinstance(part, Code)]:
            lines += ["", f"[{question.id}]"]
            lines += [line for part in parts for line in _lines(part, lang)]
    return "\n".join(lines) + "\n"


def how_to_answer(part: Part) -> Text | None:
    """What to type for a part, where its label does not say."""
    match part:
        case Choice(several=True):
            return _("every right letter, with semicolons between them")
        case Choice():
            return _("one letter")
        case Order():
            return _("all the letters in order, with semicolons between them")
        case Tree():
            return _("one rule a line: attribute = value & attribute <= number -> class")
        case Written():
            return _("in your own words")
        case _:
            return None


def _lines(part: Part, lang: Language) -> Iterator[str]:
    # The label goes above the line, since an answer typed after a comment would be ignored.
    advice = how_to_answer(part)
    yield f"# {_one_line(part.label.to(lang))}" + (f" ({advice.to(lang)})" if advice else "")
    yield f"{part.id} = "


def _one_line(text: str) -> str:
    return " ".join(text.split())
