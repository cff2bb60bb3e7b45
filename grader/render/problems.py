"""Renders a problem's statement, hint or worked solution from its kind's template."""

from functools import cache
from typing import Any, Literal

from jinja2 import Template
from markupsafe import Markup

from exercises.library import Library
from exercises.problem import Problem
from exercises.refusal import Refusal
from exercises.tables import Examples
from exercises.text import Language
from exercises.validation import validate
from grader.render.environment import environment
from grader.render.formulas import Typesetter, mathml
from grader.render.paper import Paper

Block = Literal["statement", "hint", "solution"]


def block(
    problem: Problem, library: Library, name: Block, lang: Language, typeset: Typesetter = mathml
) -> Markup:
    """One block as HTML. Its template sees `data`, and `parts` by their ids."""
    kind = library.kind(problem.kind)
    values = {
        "data": validate(kind.data, problem.data, f"An issued `{kind.name}` problem"),
        "parts": {part.id: part for part in problem.parts},
    }
    where = f"The {lang} template of `{kind.name}`"
    try:
        template = _compile(kind.template.to(lang), lang, typeset)
        if name in template.blocks:
            html = Markup("".join(template.blocks[name](template.new_context(values))).strip())
            if name == "statement":
                return _own_words(problem, values["data"], lang, typeset) + html
            return html
    except Exception as error:  # An instructor's own template may raise anything.
        raise Refusal(f"{where} fails in its {name}: {type(error).__name__}: {error}") from error
    raise Refusal(f"{where} needs a {{% block {name} %}}.")


def _own_words(problem: Problem, data: object, lang: Language, typeset: Typesetter) -> Markup:
    """What comes before a kind's statement: errata, and the instructor's words on item and data."""
    table = getattr(data, "table", None)
    description = table.description if isinstance(table, Examples) else None
    words = _macros(lang, typeset)
    pieces = words.errata(problem.errata), words.own(problem.statement), words.own(description)
    return Markup().join(pieces)


def instructions(paper: Paper, lang: Language, typeset: Typesetter = mathml) -> Markup:
    """A set's instructions as HTML, with their errata."""
    return Markup(_macros(lang, typeset).instructions(paper))


def _macros(lang: Language, typeset: Typesetter) -> Any:
    return environment(lang, typeset).globals["words"]


@cache
def _compile(source: str, lang: Language, typeset: Typesetter) -> Template:
    return environment(lang, typeset).from_string(source)
